package vector

import (
	"math"
	"slices"
)

// shortlists keeps the k best hits for each of several queries. A list collects
// hits unordered and drops the worst when it is full, which is several times
// cheaper than a heap.
type shortlists struct {
	k     int
	lists []shortlist

	// bars holds for each list a dot product that any useful hit is above. It is
	// padded to whole panels with bars that nothing passes.
	bars []int32
}

type shortlist struct {
	ranks []Rank // never full
	floor Rank   // only better hits are taken
}

const (
	noBar      = math.MinInt32
	impassable = math.MaxInt32
)

func newShortlists(count, k int) shortlists {
	s := shortlists{
		k:     min(max(k, 0), math.MaxInt32/4),
		lists: make([]shortlist, count),
		bars:  slices.Repeat([]int32{impassable}, (count+lanes-1)/lanes*lanes),
	}
	// k may be far more than there are rows, so long lists grow on demand.
	room := min(s.fullSize(), 512)
	backing := make([]Rank, count*room)
	for i := range s.lists {
		s.lists[i] = shortlist{ranks: backing[i*room:][:0:room], floor: math.MinInt64}
		s.bars[i] = noBar
	}
	return s
}

func (s *shortlists) fullSize() int { return 2*s.k + 8 }

// offer puts a hit on a list if it may be among the best, and reports whether the
// caller must now call makeRoom. Whether it is cannot be predicted, so it does not branch.
func (l *shortlist) offer(r Rank) (full bool) {
	count := len(l.ranks)
	l.ranks[:count+1][count] = r
	l.ranks = l.ranks[:count+oneIf(r > l.floor)]
	return len(l.ranks) == cap(l.ranks)
}

func (s *shortlists) makeRoom(query int) {
	list := &s.lists[query]
	if len(list.ranks) < s.fullSize() {
		list.ranks = slices.Grow(list.ranks, min(len(list.ranks), s.fullSize()-len(list.ranks)))
		return
	}
	list.ranks = keepAbout(list.ranks, max(s.k, 1), s.k/4)
	list.floor = list.ranks[len(list.ranks)-1]
	s.bars[query] = max(s.bars[query], list.floor.Hit().Dot-1)
}

// hits returns every list's best hits in order.
func (s *shortlists) hits() [][]Hit {
	all := make([][]Hit, len(s.lists))
	for i, list := range s.lists {
		all[i] = make([]Hit, min(s.k, len(list.ranks)))
		SortBest(list.ranks, len(all[i]))
		for j := range all[i] {
			all[i][j] = list.ranks[j].Hit()
		}
	}
	return all
}
