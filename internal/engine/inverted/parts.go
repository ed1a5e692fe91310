package inverted

import (
	"context"
	"math/rand/v2"

	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/store/index"
)

// A layer's lists are made in four steps: one part trains the model, several assign the
// vectors of a few segments each, several join a few lists each, and one tunes the search.
const (
	trainPart  runner.PartType[layerVectors, index.Ref] = "nearset:lists:train"
	assignPart runner.PartType[assignInput, shard]      = "nearset:lists:assign"
	joinPart   runner.PartType[joinInput, joined]       = "nearset:lists:join"
	tunePart   runner.PartType[tuneInput, tuning]       = "nearset:lists:tune"
)

type worker struct{ *process.Resources }

// target is what every part is told.
type target struct {
	Collection string `json:"collection"`
	Dimensions int    `json:"dimensions"`
}

// layerVectors is a column of some segments.
type layerVectors struct {
	target
	Column   string      `json:"column"`
	Segments index.Layer `json:"segments"`
}

// sample returns a random share of the vectors, and how many there are in all.
func (w worker) sample(ctx context.Context, v layerVectors, share float64, seed uint64) (vectors []byte, total int, _ error) {
	random := rand.New(rand.NewPCG(seed, 0))
	for span, err := range w.Indexes.Of(v.Collection).LayerValues(ctx, v.Segments, v.Column) {
		if err != nil {
			return nil, 0, err
		}
		for i := range span.Len() {
			if random.Float64() < share {
				vectors = append(vectors, span.At(i)...)
			}
		}
		total += span.Len()
	}
	return vectors, total, nil
}
