// Package fusion is the default method. It describes a picture's colour and
// texture, reduces that to a short vector along axes fitted to the collection,
// and re-ranks a query's best matches by the neighbours that they share.
package fusion

import (
	"context"
	"time"

	"github.com/nearset-search/nearset/internal/base/vector"
	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/rerank"
)

const side = 192

// Fusion compares colour, texture and shape at once.
var Fusion = method.Definition{
	Name:       "fusion",
	Summary:    "Colour, texture and shape in one vector, fitted to the collection. The best at finding look-alikes without a download.",
	Side:       side,
	Revision:   4,
	PairCost:   20 * time.Nanosecond,
	SampleSize: 2000,
	Params: []method.Param{
		{Name: "dimensions", Summary: "The size of a signature in bytes.", Default: "128", Choices: []string{"64", "128", "256"}, Indexed: true},
		{Name: "colour", Summary: "How much colour counts beside texture; 0 ignores it.", Default: "1", Max: 10, Indexed: true},
		{Name: "pool", Summary: "How many of the best matches are re-ranked.", Default: "200", Min: 1, Max: 1000, Whole: true},
		{Name: "neighbours", Summary: "The size of a neighbourhood in re-ranking.", Default: "20", Min: 2, Max: 100, Whole: true},
		{Name: "rerank", Summary: "How much shared neighbours count; 0 ranks pair by pair.", Default: "1", Max: 2},
	},
	Fit:         fit,
	FitRevision: 1,
	New:         newFusion,
}

type fusion struct {
	*model
	rerank.Space
	partLengths []float32
	rerank      float64
}

var (
	_ method.Embedding = (*fusion)(nil)
	_ method.Reranker  = (*fusion)(nil)
)

func newFusion(params method.Params, stored []byte) (method.Method, error) {
	dimensions := params.Int("dimensions")
	m, err := unmarshalModel(stored, dimensions-outlineSize)
	if err != nil {
		return nil, method.BadModel("fusion", err)
	}
	return &fusion{
		model:       m,
		Space:       rerank.Space{Length: dimensions, Pool: params.Int("pool"), Neighbours: params.Int("neighbours"), Precision: 0.3, Alpha: 0.8},
		partLengths: partLengths(params.Number("colour")),
		rerank:      params.Number("rerank"),
	}, nil
}

const (
	// byteDeviation is the root mean square of the bytes before a signature's
	// outline: as large as leaves four deviations within a byte.
	byteDeviation = 30

	// outlineShare is the outline's share of a signature's energy.
	outlineShare = 0.04
)

// energy is the dot product of a signature with itself, but for rounding.
func energy(dimensions int) float32 {
	return float32(byteDeviation * byteDeviation * (dimensions - outlineSize))
}

// Sign implements method.Method.
func (f *fusion) Sign(ctx context.Context, pictures []*picture.Picture) ([][]byte, error) {
	return method.SignEach(ctx, pictures, f.sign)
}

func (f *fusion) sign(pic *picture.Picture) []byte {
	s := cellMapOf(pic)
	dots := make([]int32, f.Length-outlineSize)
	vector.Dots(f.features(f.describe(s), f.partLengths), f.projection, dots)
	look := converted[float32](dots)
	outline := outlineOf(s)
	if blank := blankness(s); blank > 0 {
		setLength(look, 1-blank)
		addScaled(look, blank, blankLook(s, len(look)))
	}
	scale(outline, sqrt(outlineShare*energy(f.Length)))
	setLength(look, sqrt(energy(f.Length)-float32(length(outline)*length(outline))))
	return method.SignedBytes(append(look, outline...))
}

// Encode returns the signature that method.VectorOf made a vector of.
func (f *fusion) Encode(values []float32) ([]byte, error) {
	scaled, err := method.Scaled(values, f.Length, float64(sqrt(energy(f.Length))))
	return method.SignedBytes(scaled), err
}

// Load implements method.Method.
func (f *fusion) Load(stored []byte) method.Signature { return &signature{f, f.Whole(stored)} }
