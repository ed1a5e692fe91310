package bitset

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRunsAndCountsAgreeWithMembers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		size, density := 32*random.IntN(9), random.Float64()*1.2-0.1
		from := random.IntN(size + 1)
		to := from + random.IntN(size-from+1)
		s := New(size)
		var want, got []int
		for n := range size {
			if random.Float64() < density {
				s.Add(n)
			}
			if s.Has(n) && n >= from && n < to {
				want = append(want, n)
			}
		}
		for start, end := range s.Runs(from, to) {
			for n := start; n < end; n++ {
				got = append(got, n)
			}
		}
		if !slices.Equal(got, want) || s.Count(from, to) != len(want) {
			t.Fatalf("from %d to %d: %v, counted as %d; want %v", from, to, got, s.Count(from, to), want)
		}
	}
}
