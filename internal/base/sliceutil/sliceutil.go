// Package sliceutil holds what package slices lacks.
package sliceutil

import (
	"cmp"
	"slices"
)

// Resized returns n elements with any content, reusing s if it is large enough.
func Resized[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	return s[:n]
}

// Percentile returns the value that lies a share of the way from the least to the greatest,
// or zero if there are none. It reorders values.
func Percentile[T cmp.Ordered](values []T, share float64) (value T) {
	if len(values) == 0 {
		return value
	}
	slices.Sort(values)
	return values[int(share*float64(len(values)-1)+0.5)]
}
