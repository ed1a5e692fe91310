package rank

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"
	"sync"

	"github.com/nearset-search/nearset/internal/base/vector"
	"github.com/nearset-search/nearset/internal/store/index"
)

// perfect is the score of equal signatures.
const perfect = 1

// Sort puts the best hits first. Of the perfect ones, copies of the query's file come
// first. Other ties go by a hash, since the keys' order would favour a folder.
func (r Ranker) Sort(ctx context.Context, query Query, hits []Hit) error {
	ordered, err := r.order(ctx, hits)
	if len(ordered.byDigest) > 1 {
		query.Without = nil
		copy(hits, ordered.bestFor(query, len(hits)))
	}
	return err
}

// ordering is hits in the order that is common to all the queries with one signature.
type ordering struct {
	hits []Hit

	// byDigest holds the places in hits of each file's copies, if several hits are perfect.
	byDigest map[index.Digest][]int
}

// order sorts hits in place.
func (r Ranker) order(ctx context.Context, hits []Hit) (ordering, error) {
	sortByScore(hits)
	o := ordering{hits: hits}
	if len(hits) < 2 || hits[1].Score < perfect {
		return o, nil
	}
	entries, err := r.Snapshot.EntriesAt(ctx, RowsOf(hits[:countPerfect(hits)]))
	o.byDigest = map[index.Digest][]int{}
	for place, entry := range entries {
		o.byDigest[entry.Digest] = append(o.byDigest[entry.Digest], place)
	}
	return o, err
}

func countPerfect(sorted []Hit) int {
	return sort.Search(len(sorted), func(i int) bool { return sorted[i].Score < perfect })
}

// bestFor returns the k best hits for one query, in time that does not grow with the ties.
func (o ordering) bestFor(query Query, k int) []Hit {
	best := make([]Hit, 0, min(k, len(o.hits)))
	take := func(place int) {
		if hit := o.hits[place]; !query.leavesOut(hit.Row) {
			best = append(best, hit)
		}
	}
	copies := o.byDigest[query.Digest]
	for i := 0; i < len(copies) && len(best) < k; i++ {
		take(copies[i])
	}
	for place := 0; place < len(o.hits) && len(best) < k; place++ {
		if len(copies) > 0 && copies[0] == place {
			copies = copies[1:]
		} else {
			take(place)
		}
	}
	return best
}

var spareSortRoom = sync.Pool{New: func() any { return new(sortRoom) }}

type sortRoom struct {
	ranks []vector.Rank
	hits  []Hit
}

// sortByScore sorts numbers that stand for the hits, which takes no branches. Scores from 0
// up order as their bits do.
func sortByScore(hits []Hit) {
	room := spareSortRoom.Get().(*sortRoom)
	defer spareSortRoom.Put(room)
	room.hits = append(room.hits[:0], hits...)
	room.ranks = room.ranks[:0]
	for i, hit := range hits {
		room.ranks = append(room.ranks, vector.RankOf(int32(i), int32(math.Float32bits(hit.Score))))
	}
	vector.SortBest(room.ranks, len(hits))
	for i, rank := range room.ranks {
		hits[i] = room.hits[rank.Hit().Row]
	}
	for len(hits) > 1 {
		tied := 1
		for tied < len(hits) && hits[tied].Score == hits[0].Score {
			tied++
		}
		if tied > 1 {
			slices.SortFunc(hits[:tied], func(a, b Hit) int { return cmp.Compare(tieHash(a.Row), tieHash(b.Row)) })
		}
		hits = hits[tied:]
	}
}

// tieHash shuffles the rows, and gives no two the same number. It needs no key to be read.
func tieHash(row int) uint64 {
	const goldenRatio = 0x9e3779b97f4a7c15
	hash := (uint64(row) + 1) * goldenRatio
	return (hash ^ hash>>32) * goldenRatio
}

// Leaders keeps the best of the hits that it is offered, and all that are perfect.
type Leaders struct {
	ranker Ranker
	count  int

	perfect, others []Hit
	floor           Hit // the last of the best, once there are enough
}

// Leaders returns an empty list of the count best hits.
func (r Ranker) Leaders(count int) *Leaders {
	return &Leaders{ranker: r, count: count, floor: Hit{Score: -1}}
}

// Offer considers a hit. The order of offers does not matter.
func (l *Leaders) Offer(hit Hit) {
	switch {
	case hit.Score < l.floor.Score:
	case hit.Score == l.floor.Score && tieHash(hit.Row) > tieHash(l.floor.Row):
	case hit.Score >= perfect:
		l.perfect = append(l.perfect, hit)
	default:
		l.others = append(l.others, hit)
		if len(l.others) >= 2*l.count+16 {
			sortByScore(l.others)
			l.others = l.others[:l.count]
			l.floor = l.others[l.count-1]
		}
	}
}

// Best returns the k best for a query. The list must be long enough for the rows that it leaves out.
func (l *Leaders) Best(ctx context.Context, query Query, k int) ([]Hit, error) {
	ordered, err := l.ranker.order(ctx, l.candidates())
	return ordered.bestFor(query, k), err
}

func (l *Leaders) candidates() []Hit { return slices.Concat(l.perfect, l.others) }
