package reduct

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/nearset-search/nearset/internal/base/vector"
)

const kMeansRounds = 12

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

// assign returns the nearest centre of each of rows.
func (c centres) assign(rows []byte) []int {
	nearest := make([]int, 0, len(rows)/c.dims)
	c.eachRow(rows, func(_ []byte, dots []int32) {
		best, closest := 0, int32(math.MinInt32)
		for i, dot := range dots {
			if closeness := 2*dot - c.energies[i]; closeness > closest {
				best, closest = i, closeness
			}
		}
		nearest = append(nearest, best)
	})
	return nearest
}

// kMeans finds k centres for at least one row by Lloyd's algorithm.
func kMeans(rows []byte, dims, k int, random *rand.Rand) centres {
	count := len(rows) / dims
	order, means := random.Perm(count), make([]byte, 0, k*dims)
	for i := range k {
		means = append(means, rows[order[i%count]*dims:][:dims]...)
	}
	for range kMeansRounds {
		sums, sizes := make([]int32, k*dims), make([]int, k)
		for row, centre := range newCentres(means, dims).assign(rows) {
			sizes[centre]++
			sum := sums[centre*dims:][:dims]
			for i, value := range rows[row*dims:][:dims] {
				sum[i] += int32(int8(value))
			}
		}
		for i, sum := range sums {
			if size := sizes[i/dims]; size > 0 {
				means[i] = byte(int8(math.Round(float64(sum) / float64(size))))
			}
		}
	}
	return newCentres(means, dims)
}
