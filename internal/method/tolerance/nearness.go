package tolerance

import (
	"sync"

	"github.com/nearset-search/nearset/internal/method/tolerance/clique"
)

// space is what decides the nearness of two sets of points.
type space struct {
	relation relation
	balance  balance
	budget   int // steps for each search
}

// blockSet is a picture's blocks under one description, with all that can be
// worked out before the other picture is known.
type blockSet struct {
	points
	neighbours []clique.Side
	grades     []uint8     // count × count, if the relation is graded
	own        *ownClasses // nil if they outran the budget
}

// workspace is the room for one comparison.
type workspace struct {
	*space
	search  clique.Search
	class   class
	squares [tileSize]line
	near    [tileSize]uint16
	grades  [clique.SideSize * clique.SideSize]uint8

	total    tally
	found    []namedClass
	absorbed [2][]uint64 // a bit for each slot of each picture's own classes
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func (s *space) workspace(left, right *blockSet) *workspace {
	w := workspaces.Get().(*workspace)
	w.space, w.total = s, tally{}
	w.class.sets = [2]*blockSet{left, right}
	w.class.across = nil
	if s.relation.graded {
		w.class.across = w.grades[:]
	}
	return w
}

// weigh returns the terms of the next class of a search.
func (w *workspace) weigh(members []uint16, kept int) (tally, *sums) {
	sums := w.class.update(members, kept)
	inLeft, inRight := w.class.cardinalities(sums)
	size := inLeft + inRight
	balance := w.balance(inLeft, inRight, float64(w.class.sets[0].count), float64(w.class.sets[1].count))
	return tally{balanced: size * balance, size: size}, sums
}

func (s *space) newBlockSet(p points) *blockSet {
	set := &blockSet{points: p, neighbours: make([]clique.Side, p.count)}
	if s.relation.graded {
		set.grades = make([]uint8, p.count*p.count)
	}
	w := s.workspace(set, set)
	defer workspaces.Put(w)

	w.relate(s.relation, &set.points, &set.points, set.grades)
	var vertices clique.Set
	for block := range set.neighbours {
		row := &w.search.Graph[block]
		set.neighbours[block] = *row.Side(1)
		*row.Side(0) = set.neighbours[block]
		vertices.Add(block)
	}
	w.found = w.found[:0]
	if w.search.All(vertices, s.budget, classFinder{w}) {
		set.own = newOwnClasses(w.found)
	}
	return set
}

// classFinder lists the classes of one picture.
type classFinder struct{ *workspace }

func (w classFinder) Visit(members []uint16, kept int, _ float64) {
	terms, sums := w.weigh(members, kept)
	w.found = append(w.found, namedClass{name: sums.names[0], terms: terms})
}

// unite builds the tolerance graph over both pictures, and returns its vertices.
func (w *workspace) unite() (vertices clique.Set) {
	sets := w.class.sets
	w.relate(w.relation, &sets[0].points, &sets[1].points, w.grades[:])
	for side, set := range sets {
		for block := range set.neighbours {
			vertex := side*clique.SideSize + block
			*w.search.Graph[vertex].Side(side) = set.neighbours[block]
			vertices.Add(vertex)
		}
	}
	return vertices
}

// nearness is Σ|C|·balance(C) ÷ Σ|C| over the tolerance classes of both sets together.
//
// Only the classes that span the sets are searched for. Each of the others is one
// of a set's own classes, and an own class stays maximal unless it is all that
// some spanning class holds of that set.
func (s *space) nearness(left, right *blockSet) (value float64, exact bool) {
	w := s.workspace(left, right)
	defer workspaces.Put(w)

	vertices := w.unite()
	if left.own != nil && right.own != nil {
		for side, set := range w.class.sets {
			w.total.add(set.own.total, 1)
			w.absorbed[side] = append(w.absorbed[side][:0], make([]uint64, len(set.own.slots)/64+1)...)
		}
		exact = w.search.Spanning(vertices, s.budget, spanningClasses{w})
	}
	if !exact {
		w.total = tally{}
		w.search.Sample(vertices, s.budget/sampleShare, sampledClasses{w})
	}
	if w.total.size == 0 {
		return 0, false
	}
	return min(max(w.total.balanced/w.total.size, 0), 1), exact
}

// sampleShare is how many times cheaper an estimate is than the search that it replaces.
const sampleShare = 8

// spanningClasses adds classes to the total, and takes out the own classes that they absorb.
type spanningClasses struct{ *workspace }

func (w spanningClasses) Visit(members []uint16, kept int, _ float64) {
	terms, sums := w.weigh(members, kept)
	w.total.add(terms, 1)
	for side, set := range w.class.sets {
		if slot, ok := set.own.find(sums.names[side]); ok && w.absorbed[side][slot/64]>>(slot%64)&1 == 0 {
			w.absorbed[side][slot/64] |= 1 << (slot % 64)
			w.total.add(set.own.slots[slot].terms, -1)
		}
	}
}

// sampledClasses adds weighted classes to the total.
type sampledClasses struct{ *workspace }

func (w sampledClasses) Visit(members []uint16, kept int, weight float64) {
	terms, _ := w.weigh(members, kept)
	w.total.add(terms, weight)
}
