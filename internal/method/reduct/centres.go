package reduct

import (
	"slices"

	"github.com/nearset-search/nearset/internal/base/vector"
)

// centres are vectors that others are measured against.
type centres struct {
	rows     []byte
	dims     int
	gram     []int32 // the dot product of each pair
	energies []int32 // its diagonal
}

func newCentres(rows []byte, dims int) centres {
	count := len(rows) / dims
	c := centres{rows: rows, dims: dims, gram: make([]int32, count*count), energies: make([]int32, count)}
	vector.Cross(rows, rows, dims, c.gram)
	for i := range c.energies {
		c.energies[i] = c.gram[i*count+i]
	}
	return c
}

func energy(v []byte) int32 { return vector.Dot(v, v) }

// eachRow calls visit with each of rows and its dot product with every centre.
func (c centres) eachRow(rows []byte, visit func(row []byte, dots []int32)) {
	const atOnce = 128
	count := len(c.energies)
	dots := make([]int32, atOnce*count)
	for some := range slices.Chunk(rows, atOnce*c.dims) {
		vector.Cross(some, c.rows, c.dims, dots)
		for i := range len(some) / c.dims {
			visit(some[i*c.dims:][:c.dims], dots[i*count:][:count])
		}
	}
}
