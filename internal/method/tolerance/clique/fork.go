package clique

import (
	"math"
	"math/rand/v2"
)

// fork shares the walks of a sample among a node's branches, by the number of
// candidates that each has. Branches that get less than a walk are taken with
// that chance, at even spacing from a random start.
type fork struct {
	walks float64 // expected to pass the node; infinite in a full search
	total float64 // of all the branches' estimates
	due   float64
}

// estimate guesses how many cliques lie below so many candidates, as (n+16)⁹.
// A poor guess widens the sample's spread, but does not bias it.
func estimate(candidates int) float64 {
	n := float64(candidates + 16)
	n *= n * n
	return float64(n * n * n) // never fused with a sum, so alike on every processor
}

func (f *fork) sampled() bool { return f.walks <= math.MaxFloat64 }

// add announces a branch. All are added before start.
func (f *fork) add(candidates int) { f.total += estimate(candidates) }

func (f *fork) start(random *rand.PCG) { f.due = float64(random.Uint64()>>11) / (1 << 53) }

// take decides on the next branch, and sets walks to its share.
func (f *fork) take(candidates int, walks *float64) bool {
	*walks = f.walks * estimate(candidates) / f.total
	f.due += min(*walks, 1) / min(f.walks, 1)
	if f.due < 1 {
		return false
	}
	f.due--
	return true
}
