// Package clique lists the maximal cliques of a graph whose vertices lie on two
// sides, by Bron and Kerbosch's search with Tomita's pivot.
package clique

import "math/bits"

// SideSize is the number of vertices on a side. The left side is numbered from
// 0 and the right side from SideSize.
const SideSize = 384

const (
	sideWords = SideSize / 64
	setWords  = 2 * sideWords
)

// Side is a set of the vertices of one side, a bit for each.
type Side [sideWords]uint64

// Set is a set of vertices, a bit for each.
type Set [setWords]uint64

// Graph holds each vertex's neighbours. It is symmetric, and every vertex that
// is searched is its own neighbour.
type Graph [2 * SideSize]Set

// Add puts a vertex in the set.
func (s *Set) Add(vertex int) { s[vertex/64] |= 1 << (vertex % 64) }

// Side returns the left (0) or right (1) part of the set.
func (s *Set) Side(side int) *Side { return (*Side)(s[side*sideWords:]) }

func (s *Side) empty() bool { return s[0]|s[1]|s[2]|s[3]|s[4]|s[5] == 0 }

func (s *Set) has(vertex uint16) bool { return s[vertex/64]>>(vertex%64)&1 != 0 }

func (s *Set) remove(vertex uint16) { s[vertex/64] &^= 1 << (vertex % 64) }

func (s *Set) intersect(a, b *Set) {
	for w := range s {
		s[w] = a[w] & b[w]
	}
}

func (s *Set) countCommon(other *Set) (count int) {
	for w := range s {
		count += bits.OnesCount64(s[w] & other[w])
	}
	return count
}

func (s *Set) appendTo(vertices []uint16) []uint16 {
	for w := range s {
		for word := s[w]; word != 0; word &= word - 1 {
			vertices = append(vertices, uint16(64*w+bits.TrailingZeros64(word)))
		}
	}
	return vertices
}
