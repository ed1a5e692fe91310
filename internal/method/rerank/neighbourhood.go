package rerank

import (
	"sync"

	"github.com/nearset-search/nearset/internal/base/vector"
)

var spareRows = sync.Pool{New: func() any { return new([]byte) }}

// neighbourhoods returns N(x), less x itself, for the query, which is member 0 of the
// universe, and for each of pool. All have one size, and ascend. Ties go to the earlier member.
func (s *Space) neighbourhoods(query []byte, pool [][]byte) [][]int32 {
	size := max(1, min(s.Neighbours, (1+len(pool))/4))
	rows := spareRows.Get().(*[]byte)
	defer spareRows.Put(rows)
	*rows = append((*rows)[:0], s.Whole(query)...)
	for _, member := range pool {
		*rows = append(*rows, s.Whole(member)...)
	}
	return vector.NearestWithin(*rows, s.Length, size-1)
}
