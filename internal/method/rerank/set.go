package rerank

import "math/bits"

// set is a subset of the universe, one bit for each member.
type set []uint64

// newSets returns an empty set for each member of a universe.
func newSets(universe int) []set {
	words := (universe + 63) / 64
	backing := make([]uint64, universe*words)
	sets := make([]set, universe)
	for i := range sets {
		sets[i] = backing[i*words:][:words]
	}
	return sets
}

func (a set) add(member int) { a[member>>6] |= 1 << (member & 63) }

func (a set) has(member int) bool { return a[member>>6]>>(member&63)&1 == 1 }

func (a set) size() int { return a.common(a) }

// common is |A∩B|.
func (a set) common(b set) int {
	count := 0
	for i, word := range b[:len(a)] {
		count += bits.OnesCount64(a[i] & word)
	}
	return count
}

// jaccard is |A∩B| / |A∪B|, for sets that are not both empty.
func (a set) jaccard(b set) float64 {
	common := a.common(b)
	return float64(common) / float64(a.size()+b.size()-common)
}
