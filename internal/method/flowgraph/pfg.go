// Package flowgraph compares pictures by perceptual flow graphs: how their blocks
// flow from the bins of one probe to the bins of the next.
//
// Sections and definitions are numbered as in the paper that
// docs/methods/flow-graphs.md cites; that page lists the departures from it.
package flowgraph

import (
	"context"
	"time"

	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/blockfeature"
)

// maxBins is the most that the paper tries.
const maxBins = 35

// PFG is the perceptual flow graph method (Algorithm 1).
var PFG = method.Definition{
	Name:     "pfg",
	Summary:  "Perceptual flow graphs: which colours, shapes and edges occur together in a block.",
	Side:     blockfeature.Side,
	Revision: 1,
	PairCost: 300 * time.Nanosecond,
	Params: []method.Param{
		{
			Name: "layers", Summary: "How many probes the graph passes through.",
			Default: "4", Min: 2, Max: 8, Whole: true, Indexed: true,
		},
		{
			Name: "bins", Summary: "How many nodes a layer has.",
			Default: "10", Min: 2, Max: maxBins, Whole: true, Indexed: true,
		},
		{
			Name: "binning", Summary: "Whether a layer's bins are equally full or equally wide.",
			Default: "frequency", Choices: []string{"frequency", "width"}, Indexed: true,
		},
		{
			Name: "distance", Summary: "Whether all branches are compared or, as in the paper, only the closest pair of weakest paths.",
			Default: "overlap", Choices: []string{"overlap", "infimum"},
		},
	},
	Fit:        fit,
	SampleSize: 512,
	Supervised: true,
	New:        newPFG,
}

type pfg struct {
	layers    []binnedProbe
	bins      int
	byInfimum bool
}

func newPFG(params method.Params, stored []byte) (method.Method, error) {
	layers, err := readLayers(stored, params.Int("layers"), params.Int("bins"))
	if err != nil {
		return nil, method.BadModel("pfg", err)
	}
	return &pfg{layers: layers, bins: params.Int("bins"), byInfimum: params["distance"] == "infimum"}, nil
}

// Sign implements method.Method.
func (m *pfg) Sign(ctx context.Context, pictures []*picture.Picture) ([][]byte, error) {
	return method.SignEach(ctx, pictures, m.sign)
}

func (m *pfg) sign(pic *picture.Picture) []byte {
	g := graph{layers: len(m.layers), bins: m.bins}
	g.flows = make([]byte, g.storedSize())
	described := blockfeature.Blocks(pic).Blocks
	for i := range described {
		from := m.layers[0].bin(&described[i])
		for layer := range g.layers - 1 {
			to := m.layers[layer+1].bin(&described[i])
			g.add(branch{layer, from, to})
			from = to
		}
	}
	return g.flows
}

// Load implements method.Method. Bytes of the wrong length are a graph without flow.
func (m *pfg) Load(stored []byte) method.Signature {
	s := &signature{method: m, graph: graph{layers: len(m.layers), bins: m.bins, flows: stored}}
	if len(stored) != s.storedSize() {
		s.flows = make([]byte, s.storedSize())
	}
	for input := range s.bins {
		s.blocks += s.outflow(0, input)
	}
	if m.byInfimum {
		s.weakest = s.weakestPaths()
	}
	return s
}

type signature struct {
	graph
	method  *pfg
	weakest []float64 // only for the infimum
}

// Compare implements method.Signature.
func (s *signature) Compare(other method.Signature) method.Score {
	t := other.(*signature)
	if s.method.byInfimum {
		distance, _ := infimum(s.weakest, t.weakest)
		return method.Score{Value: float32(1 - distance)}
	}
	return method.Score{Value: float32(overlap(&s.graph, &t.graph, 0, s.layers-1))}
}
