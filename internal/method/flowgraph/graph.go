package flowgraph

import "encoding/binary"

// graph is a normalised flow graph with layers (section 4.1). A layer's nodes are
// the bins of one probe, and every block flows through one node of each layer.
type graph struct {
	layers, bins int
	blocks       int // the throughflow φ(G)

	// flows is the stored signature: for each branch, by layer, then from, then
	// to, how many blocks take it, in two little-endian bytes.
	flows []byte
}

// branch leads from a node of layer to a node of the next layer.
type branch struct{ layer, from, to int }

func (g *graph) storedSize() int { return g.offset(branch{layer: g.layers - 1}) }

func (g *graph) offset(b branch) int { return 2 * ((b.layer*g.bins+b.from)*g.bins + b.to) }

// flow is φ(x, y).
func (g *graph) flow(b branch) int { return int(binary.LittleEndian.Uint16(g.flows[g.offset(b):])) }

// add sends one more block along a branch.
func (g *graph) add(b branch) {
	binary.LittleEndian.PutUint16(g.flows[g.offset(b):], uint16(g.flow(b)+1))
}

// branches yields every pair of nodes in neighbouring layers, with flow or without.
func (g *graph) branches(yield func(branch) bool) {
	for i := range (g.layers - 1) * g.bins * g.bins {
		if !yield(branch{layer: i / (g.bins * g.bins), from: i / g.bins % g.bins, to: i % g.bins}) {
			return
		}
	}
}

// outflow is φ₋(x), for a node of any layer but the last.
func (g *graph) outflow(layer, node int) (sum int) {
	for to := range g.bins {
		sum += g.flow(branch{layer, node, to})
	}
	return sum
}

// inflow is φ₊(x), for a node of any layer but the first.
func (g *graph) inflow(layer, node int) (sum int) {
	for from := range g.bins {
		sum += g.flow(branch{layer - 1, from, node})
	}
	return sum
}

// nodeStrength is σ(x), the share of the blocks that pass a node.
func (g *graph) nodeStrength(layer, node int) float64 {
	if layer == 0 {
		return ratio(g.outflow(layer, node), g.blocks)
	}
	return ratio(g.inflow(layer, node), g.blocks)
}

// strength is σ(x, y) = φ(x, y)/φ(G).
func (g *graph) strength(b branch) float64 { return ratio(g.flow(b), g.blocks) }

// certainty is cer(x, y) = σ(x, y)/σ(x).
func (g *graph) certainty(b branch) float64 { return ratio(g.flow(b), g.outflow(b.layer, b.from)) }

// coverage is cov(x, y) = σ(x, y)/σ(y).
func (g *graph) coverage(b branch) float64 { return ratio(g.flow(b), g.inflow(b.layer+1, b.to)) }

// ratio is 0 where nothing flows.
func ratio(part, whole int) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}
