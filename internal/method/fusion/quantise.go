package fusion

import (
	"slices"

	"gonum.org/v1/gonum/blas/blas32"

	"github.com/nearset-search/nearset/internal/base/vector"
	"github.com/nearset-search/nearset/internal/method"
)

// quantise returns signed bytes that, times step, are nearest to values.
func quantise(values []float32) (bytes []byte, step float32) {
	largest := values[blas32.Iamax(blasVector(values))]
	largest = max(largest, -largest, 1e-20)
	scaled := slices.Clone(values)
	scale(scaled, 127/largest)
	return method.SignedBytes(scaled), largest / 127
}

// product returns the dot product of each row of a with each row of b, to within
// about a hundredth, and times a factor for each row of a.
func product(a []float32, b []byte, size int) []float32 {
	rounded := make([]byte, 0, len(a))
	for row := range slices.Chunk(a, size) {
		bytes, _ := quantise(row)
		rounded = append(rounded, bytes...)
	}
	return cross(rounded, b, size)
}

// cross returns the dot product of each row of a with each row of b.
func cross(a, b []byte, size int) []float32 {
	dots := make([]int32, len(a)/size*(len(b)/size))
	vector.Cross(a, b, size, dots)
	return converted[float32](dots)
}

// withTranspose pads features with empty rows, so that its columns too suit the vector kernels.
func withTranspose(features []byte) (rows, columns []byte) {
	count := roundUp(len(features)/featureCount, 32)
	rows, columns = make([]byte, count*featureCount), make([]byte, count*featureCount)
	copy(rows, features)
	for i := range count {
		for d, value := range rows[i*featureCount:][:featureCount] {
			columns[d*count+i] = value
		}
	}
	return rows, columns
}
