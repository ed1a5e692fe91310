package flowgraph

import (
	"encoding/binary"
	"math"
)

// overlap is Σ min(σ, σ′) ÷ Σ max(σ, σ′) over the branches that leave the layers
// from first up to, but without, end.
func overlap(g, h *graph, first, end int) float64 {
	from, to := g.offset(branch{layer: first}), g.offset(branch{layer: end})
	a, b := g.flows[from:to], h.flows[from:to]
	var lesser, both int
	for i := 0; i < len(a)-1; i += 2 {
		// Strengths over the common denominator stay whole numbers.
		x := int(binary.LittleEndian.Uint16(a[i:])) * h.blocks
		y := int(binary.LittleEndian.Uint16(b[i:])) * g.blocks
		lesser += min(x, y)
		both += x + y
	}
	return ratio(lesser, both-lesser)
}

// infimum is Definition 15: the least distance between the two graphs' weakest
// paths from one input to one output, and where it lies. Where no connection is in
// both graphs it is 1, the bound of pathDistance, for the paper's ∞, and at is −1.
func infimum(a, b []float64) (distance float64, at int) {
	distance, at = 1, -1
	for i, x := range a {
		if y := b[i]; x > 0 && y > 0 {
			if d := pathDistance(x, y); d < distance {
				distance, at = d, i
			}
		}
	}
	return distance, at
}

// pathDistance is ρₚ of Definition 13, for two strengths.
func pathDistance(x, y float64) float64 { return math.Abs(x-y) / max(x, y) }
