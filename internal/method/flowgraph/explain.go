package flowgraph

import (
	"fmt"

	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/blockfeature"
)

// description is a picture's flow graph. Nodes are numbered from 0 in each layer,
// and what has no flow is left out.
type description struct {
	Blocks      int           `json:"blocks"`
	Layers      []binnedProbe `json:"layers"`
	Branches    []link        `json:"branches"`
	Connections []connection  `json:"connections"`
}

// link is the flow from one node to another.
type link struct {
	FromLayer string  `json:"from_layer"`
	ToLayer   string  `json:"to_layer"`
	From      int     `json:"from"`
	To        int     `json:"to"`
	Strength  float32 `json:"strength"`  // its share of the whole flow
	Certainty float32 `json:"certainty"` // its share of what leaves From
	Coverage  float32 `json:"coverage"`  // its share of what reaches To
}

// connection sums the paths from a node of the first layer to one of the last.
type connection struct {
	link
	WeakestPath float32 `json:"weakest_path"` // its strength
	Distance    float32 `json:"distance"`     // between the two nodes
}

// Describe implements method.Signature.
func (s *signature) Describe() method.Description {
	d := description{Blocks: s.blocks, Layers: s.method.layers}
	for b := range s.branches {
		if s.flow(b) > 0 {
			d.Branches = append(d.Branches, link{
				FromLayer: s.probe(b.layer), ToLayer: s.probe(b.layer + 1), From: b.from, To: b.to,
				Strength: float32(s.strength(b)), Certainty: float32(s.certainty(b)), Coverage: float32(s.coverage(b)),
			})
		}
	}
	weakest, last := s.weakestPaths(), s.layers-1
	for i, strength := range s.connectionStrengths() {
		if strength == 0 {
			continue
		}
		input, output := i/s.bins, i%s.bins
		d.Connections = append(d.Connections, connection{
			link: link{
				FromLayer: s.probe(0), ToLayer: s.probe(last), From: input, To: output,
				Strength:  float32(strength),
				Certainty: float32(strength / s.nodeStrength(0, input)),
				Coverage:  float32(strength / s.nodeStrength(last, output)),
			},
			WeakestPath: float32(weakest[i]),
			Distance:    float32(s.nodeDistance(input, output, weakest[i])),
		})
	}
	return d
}

// Explain implements method.Signature.
func (s *signature) Explain(other method.Signature) method.Explanation {
	t := other.(*signature)
	e := method.Explanation{Plain: fmt.Sprintf(
		"Small patches of both pictures were sorted by colour and texture, and the two mixtures overlap by %.0f%%.",
		100*overlap(&s.graph, &t.graph, 0, s.layers-1))}
	shared := 0
	for b := range s.branches {
		if s.flow(b)+t.flow(b) == 0 {
			continue
		}
		if s.flow(b) > 0 && t.flow(b) > 0 {
			shared++
		}
		e.FlowGraph = append(e.FlowGraph, method.Branch{
			FromLayer: s.probe(b.layer), ToLayer: s.probe(b.layer + 1), From: b.from, To: b.to,
			Strengths: [2]float32{float32(s.strength(b)), float32(t.strength(b))},
		})
	}
	if s.method.byInfimum {
		e.Summary = s.closestPaths(t)
		return e
	}
	e.Summary = fmt.Sprintf("The strengths of the two flow graphs' branches were compared; %d of the %d are in both.",
		shared, len(e.FlowGraph))
	for layer := range s.layers - 1 {
		e.Parts = append(e.Parts, method.Part{
			Name:  s.meaning(layer) + " with " + s.meaning(layer+1),
			Score: float32(overlap(&s.graph, &t.graph, layer, layer+1)),
		})
	}
	return e
}

func (s *signature) closestPaths(t *signature) string {
	_, at := infimum(s.weakest, t.weakest)
	if at < 0 {
		return "No node of the first layer leads to the same node of the last in both flow graphs."
	}
	return fmt.Sprintf("The weakest paths are closest from bin %d of %s to bin %d of %s, with strengths %.3g and %.3g.",
		at/s.bins, s.probe(0), at%s.bins, s.probe(s.layers-1), s.weakest[at], t.weakest[at])
}

func (s *signature) meaning(layer int) string {
	return blockfeature.Meanings[s.method.layers[layer].index]
}

func (s *signature) probe(layer int) string { return s.method.layers[layer].Probe }
