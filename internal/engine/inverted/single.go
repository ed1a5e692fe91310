package inverted

import (
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/base/quantiser"
	"github.com/nearset-search/nearset/internal/base/vector"
)

// single is a search of one layer's lists for one query. It estimates dot products from codes,
// which are a fraction of the bytes, and scores exactly only the vectors that may be among the best.
type single struct {
	layerSearch

	query []byte
	depth int
	best  *matches

	centreDots []int32
	estimator  *quantiser.Estimator
	leaders    leaders
	candidates []candidate // list by list
	estimates  []vector.Hit
}

// candidate is a vector whose estimate was within the margin of the best.
type candidate struct {
	entry
	row, estimate int32
}

func (s *single) run(ctx context.Context) error {
	s.centreDots = make([]int32, len(s.infos))
	vector.Dots(s.query, s.centres.Rows, s.centreDots)
	way := s.newRoute(s.query)

	// The nearest list is scored exactly, since no code tells a copy from a crowd of near copies.
	err := eachList(ctx, s.nextRound(&way, s.centreDots, noBar), s.vectors, func(_ int32, p postings) {
		s.best.scan(p.values, func(i int) int32 { return s.rowOf(p.position(i)) })
	})
	if err != nil {
		return err
	}
	s.estimator = s.codebook.Estimator(s.query)
	s.leaders = s.best.bestOf(s.depth)
	s.candidates = make([]candidate, 0, min(16*s.depth, 4096))
	for way.quota > 0 {
		for lists := range slices.Chunk(s.nextRound(&way, s.centreDots, s.leaders.bar), transfers) {
			if err := s.estimate(ctx, lists); err != nil {
				return err
			}
		}
	}
	return s.scoreCandidates(ctx)
}

func (s *single) estimate(ctx context.Context, lists []int32) error {
	const listsPerBar = 16
	read, err := s.codes(ctx, lists)
	if err != nil {
		return err
	}
	codes := make([][]byte, len(read))
	for i, p := range read {
		codes[i] = p.values
	}
	s.estimator.Expect(codes)
	for first := 0; first < len(lists); first += listsPerBar {
		known := len(s.candidates)
		for i := first; i < min(first+listsPerBar, len(lists)); i++ {
			s.addCandidates(lists[i], read[i])
		}
		s.admit(known, lists[first:], read[first:])
	}
	return ctx.Err()
}

func (s *single) addCandidates(list int32, codes postings) {
	alongCentre := s.infos[list].alongCentre(s.centreDots[list])
	s.estimates = s.estimator.Above(s.estimates[:0], codes.values, codes.len(), s.leastEstimate()-1-alongCentre)
	for _, hit := range s.estimates {
		s.candidates = append(s.candidates, candidate{entry: entry{list, hit.Row}, estimate: int32(alongCentre) + hit.Dot})
	}
}

func (s *single) leastEstimate() int { return int(s.leaders.bar) - s.margin }

// admit gives rows to the candidates from first on, which are of some lists in order. It drops
// those that have none, and raises the bar by the others.
func (s *single) admit(first int, lists []int32, codes []postings) {
	// In a loop of their own, the positions' cache misses overlap.
	added := s.candidates[first:]
	for i, c := range added {
		for lists[0] != c.list {
			lists, codes = lists[1:], codes[1:]
		}
		added[i].row = int32(codes[0].position(int(c.place)))
	}
	s.candidates = s.candidates[:first]
	for _, c := range added {
		if c.row = s.rowOf(int(c.row)); c.row != vector.NoRow {
			s.candidates = append(s.candidates, c)
			s.leaders.offer(c.estimate)
		}
	}
	s.leaders.raiseBar()
}

func (s *single) scoreCandidates(ctx context.Context) error {
	least := s.leastEstimate()
	s.candidates = slices.DeleteFunc(s.candidates, func(c candidate) bool { return int(c.estimate) < least })
	// Near copies by the thousand are all candidates.
	const bytesAtOnce = 4 << 20
	for candidates := range slices.Chunk(s.candidates, bytesAtOnce/len(s.query)) {
		entries := make([]entry, len(candidates))
		for i, c := range candidates {
			entries[i] = c.entry
		}
		vectors, err := s.gather(ctx, entries)
		if err != nil {
			return err
		}
		for i, stored := range vectors {
			s.best.offer(Match{vector.Hit{Row: candidates[i].row, Dot: vector.Dot(s.query, stored)}, stored})
		}
	}
	return nil
}
