package sketch

import (
	"cmp"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

// within accepts images whose numbers are at most reach apart. The score tells the order in which it was asked.
func within(reach int32) func(a, b int32) (Match, bool) {
	return func(a, b int32) (Match, bool) { return Match{Score: float32(b - a)}, max(a-b, b-a) <= reach }
}

func pairOf(a, b int32) Pair { return Pair{a, b, Match{Score: float32(b - a)}} }

func members(groups []Duplicates) (all [][]int32) {
	for _, g := range groups {
		ids := []int32{g.Keep}
		for _, c := range g.Copies {
			ids = append(ids, c.ID)
		}
		all = append(all, ids)
	}
	return all
}

func TestGroupsDoNotChain(t *testing.T) {
	var pairs []Pair
	for i := range int32(6) {
		pairs = append(pairs, pairOf(i, i+1))
	}
	got := members(Group(pairs, cmp.Compare, within(2)))
	if want := [][]int32{{0, 1, 2}, {3, 4, 5}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCopiesAreDescribedFromTheKeeper(t *testing.T) {
	got := Group([]Pair{pairOf(1, 2), pairOf(2, 4)}, func(a, b int32) int { return cmp.Compare(b, a) }, within(9))
	if want := []Duplicates{{4, []Copy{{2, Match{Score: -2}}, {1, Match{Score: -3}}}}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestGroupsIgnoreOrderAndVerifyOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 50 {
		var pairs []Pair
		for range 60 {
			a := random.Int32N(50)
			pairs = append(pairs, pairOf(a, a+1+random.Int32N(3)))
		}
		want := Group(pairs, cmp.Compare, within(3))

		pairs = append(pairs, pairs[:20]...)
		random.Shuffle(len(pairs), func(i, j int) { pairs[i], pairs[j] = pairs[j], pairs[i] })
		known := map[[2]int32]bool{}
		for i, p := range pairs {
			if i%2 == 0 {
				pairs[i] = pairOf(p.B, p.A)
			}
			known[[2]int32{pairs[i].A, pairs[i].B}] = true
		}
		got := Group(pairs, cmp.Compare, func(a, b int32) (Match, bool) {
			if known[[2]int32{a, b}] {
				t.Errorf("%d and %d are verified again", a, b)
			}
			known[[2]int32{a, b}] = true
			return within(3)(a, b)
		})
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
		if ids := slices.Sorted(slices.Values(slices.Concat(members(got)...))); len(slices.Compact(ids)) != len(ids) {
			t.Fatalf("an image is in two groups: %v", members(got))
		}
	}
}

func TestCrowdsOfOnePictureAreJoined(t *testing.T) {
	var pairs []Pair
	for _, first := range []int32{0, 100, 1000} {
		for i := range int32(Candidates) {
			pairs = append(pairs, pairOf(first, first+1+i))
		}
	}
	groups := Group(pairs, cmp.Compare, within(200))
	if len(groups) != 2 || len(groups[0].Copies) != 2*Candidates+1 || groups[1].Keep != 1000 {
		t.Errorf("got %v", members(groups))
	}
}
