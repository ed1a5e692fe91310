// Package rerank re-ranks a query's best matches by the neighbourhood rough set
// similarity: two pictures are alike as far as the lower and the upper
// approximations of their neighbourhoods coincide.
package rerank

import (
	"math"
	"slices"
)

// Space is the vectors of one method, and their neighbourhoods. The vectors are signed
// bytes as package vector has them, and a larger dot product means nearer. A method
// that embeds it is a method.Embedding, and lacks only Rerank to be a method.Reranker.
type Space struct {
	// Length is the bytes in a vector.
	Length int

	// Pool is how many of a query's best matches are re-ranked.
	Pool int

	// Neighbours is the size of a neighbourhood N(x), x itself included. A small
	// pool gets smaller ones, so that no neighbourhood covers most of it.
	Neighbours int

	// Precision is the share of N(y) that must lie in X for y to belong to the
	// lower approximation of X. 1 gives the strict approximation.
	Precision float64

	// Alpha weighs the lower approximations, and 1 − Alpha the upper ones.
	Alpha float64
}

// Dimensions implements method.Embedding.
func (s *Space) Dimensions() int { return s.Length }

// PoolSize implements method.Reranker.
func (s *Space) PoolSize() int { return s.Pool }

// Whole returns stored or, if that has the wrong length, the zero vector.
func (s *Space) Whole(stored []byte) []byte {
	if len(stored) != s.Length {
		return make([]byte, s.Length)
	}
	return stored
}

// Similarities returns Definition 5 (eq. 6) for the query Q and each member S of
// pool, in the universe made of both, with X_Q = N(Q) and X_S = N(S):
//
//	α·J(lower X_Q, lower X_S) + (1−α)·J(upper X_Q, upper X_S),  J(A, B) = |A∩B| / |A∪B|
func (s *Space) Similarities(query []byte, pool [][]byte) []float32 {
	neighbourhoods := s.neighbourhoods(query, pool)
	// The margin keeps 0.28·25 from being rounded up to 8.
	inside := math.Ceil(s.Precision*float64(1+len(neighbourhoods[0])) - 1e-9)
	approximations := newApproximator(neighbourhoods, int(inside))
	queryLower, queryUpper := newSet(len(neighbourhoods)), newSet(len(neighbourhoods))
	approximations.of(0, queryLower, queryUpper)
	lower, upper := newSet(len(neighbourhoods)), newSet(len(neighbourhoods))
	similarities := make([]float32, len(pool))
	for i := range similarities {
		approximations.of(i+1, lower, upper)
		similarities[i] = float32(s.Alpha*queryLower.jaccard(lower) + (1-s.Alpha)*queryUpper.jaccard(upper))
	}
	return similarities
}

// SharedNeighbours implements method.Reranker.
func (s *Space) SharedNeighbours(query []byte, pool [][]byte, member int) []int {
	neighbourhoods := s.neighbourhoods(query, pool)
	var shared []int
	for _, y := range neighbourhoods[0] {
		if slices.Contains(neighbourhoods[member+1], y) {
			shared = append(shared, int(y)-1)
		}
	}
	return shared
}
