package reduct

import (
	"cmp"
	"math"
	"slices"
)

// nearClassmates is how many of an object's nearest classmates show how much an attribute
// varies within its class.
const nearClassmates = 10

// leastPositive is the smallest positive region that is trusted to say that an
// attribute is not needed.
const leastPositive = 30

// reduce is Algorithm 1: it adds attributes until r(B) = r(A), or until it has limit.
// A table that says too little is made up to limit with the attributes that vary most.
func reduce(t table, radius float64, limit int) []int {
	r := newReduction(t, radius)
	for !r.complete() && len(r.chosen) < limit {
		r.add(r.best())
	}
	if r.positive >= leastPositive {
		return r.chosen
	}
	var others []int
	sizes := make([]int32, t.attributes)
	for a := range sizes {
		for x := range t.classes {
			sizes[a] += t.value(x, a) * t.value(x, a)
		}
		if !slices.Contains(r.chosen, a) {
			others = append(others, a)
		}
	}
	slices.SortStableFunc(others, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
	return append(r.chosen, others[:limit-len(r.chosen)]...)
}

// table is the information table: objects, their attributes, and the class X that
// each belongs to. Distances are Δ of Definition 1 with p = 2, kept squared.
type table struct {
	rows       []byte // vectors of dims values, of which the first are the attributes
	dims       int
	attributes int
	classes    []int
}

func (t table) value(object, attribute int) int32 {
	return int32(int8(t.rows[object*t.dims+attribute]))
}

// object is a member of the lower approximation of its class under all attributes,
// and not yet under the chosen ones, B.
type object struct {
	index  int
	rivals []rival // the objects of other classes in its neighbourhood under B
	spread []int32 // for each attribute, its mean squared difference from its nearest classmates
}

type rival struct{ index, distance int32 }

// reduction is the state of Algorithm 1. Adding an attribute only shrinks
// neighbourhoods (Property 4), so a rival that has left one is never looked at again.
type reduction struct {
	table
	delta   int32 // δ²
	pending []object
	chosen  []int

	// positive is r(A)·|U| (Definition 4), summed over the classes. r(B)·|U| is that
	// less the pending objects.
	positive int
}

// newReduction starts from the empty set, with δ at radius times the median distance
// from an object to its nearest rival.
func newReduction(t table, radius float64) *reduction {
	all := newCentres(t.rows, t.dims)
	count := len(t.classes)
	rivals, classmates := make([][]rival, count), make([][]rival, count)
	var gaps []int32
	for x := range count {
		for y := range count {
			other := rival{int32(y), all.energies[x] + all.energies[y] - 2*all.gram[x*count+y]}
			if t.classes[x] != t.classes[y] {
				rivals[x] = append(rivals[x], other)
			} else if x != y {
				classmates[x] = append(classmates[x], other)
			}
		}
		if len(rivals[x]) > 0 {
			gaps = append(gaps, nearestOf(rivals[x]).distance)
		}
	}
	r := &reduction{table: t}
	if len(gaps) == 0 {
		return r
	}
	r.delta = int32(radius * radius * float64(slices.Sorted(slices.Values(gaps))[count/2]))
	for x, gap := range gaps {
		if gap > r.delta {
			for i := range rivals[x] {
				rivals[x][i].distance = 0
			}
			r.pending = append(r.pending, object{x, rivals[x], t.spread(x, classmates[x])})
		}
	}
	r.positive = len(r.pending)
	return r
}

func byDistance(a, b rival) int { return cmp.Compare(a.distance, b.distance) }

func nearestOf(rivals []rival) rival {
	nearest := rivals[0]
	for _, r := range rivals {
		if r.distance < nearest.distance {
			nearest = r
		}
	}
	return nearest
}

func (t table) spread(x int, classmates []rival) []int32 {
	slices.SortStableFunc(classmates, byDistance)
	classmates = classmates[:min(nearClassmates, len(classmates))]
	spread := make([]int32, t.attributes)
	for a := range spread {
		for _, y := range classmates {
			spread[a] += t.difference(x, int(y.index), a)
		}
		spread[a] /= int32(max(1, len(classmates)))
	}
	return spread
}

func (t table) difference(x, y, attribute int) int32 {
	d := t.value(x, attribute) - t.value(y, attribute)
	return d * d
}

// complete reports whether r(B) = r(A).
func (r *reduction) complete() bool { return len(r.pending) == 0 }

// best returns the attribute that raises the dependency degree most. Few attributes
// raise it at all, so ties go to the one that differs more between an object and its
// nearest rival than between it and its nearest classmates.
func (r *reduction) best() int {
	gains, margins := make([]int, r.attributes), make([]int64, r.attributes)
	for _, x := range r.pending {
		nearest := nearestOf(x.rivals)
		for a := range gains {
			difference := r.difference(x.index, int(nearest.index), a)
			margins[a] += int64(difference - x.spread[a])
			if nearest.distance+difference > r.delta && r.clears(x, a) {
				gains[a]++
			}
		}
	}
	for _, a := range r.chosen {
		gains[a] = math.MinInt
	}
	best := 0
	for a := range gains {
		if cmp.Or(cmp.Compare(gains[a], gains[best]), cmp.Compare(margins[a], margins[best])) > 0 {
			best = a
		}
	}
	return best
}

// clears reports whether the attribute would move every rival out of x's neighbourhood.
func (r *reduction) clears(x object, attribute int) bool {
	return !slices.ContainsFunc(x.rivals, func(y rival) bool {
		return y.distance+r.difference(x.index, int(y.index), attribute) <= r.delta
	})
}

func (r *reduction) add(attribute int) {
	r.chosen = append(r.chosen, attribute)
	column := make([]int32, len(r.classes))
	for y := range column {
		column[y] = r.value(y, attribute)
	}
	for i, x := range r.pending {
		kept, own := 0, column[x.index]
		for _, y := range x.rivals {
			d := own - column[y.index]
			y.distance += d * d
			x.rivals[kept] = y
			if y.distance <= r.delta {
				kept++
			}
		}
		r.pending[i].rivals = x.rivals[:kept]
	}
	r.pending = slices.DeleteFunc(r.pending, func(x object) bool { return len(x.rivals) == 0 })
}
