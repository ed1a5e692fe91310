package embedding

import (
	"math"
	"math/bits"
	"math/rand/v2"
)

// rotation spreads a vector's energy evenly over its elements, so that one scale
// suits them all: networks like to put much of it into a few. It flips random signs
// and applies Walsh–Hadamard transforms. Stored signatures depend on every detail.
type rotation struct{ signs [rotationSteps][]float32 }

// The steps take turns on the two ends of a vector, whose length is no power of two.
const rotationSteps = 4

func newRotation(length int) rotation {
	var r rotation
	random := rand.NewPCG(0, 1)
	for step := range r.signs {
		r.signs[step] = make([]float32, length)
		for i := range length {
			r.signs[step][i] = float32(2*int(random.Uint64()>>63) - 1)
		}
	}
	return r
}

func (r rotation) apply(x []float32) {
	for step, signs := range r.signs {
		flip(x, signs)
		hadamard(partAt(step, x))
	}
}

func (r rotation) undo(x []float32) {
	for step := rotationSteps - 1; step >= 0; step-- {
		hadamard(partAt(step, x))
		flip(x, r.signs[step])
	}
}

// partAt returns the longest start of x whose length is a power of two, or such an end.
func partAt(step int, x []float32) []float32 {
	size := 1 << (bits.Len(uint(len(x))) - 1)
	if step%2 == 0 {
		return x[:size]
	}
	return x[len(x)-size:]
}

func flip(x, signs []float32) {
	for i, sign := range signs {
		x[i] *= sign
	}
}

// hadamard is orthonormal, and its own inverse.
func hadamard(x []float32) {
	for half := 1; half < len(x); half *= 2 {
		for start := 0; start < len(x); start += 2 * half {
			for i := start; i < start+half; i++ {
				x[i], x[i+half] = x[i]+x[i+half], x[i]-x[i+half]
			}
		}
	}
	scale := float32(1 / math.Sqrt(float64(len(x))))
	for i := range x {
		x[i] *= scale
	}
}
