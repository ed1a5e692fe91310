package flowgraph

// connectionStrengths returns σ⟨x, y⟩ at [x·bins + y], for each input x and output
// y: the sum of the strengths of the complete paths between them.
func (g *graph) connectionStrengths() []float64 {
	return g.foldPaths(func(a, b float64) float64 { return a + b })
}

// weakestPaths is like connectionStrengths, but keeps only the least strength: that
// of the paper's "shortest" path.
func (g *graph) weakestPaths() []float64 {
	return g.foldPaths(func(a, b float64) float64 { return min(a, b) })
}

// foldPaths joins, for each input and output, the strengths of the paths between
// them, σ[x₁…xₙ] = σ(x₁)·∏ cer(xᵢ, xᵢ₊₁) (eqs. 1 and 2), and leaves 0 where there
// are none. A product distributes over join, so it goes a layer at a time and
// never lists the paths.
func (g *graph) foldPaths(join func(a, b float64) float64) []float64 {
	reached, next := make([]float64, g.bins*g.bins), make([]float64, g.bins*g.bins)
	for input := range g.bins {
		reached[input*g.bins+input] = g.nodeStrength(0, input)
	}
	for layer := range g.layers - 1 {
		clear(next)
		for from := range g.bins {
			for to := range g.bins {
				if b := (branch{layer, from, to}); g.flow(b) > 0 {
					extend(next[to:], reached[from:], g.bins, g.certainty(b), join)
				}
			}
		}
		reached, next = next, reached
	}
	return reached
}

// extend carries every input's paths over one branch. Inputs lie stride apart.
func extend(to, from []float64, stride int, certainty float64, join func(a, b float64) float64) {
	for i := 0; i < len(from); i += stride {
		switch strength := from[i] * certainty; {
		case to[i] == 0:
			to[i] = strength
		case strength > 0:
			to[i] = join(to[i], strength)
		}
	}
}

// nodeDistance is ρ(x, y) of Definition 12 for a connected input and output, as
// the paper's example works it: with the weakest path for the connection.
func (g *graph) nodeDistance(input, output int, weakest float64) float64 {
	return g.nodeStrength(0, input) + g.nodeStrength(g.layers-1, output) - 2*weakest
}
