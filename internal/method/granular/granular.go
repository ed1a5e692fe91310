// Package granular compares pictures by layers of tolerance granules, centred on
// grid points that the cloud model finds in a grey histogram.
//
// Equations and algorithms are numbered as in Xu, Ren, Sun and Xu, "Cloud Model
// and Tolerance Granular Space-based Image Retrieval Methods", 2014. The
// departures from it are listed in docs/methods/cloud-model.md.
package granular

import (
	"context"
	"time"

	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/method"
)

const (
	side      = 192
	maxLayers = 5
	maxBands  = 16
)

// ITRCTS compares the sizes and the textures of granules of grey (section 3.3).
var ITRCTS = method.Definition{
	Name:     "itrcts",
	Summary:  "Cloud model in grey: how much there is of each tone, and how rough it is.",
	Side:     side,
	Revision: 1,
	PairCost: time.Microsecond,
	Params: append(sharedParams("48", "0.5"),
		method.Param{
			Name: "drops", Summary: "What En and He measure: the steps of grey between neighbouring pixels, or the greys.",
			Default: "steps", Choices: []string{"steps", "greys"}, Indexed: true,
		},
		method.Param{
			Name: "alpha", Summary: "The weight of the granules' sizes; the rest goes to their En and He.",
			Default: "0.3", Max: 1,
		}),
	New: func(params method.Params, _ []byte) (method.Method, error) {
		m := newMethod(params, false, params.Number("alpha"))
		m.bySteps = params["drops"] == "steps"
		return m, nil
	},
}

// CIRCTS compares the places and the mean colours of granules of colour (section 3.4).
var CIRCTS = method.Definition{
	Name:     "circts",
	Summary:  "Cloud model in colour: the main regions of colour, and where they lie.",
	Side:     side,
	Revision: 1,
	PairCost: time.Microsecond,
	Params: append(sharedParams("80", "0.625"),
		method.Param{
			Name: "lambda", Summary: "The weight of the granules' places; the rest goes to their colours.",
			Default: "0.6", Max: 1,
		}),
	New: func(params method.Params, _ []byte) (method.Method, error) {
		return newMethod(params, true, params.Number("lambda")), nil
	},
}

func sharedParams(radius, shrink string) []method.Param {
	return []method.Param{
		{
			Name: "layers", Summary: "How many times granules are cut into finer ones.",
			Default: "3", Min: 1, Max: maxLayers, Whole: true, Indexed: true,
		},
		{
			Name: "concepts", Summary: "The most grid points that one granule is cut around.",
			Default: "4", Min: 1, Max: 16, Whole: true, Indexed: true,
		},
		{
			Name: "radius", Summary: "How far a pixel of the first layer may be from its grid point, in levels of 0 to 255.",
			Default: radius, Min: 1, Max: 255, Indexed: true,
		},
		{
			Name: "shrink", Summary: "The ratio of each layer's radius to the one before.",
			Default: shrink, Min: 0.1, Max: 1, Indexed: true,
		},
		{
			Name: "bands", Summary: "Granules of a layer merge when their mean greys fall in the same one of this many bands.",
			Default: "8", Min: 1, Max: maxBands, Whole: true, Indexed: true,
		},
		{
			Name: "reach", Summary: "The difference of mean grey at which two granules have nothing in common.",
			Default: "128", Min: 1, Max: 255,
		},
	}
}

type granularMethod struct {
	space
	measure
	bySteps bool
}

func newMethod(params method.Params, inColour bool, weight float64) *granularMethod {
	m := &granularMethod{
		space:   space{concepts: params.Int("concepts"), bands: params.Int("bands")},
		measure: measure{inColour: inColour, weight: float32(weight), reach: float32(params.Number("reach"))},
	}
	// A grey object has its grey in all three channels, which triples a squared distance.
	scale := 3.0
	if inColour {
		scale = 1
	}
	radius := params.Number("radius")
	for range params.Int("layers") {
		m.squaredRadii = append(m.squaredRadii, int(scale*radius*radius))
		radius *= params.Number("shrink")
	}
	return m
}

// Sign implements method.Method.
func (m *granularMethod) Sign(ctx context.Context, pictures []*picture.Picture) ([][]byte, error) {
	return method.SignEach(ctx, pictures, m.sign)
}

func (m *granularMethod) sign(pic *picture.Picture) (stored []byte) {
	o := objectsOf(pic, m.inColour)
	for depth, layer := range m.granulate(o) {
		for _, members := range layer {
			g := o.summarise(members, m.bySteps)
			g.layer = uint8(depth)
			stored = g.appendTo(stored)
		}
	}
	return stored
}

// Load implements method.Method. It stops where stored is no longer what Sign writes.
func (m *granularMethod) Load(stored []byte) method.Signature {
	s := &signature{measure: &m.measure}
	granules := make([]granule, len(stored)/storedSize)
	for i := range granules {
		g := &granules[i]
		g.read((*[storedSize]byte)(stored[i*storedSize:]))
		if g.layer >= maxLayers || len(s.layers[g.layer]) == maxBands || g.size == 0 || g.area == 0 {
			break
		}
		s.layers[g.layer] = granules[i-len(s.layers[g.layer]) : i+1]
	}
	return s
}
