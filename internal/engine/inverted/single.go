package inverted

import (
	"context"
	"slices"
	"sync"

	"github.com/nearset-search/nearset/internal/base/quantiser"
	"github.com/nearset-search/nearset/internal/base/vector"
)

// single is a search of one layer's lists for one query. It estimates dot products from codes,
// which are a fraction of the bytes, and scores exactly only the vectors that may be among the best.
type single struct {
	layerSearch
	*singleRoom

	query []byte
	depth int
	best  *matches

	estimator *quantiser.Estimator
	leaders   leaders // of the matches so far and the estimates
}

// codeListsAtOnce is how many lists' codes are fetched together.
const codeListsAtOnce = 192

// singleRoom is reused from query to query, since new memory is not in the processor's cache.
type singleRoom struct {
	router
	centreDots []int32
	expected   [codeListsAtOnce][]byte
	estimates  []vector.Hit
	candidates []candidate // list by list
	ranks      []vector.Rank
	entries    []entry // of the candidates that are scored
	rows       []int32
}

var spareRoom = sync.Pool{New: func() any { return new(singleRoom) }}

// candidate is a vector whose estimate was within the margin of the best.
type candidate struct {
	entry
	position, estimate int32
}

// estimateParts is a query's dot product with gain × centre, and what a code gives for that with the residual.
type estimateParts struct{ alongCentre, ofCode int }

func (e estimateParts) sum(stretch float64) int {
	return e.alongCentre + int(stretch*float64(e.ofCode))
}

func (s *single) run(ctx context.Context) error {
	s.singleRoom = spareRoom.Get().(*singleRoom)
	defer spareRoom.Put(s.singleRoom)
	s.countQuery()
	s.candidates = s.candidates[:0]
	s.centreDots = slices.Grow(s.centreDots[:0], len(s.infos))[:len(s.infos)]
	vector.Dots(s.query, s.centres.Rows, s.centreDots)
	way := s.newRoute(s.query, s.routing)

	// The nearest list is scored exactly, since no code tells a copy from a crowd of near copies.
	err := eachList(ctx, s.nextRound(&way, s.centreDots, noBar), s.vectors, func(_ int32, p *postings) {
		s.best.scan(p.values, func(i int) int32 { return s.rowOf(p.position(i)) })
	})
	if err != nil {
		return err
	}
	s.estimator = s.codebook.Estimator(s.query)
	s.leaders = s.best.bestOf(s.depth, s.ranks)
	for way.quota > 0 {
		for lists := range slices.Chunk(s.nextRound(&way, s.centreDots, s.leaders.bar), codeListsAtOnce) {
			if err := s.estimate(ctx, lists); err != nil {
				return err
			}
		}
		s.leaders.raiseBar()
	}
	s.ranks = s.leaders.ranks
	return s.scoreCandidates(ctx)
}

func (s *single) estimate(ctx context.Context, lists []int32) error {
	read, err := s.codes(ctx, lists)
	if err != nil {
		return err
	}
	for i, p := range read {
		s.expected[i] = p.values
	}
	s.estimator.Expect(s.expected[:len(read)])
	defer clear(s.expected[:]) // so that the room keeps no list alive
	// Candidates are taken up a few dozen at a time, so that their positions' cache misses overlap.
	const candidatesAtOnce = 48
	firstList, firstCandidate := 0, len(s.candidates)
	for i, list := range lists {
		s.addCandidates(list, read[i])
		if added := s.candidates[firstCandidate:]; len(added) >= candidatesAtOnce || i == len(lists)-1 {
			s.takeUp(added, lists[firstList:], read[firstList:])
			firstList, firstCandidate = i+1, len(s.candidates)
		}
	}
	return ctx.Err()
}

func (s *single) addCandidates(list int32, codes *postings) {
	alongCentre := s.infos[list].alongCentre(s.centreDots[list])
	bar := int(float64(s.leastEstimate()-alongCentre)/s.stretch) - 1
	s.estimates = s.estimator.Above(s.estimates[:0], codes.values, int(s.infos[list].Rows), bar)
	for _, hit := range s.estimates {
		estimate := estimateParts{alongCentre, int(hit.Dot)}.sum(s.stretch)
		s.candidates = append(s.candidates, candidate{entry: entry{list, hit.Row}, estimate: int32(estimate)})
	}
}

func (s *single) leastEstimate() int { return int(s.leaders.bar) - s.margin }

// takeUp gives positions to new candidates, which are of some lists in order. Those that have rows raise the bar.
func (s *single) takeUp(added []candidate, lists []int32, codes []*postings) {
	for i, c := range added {
		for lists[0] != c.list {
			lists, codes = lists[1:], codes[1:]
		}
		added[i].position = int32(codes[0].position(int(c.place)))
	}
	for _, c := range added {
		if c.estimate > s.leaders.bar && s.rowOf(int(c.position)) != vector.NoRow {
			s.leaders.offer(c.estimate)
		}
	}
}

func (s *single) scoreCandidates(ctx context.Context) error {
	entries, rows := s.entries[:0], s.rows[:0]
	for _, c := range s.candidates {
		if int(c.estimate) < s.leastEstimate() {
			continue
		}
		if row := s.rowOf(int(c.position)); row != vector.NoRow {
			entries = append(entries, c.entry)
			rows = append(rows, row)
		}
	}
	s.entries, s.rows = entries, rows
	// Near copies by the thousand are all candidates.
	const bytesAtOnce = 1 << 20
	for some := range slices.Chunk(entries, bytesAtOnce/len(s.query)) {
		vectors, err := s.gather(ctx, some)
		if err != nil {
			return err
		}
		for i, stored := range vectors {
			s.best.offer(Match{vector.Hit{Row: rows[i], Dot: vector.Dot(s.query, stored)}, stored})
		}
		rows = rows[len(some):]
	}
	return nil
}
