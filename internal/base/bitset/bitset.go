// Package bitset holds sets of row numbers, at one bit for each row.
package bitset

import (
	"iter"
	"math/bits"
)

const wordBits = 64

// Set has room for the numbers below the size that it was made with.
type Set []uint64

// New returns an empty set, which is not nil.
func New(size int) Set { return make(Set, size/wordBits+1) }

// Add puts a number in the set.
func (s Set) Add(n int) { s[uint(n)/wordBits] |= 1 << (uint(n) % wordBits) }

// AddWhere puts in a set the place of each of values that passes. It is short enough to be
// inlined, and passes with it.
func AddWhere[T any](s Set, values []T, passes func(T) bool) {
	for i, value := range values {
		var bit uint64
		if passes(value) {
			bit = 1
		}
		s[i>>6] |= bit << (i & 63)
	}
}

// Invert leaves in the set the numbers below its size that it lacked.
func (s Set) Invert(size int) {
	for i := range s {
		s[i] = ^s[i]
	}
	s[size/wordBits] &= 1<<(size%wordBits) - 1
}

// Has reports whether a number is in the set.
func (s Set) Has(n int) bool { return s[uint(n)/wordBits]>>(uint(n)%wordBits)&1 == 1 }

// Intersect removes the numbers that other, a set of the same size, lacks.
func (s Set) Intersect(other Set) {
	for i := range s {
		s[i] &= other[i]
	}
}

// Count is how many members there are with from ≤ n < to.
func (s Set) Count(from, to int) int {
	count := s.countInWordBelow(to) - s.countInWordBelow(from)
	for _, word := range s[from/wordBits : to/wordBits] {
		count += bits.OnesCount64(word)
	}
	return count
}

func (s Set) countInWordBelow(n int) int {
	return bits.OnesCount64(s[n/wordBits] & (1<<(n%wordBits) - 1))
}

// Runs yields the start and the end of each run of consecutive members, within from ≤ n < to.
func (s Set) Runs(from, to int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for start := s.next(from, to, 0); start < to; {
			end := s.next(start, to, ^uint64(0))
			if !yield(start, end) {
				return
			}
			start = s.next(end, to, 0)
		}
	}
}

// next returns the first n ≥ from whose bit differs from those of skipped, or else to.
func (s Set) next(from, to int, skipped uint64) int {
	for n := from; n < to; n += wordBits - n%wordBits {
		if rest := (s[n/wordBits] ^ skipped) >> (n % wordBits); rest != 0 {
			return min(n+bits.TrailingZeros64(rest), to)
		}
	}
	return to
}
