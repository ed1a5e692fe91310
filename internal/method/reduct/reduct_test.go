package reduct

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func tableOf(classes []int, objects ...[]int8) table {
	t := table{dims: 32, attributes: len(objects[0]), classes: classes, rows: make([]byte, 32*len(objects))}
	for x, values := range objects {
		for a, value := range values {
			t.rows[32*x+a] = byte(value)
		}
	}
	return t
}

// randomTable gives each class its own mean in every attribute.
func randomTable(random *rand.Rand, count, attributes int) table {
	classes, objects := make([]int, count), make([][]int8, count)
	for x := range objects {
		classes[x] = x % 3
		for a := range attributes {
			objects[x] = append(objects[x], int8(random.IntN(40)+(a*7+classes[x]*a*a)%30))
		}
	}
	return tableOf(classes, objects...)
}

// approximations is Definitions 1 to 3, word for word, for the class X.
func approximations(t table, attributes []int, delta int32, class int) (lower, upper []int) {
	for x := range t.classes {
		inside, meets := true, false
		for y, of := range t.classes {
			var distance int32
			for _, a := range attributes {
				d := int32(int8(t.rows[x*t.dims+a])) - int32(int8(t.rows[y*t.dims+a]))
				distance += d * d
			}
			if distance <= delta {
				inside, meets = inside && of == class, meets || of == class
			}
		}
		if inside {
			lower = append(lower, x)
		}
		if meets {
			upper = append(upper, x)
		}
	}
	return lower, upper
}

// dependency is r(B)·|U| of Definition 4.
func dependency(t table, attributes []int, delta int32) (count int) {
	for class := range slices.Max(t.classes) + 1 {
		lower, _ := approximations(t, attributes, delta, class)
		count += len(lower)
	}
	return count
}

func within(a, b []int) bool {
	return !slices.ContainsFunc(a, func(x int) bool { return !slices.Contains(b, x) })
}

func TestReductionWorkedByHand(t *testing.T) {
	// Attribute 0 is constant, 1 is noise, and 2 and 3 each set one class apart.
	r := newReduction(tableOf([]int{0, 0, 1, 1, 2, 2},
		[]int8{5, 0, 10, 0}, []int8{5, 3, 10, 0},
		[]int8{5, 0, 0, 0}, []int8{5, 3, 0, 0},
		[]int8{5, 0, 0, 10}, []int8{5, 3, 0, 10}), 0.5)
	if r.delta != 25 || r.positive != 6 {
		t.Fatalf("δ² = %d and r(A) = %d/6, want 25 and 6/6", r.delta, r.positive)
	}
	for _, want := range []struct{ attribute, pending int }{{2, 4}, {3, 0}} {
		r.add(r.best())
		if got := r.chosen[len(r.chosen)-1]; got != want.attribute || len(r.pending) != want.pending {
			t.Fatalf("chose %d and left %d objects, want %+v", got, len(r.pending), want)
		}
	}
}

func TestEachStepRaisesTheDependencyMost(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	all := []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}
	for trial := range 20 {
		table := randomTable(random, 10+random.IntN(30), len(all))
		r := newReduction(table, 0.2+0.04*float64(trial))
		if want := dependency(table, all, r.delta); r.positive != want {
			t.Fatalf("trial %d: r(A) is %d, want %d", trial, r.positive, want)
		}
		for !r.complete() {
			before, most := slices.Clone(r.chosen), 0
			for _, a := range all {
				if !slices.Contains(before, a) {
					most = max(most, dependency(table, append(slices.Clip(before), a), r.delta))
				}
			}
			r.add(r.best())
			if got := dependency(table, r.chosen, r.delta); got != most || got != r.positive-len(r.pending) {
				t.Fatalf("trial %d: r(%v) is %d, kept as %d; the best is %d", trial, r.chosen, got, r.positive-len(r.pending), most)
			}
			lowerBefore, _ := approximations(table, before, r.delta, 0)
			lower, upper := approximations(table, r.chosen, r.delta, 0)
			if !within(lowerBefore, lower) || !within(lower, upper) {
				t.Fatalf("trial %d: Property 6 fails: %v, %v, %v", trial, lowerBefore, lower, upper)
			}
		}
	}
}

func TestReduceStopsEarlyOnlyOnEnoughEvidence(t *testing.T) {
	const limit = 20
	for _, c := range []struct {
		objects int
		radius  float64
		early   bool
	}{{90, 0.3, true}, {90, 1, false}, {5, 0.3, false}, {1, 0.3, false}} {
		got := reduce(randomTable(rand.New(rand.NewPCG(3, 4)), c.objects, 32), c.radius, limit)
		distinct := len(slices.Compact(slices.Sorted(slices.Values(got))))
		if distinct != len(got) || len(got) > limit || len(got) < limit != c.early {
			t.Errorf("%+v: kept %v", c, got)
		}
	}
}
