package rerank

import "math/bits"

const wordBits = 64

// set is a subset of the universe, one bit for each member.
type set []uint64

func newSet(universe int) set { return make(set, (universe+wordBits-1)/wordBits) }

// jaccard is |A∩B| / |A∪B|, for sets that are not both empty.
func (a set) jaccard(b set) float64 {
	both, either := 0, 0
	for i, word := range b[:len(a)] {
		both += bits.OnesCount64(a[i] & word)
		either += bits.OnesCount64(a[i] | word)
	}
	return float64(both) / float64(either)
}
