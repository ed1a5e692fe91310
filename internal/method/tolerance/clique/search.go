package clique

import (
	"math"
	"math/bits"
	"math/rand/v2"
)

// Visitor receives maximal cliques.
type Visitor interface {
	// Visit may not keep members. The first kept of them are as in the previous
	// call. The clique stands for weight cliques, which is 1 except in a sample.
	Visit(members []uint16, kept int, weight float64)
}

// Search holds a graph and the room to search it. The zero value is ready, and
// stops allocating once it has been used a few times.
//
// Work is counted in steps of roughly equal cost, and never depends on the
// processor or on earlier searches.
type Search struct {
	Graph Graph

	visitor Visitor
	steps   int
	random  rand.PCG
	members []uint16 // the clique being grown
	kept    int      // how many members have stayed since the last visit

	list    [2 * SideSize]uint16
	degrees [2 * SideSize]uint16
	small   smallGraph
}

// sides has bit 0 for the left side and bit 1 for the right.
type sides uint8

const bothSides sides = 3

// All visits every maximal clique among vertices, which may not be empty. It
// reports false if it ran out of steps first.
func (s *Search) All(vertices Set, steps int, visitor Visitor) bool {
	return s.exhaust(vertices, 0, steps, visitor)
}

// Spanning is like All, but visits only the cliques with members on both sides.
func (s *Search) Spanning(vertices Set, steps int, visitor Visitor) bool {
	return s.exhaust(vertices, bothSides, steps, visitor)
}

func (s *Search) exhaust(vertices Set, wanted sides, steps int, visitor Visitor) bool {
	s.visitor, s.steps = visitor, steps
	s.start(vertices, wanted, math.Inf(1))
	return s.steps >= 0
}

// Sample visits a seeded random choice of the maximal cliques among vertices,
// for about so many steps. Weighted sums over them are, in expectation, a fixed
// multiple of the sums over all (Knuth's estimate of a search tree, 1975).
func (s *Search) Sample(vertices Set, steps int, visitor Visitor) {
	const stepsPerWalk = 128
	s.random.Seed(1, 1)
	// A round is never cut short, as that would favour the first branches.
	s.visitor, s.steps = visitor, math.MaxInt
	for math.MaxInt-s.steps < steps {
		s.start(vertices, 0, float64(1+steps/stepsPerWalk))
	}
}

func (s *Search) start(vertices Set, wanted sides, walks float64) {
	s.truncate(0)
	s.grow(&vertices, &Set{}, wanted, walks)
}

// grow visits the maximal cliques that extend s.members with candidates, with
// at least one from each wanted side, and that no excluded vertex would extend.
// walks is how many walks of a sample are expected to pass here.
func (s *Search) grow(candidates, excluded *Set, wanted sides, walks float64) {
	s.steps--
	if wanted != 0 && !s.keepReachable(candidates, excluded, wanted) {
		return
	}
	list := candidates.appendTo(s.list[:0])
	count := len(list)
	list = excluded.appendTo(list)
	s.steps -= len(list) / 8
	if count <= 64 && wanted != bothSides {
		s.growSmall(list, count, candidates, wanted, walks)
		return
	}

	degrees := s.degrees[:len(list)]
	countNeighbours(degrees, &s.Graph, list, candidates)
	depth := len(s.members)
	for i, v := range list[:count] {
		if int(degrees[i]) == count { // v is in every clique below
			s.members = append(s.members, v)
			candidates.remove(v)
			excluded.intersect(excluded, &s.Graph[v])
			wanted &^= 1 << (v / SideSize)
		}
	}
	if count-(len(s.members)-depth) <= 64 && wanted != bothSides {
		s.grow(candidates, excluded, wanted, walks)
		return
	}

	var pivot uint16
	best := -1
	for i, v := range list {
		if degree := int(degrees[i]); candidates.has(v) && degree-1 > best {
			pivot, best = v, degree-1
		} else if excluded.has(v) && degree > best {
			pivot, best = v, degree
		}
	}
	s.branch(candidates, excluded, pivot, wanted, walks)
}

// keepReachable drops the vertices that have no neighbour among the candidates
// of a wanted side, and reports whether each such side has candidates.
func (s *Search) keepReachable(candidates, excluded *Set, wanted sides) bool {
	for side := range 2 {
		if wanted>>side&1 == 0 {
			continue
		}
		if candidates.Side(side).empty() {
			return false
		}
		var reached Set
		*reached.Side(side) = *candidates.Side(side)
		uniteNeighbours(&reached, &s.Graph, reached.appendTo(s.list[:0]))
		candidates.intersect(candidates, &reached)
		excluded.intersect(excluded, &reached)
	}
	return true
}

// branch tries as the next member the pivot and each candidate that is not its neighbour.
func (s *Search) branch(candidates, excluded *Set, pivot uint16, wanted sides, walks float64) {
	var branches Set
	if candidates.has(pivot) {
		branches.Add(int(pivot))
	}
	for w := range branches {
		branches[w] |= candidates[w] &^ s.Graph[pivot][w]
	}
	depth := len(s.members)
	fork := fork{walks: walks}
	if fork.sampled() {
		rest := *candidates
		for _, v := range branches.appendTo(s.list[:0]) {
			rest.remove(v)
			fork.add(rest.countCommon(&s.Graph[v]))
		}
		fork.start(&s.random)
	}
	var nextCandidates, nextExcluded Set // declared in the loop, they would escape to the heap
	for w, word := range branches {
		for ; word != 0 && s.steps >= 0; word &= word - 1 {
			v := uint16(64*w + bits.TrailingZeros64(word))
			candidates.remove(v)
			if !fork.sampled() || fork.take(candidates.countCommon(&s.Graph[v]), &walks) {
				nextCandidates.intersect(candidates, &s.Graph[v])
				nextExcluded.intersect(excluded, &s.Graph[v])
				s.members = append(s.members, v)
				s.grow(&nextCandidates, &nextExcluded, wanted&^(1<<(v/SideSize)), walks)
				s.truncate(depth)
			}
			excluded.Add(int(v))
		}
	}
}

func (s *Search) truncate(depth int) {
	s.members = s.members[:depth]
	s.kept = min(s.kept, depth)
}
