package vector

import (
	"math"
	"slices"
)

// Hit is a row and its dot product with a query.
type Hit struct {
	Row int32
	Dot int32
}

// rank is a Hit as one number, larger for a larger dot product and then for a lower row.
type rank int64

func rankOf(row, dot int32) rank { return rank(dot)<<32 | rank(^uint32(row)) }

func (r rank) hit() Hit { return Hit{Row: ^int32(r), Dot: int32(r >> 32)} }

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
	ranks []rank // never full
	floor rank   // only better hits are taken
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
	backing := make([]rank, count*room)
	for i := range s.lists {
		s.lists[i] = shortlist{ranks: backing[i*room:][:0:room], floor: math.MinInt64}
		s.bars[i] = noBar
	}
	return s
}

func (s *shortlists) fullSize() int { return 2*s.k + 8 }

// offer puts a hit on a list if it may be among the best, and reports whether the
// caller must now call makeRoom. Whether it is cannot be predicted, so it does not branch.
func (l *shortlist) offer(r rank) (full bool) {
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
	list.ranks = keepBest(list.ranks, max(s.k, 1), s.k/4)
	s.raise(query, list.ranks[len(list.ranks)-1])
}

func (s *shortlists) raise(query int, floor rank) {
	s.lists[query].floor, s.bars[query] = floor, floor.hit().Dot-1
}

// hits returns every list's best hits in order.
func (s *shortlists) hits() [][]Hit {
	all := make([][]Hit, len(s.lists))
	for i, list := range s.lists {
		all[i] = make([]Hit, min(s.k, len(list.ranks)))
		sortBest(list.ranks, len(all[i]))
		for j := range all[i] {
			all[i][j] = list.ranks[j].hit()
		}
	}
	return all
}

// keepBest returns the best of ranks, from k to k+slack of them, with the worst last.
func keepBest(ranks []rank, k, slack int) []rank {
	for low, high := 0, len(ranks); ; {
		kept := low + partition(ranks[low:high]) + 1
		switch {
		case kept < k:
			low = kept
		case kept > k+slack:
			high = kept - 1
		default:
			return ranks[:kept]
		}
	}
}

// sortBest moves the k best of ranks to the front, best first.
func sortBest(ranks []rank, k int) {
	for k > 0 && len(ranks) > 1 {
		pivot := partition(ranks)
		sortBest(ranks[:pivot], k)
		ranks, k = ranks[pivot+1:], k-pivot-1
	}
}

// partition moves the ranks that are better than a pivot before it and the others
// behind, without branching on them, and returns the pivot's position.
func partition(ranks []rank) int {
	last := len(ranks) - 1
	a, b, c := last/4, last/2, last-last/4
	median := max(min(ranks[a], ranks[b]), min(max(ranks[a], ranks[b]), ranks[c]))
	at := a + (b-a)*oneIf(ranks[b] == median)
	at += (c - at) * oneIf(ranks[c] == median)
	ranks[at] = ranks[last]
	better := 0
	for i, r := range ranks[:last] {
		ranks[i], ranks[better] = ranks[better], r
		better += oneIf(r > median)
	}
	ranks[last] = ranks[better]
	ranks[better] = median
	return better
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
