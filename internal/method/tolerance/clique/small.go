package clique

import (
	"math/bits"
	"slices"
)

// smallGraph renumbers at most 64 candidates, so that a set of them is one
// word. Nearly all of a search happens here.
type smallGraph struct {
	vertices []uint16 // each candidate's number in the whole graph
	rows     [64]uint64

	// excluded is a stack of lists of excluded vertices, each given by its
	// neighbours among the candidates.
	excluded []uint64
}

// growSmall continues grow. list holds count candidates, then the excluded vertices.
func (s *Search) growSmall(list []uint16, count int, candidates *Set, wanted sides, walks float64) {
	g := &s.small
	g.vertices = list
	rows := g.room(len(list))
	packNeighbours(rows, &s.Graph, list, candidates)
	copy(g.rows[:], rows[:count])

	var wantedMask uint64
	all := uint64(1)<<count - 1
	if wanted != 0 {
		left, _ := slices.BinarySearch(list[:count], SideSize)
		wantedMask = 1<<left - 1
		if wanted != 1 {
			wantedMask ^= all
		}
	}
	s.extend(all, 0, wantedMask, count, len(list), walks)
}

// room returns the stack's first size entries.
func (g *smallGraph) room(size int) []uint64 {
	if size > len(g.excluded) {
		g.excluded = append(g.excluded, make([]uint64, size)...)
	}
	return g.excluded[:size]
}

// extend is grow on the small graph. The excluded vertices are those of the
// stack's from:to that are neighbours of added, the newest member. Unless wanted
// is empty, a clique must take one of its vertices.
func (s *Search) extend(candidates, added, wanted uint64, from, to int, walks float64) {
	s.steps--
	g := &s.small

	// A pivot is ranked by its degree, with its place in the low bits.
	const placeBits = 32
	count := bits.OnesCount64(candidates)
	common := candidates
	best := 0
	for rest := candidates; rest != 0; rest &= rest - 1 {
		v := bits.TrailingZeros64(rest) & 63
		common &= g.rows[v]
		degree := bits.OnesCount64(g.rows[v] & candidates)
		if degree == count {
			degree = 0
		}
		best = max(best, degree<<placeBits|v)
	}
	added |= common

	stack := g.room(2*to - from + 64)
	top := to
	bestExcluded := 0
	for _, row := range stack[from:to] {
		stack[top] = row
		rank, next := (bits.OnesCount64(row&candidates)+1)<<placeBits|top, top+1
		if row&added != added {
			rank, next = 0, top
		}
		bestExcluded = max(bestExcluded, rank)
		top = next
	}
	if bestExcluded>>placeBits > count {
		return
	}

	for rest := common; rest != 0; rest &= rest - 1 {
		s.members = append(s.members, g.vertices[bits.TrailingZeros64(rest)])
	}
	candidates &^= common
	if candidates == 0 {
		s.visitor.Visit(s.members, s.kept, 1/min(walks, 1))
		s.kept = len(s.members)
		return
	}
	if wanted&common != 0 {
		wanted = 0
	}

	branches := candidates&^g.rows[best&63] | 1<<(best&63)
	if bestExcluded>>placeBits >= best>>placeBits {
		branches = candidates &^ stack[uint32(bestExcluded)]
	}
	depth := len(s.members)
	fork := fork{walks: walks}
	if fork.sampled() {
		for rest := branches; rest != 0; rest &= rest - 1 {
			earlier := branches &^ (rest & (rest - 1))
			fork.add(bits.OnesCount64(candidates &^ earlier & g.rows[bits.TrailingZeros64(rest)]))
		}
		fork.start(&s.random)
	}
	for ; branches != 0 && s.steps >= 0; branches &= branches - 1 {
		v := bits.TrailingZeros64(branches) & 63
		candidates &^= 1 << v
		next, nextWanted := candidates&g.rows[v], wanted
		if wanted>>v&1 != 0 {
			nextWanted = 0
		}
		if (nextWanted == 0 || next&nextWanted != 0) && (!fork.sampled() || fork.take(bits.OnesCount64(next), &walks)) {
			s.members = append(s.members, g.vertices[v])
			s.extend(next, 1<<v, nextWanted, to, top, walks)
			s.truncate(depth)
		}
		g.excluded[top] = g.rows[v]
		top++
	}
}
