package plane

// Slopes holds the sums of products of two planes' gradients over a window.
type Slopes struct{ AA, BB, AB float32 }

// CompareSlopes sums over a square of side×side samples. It reads one more row and column.
func CompareSlopes(a, b Plane, left, top, side int) (s Slopes) {
	for y := top; y < top+side; y++ {
		rowA, belowA := a.Row(y)[left:][:side+1], a.Row(y + 1)[left:][:side]
		rowB, belowB := b.Row(y)[left:][:side+1], b.Row(y + 1)[left:][:side]
		for x := range side {
			acrossA, downA := rowA[x+1]-rowA[x], belowA[x]-rowA[x]
			acrossB, downB := rowB[x+1]-rowB[x], belowB[x]-rowB[x]
			s.AA += acrossA*acrossA + downA*downA
			s.BB += acrossB*acrossB + downB*downB
			s.AB += acrossA*acrossB + downA*downB
		}
	}
	return s
}

// Correlation is 1 for the same detail at any contrast, and near 0 for unrelated detail.
func (s Slopes) Correlation() float32 { return s.AB / Sqrt(s.AA*s.BB+1e-6) }
