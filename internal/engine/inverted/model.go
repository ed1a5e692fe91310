package inverted

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/nearset-search/nearset/internal/base/kmeans"
	"github.com/nearset-search/nearset/internal/base/quantiser"
	"github.com/nearset-search/nearset/internal/base/vector"
	"github.com/nearset-search/nearset/internal/store/index"
)

// model is what is learnt from a sample of a layer. Each list has a centre, which is a direction
// as long as the vectors are. A vector of the list is gain × centre + residual, and its code
// stands for the residual.
type model struct {
	codebook quantiser.Codebook
	centres  kmeans.Centres
}

// wholeGain is a gain of 1.
const wholeGain = 1 << 10

func (m model) encode() []byte { return slices.Concat(m.codebook, m.centres.Rows) }

func parseModel(data []byte, dims int) model {
	centres := kmeans.Centres{Rows: data[quantiser.Words*dims:], Dims: dims}
	centres.Length = rootMeanSquareLength(centres.Rows, dims)
	return model{data[:quantiser.Words*dims], centres}
}

func (w worker) readModel(ctx context.Context, t target, ref index.Ref) (model, error) {
	data, err := w.Indexes.Of(t.Collection).ReadData(ctx, ref)
	if err != nil {
		return model{}, err
	}
	return parseModel(data, t.Dimensions), nil
}

// listsFor balances the centres that a query scans against the vectors in the lists that it reads.
// A list that is much shorter than shortList costs more to choose than to read.
func listsFor(vectors int) int {
	const shortList, fewestLists = 250, 64
	return max(fewestLists, min(4*int(math.Sqrt(float64(vectors))), vectors/shortList))
}

// train stores the model, or returns no object if the column is too sparse to need lists.
func (w worker) train(ctx context.Context, v layerVectors) (ref index.Ref, _ error) {
	const samplesPerList, mostSampleBytes = 256, 128 << 20
	_, total, err := w.sample(ctx, v, 0, 0)
	if err != nil || total < MinRows {
		return ref, err
	}
	lists := listsFor(total)
	size := min(samplesPerList*lists, mostSampleBytes/v.Dimensions, total)
	var m model
	err = w.Budget.Compute(ctx, int64(2*size*v.Dimensions), func(ctx context.Context) error {
		sample, _, err := w.sample(ctx, v, float64(size)/float64(total), 1)
		if err == nil {
			m, err = fitModel(ctx, sample, v.Dimensions, lists)
		}
		return err
	})
	if err != nil {
		return ref, err
	}
	return w.Indexes.Of(v.Collection).WriteData(ctx, m.encode())
}

func fitModel(ctx context.Context, sample []byte, dims, lists int) (m model, _ error) {
	m.centres = kmeans.Seed(sample, dims, lists, rand.New(rand.NewPCG(1, 1)))
	m.centres.Length = rootMeanSquareLength(sample, dims)
	if err := m.centres.Fit(ctx, sample, 1); err != nil {
		return m, err
	}
	const residualCount = 2048
	var some, residuals []byte
	for stride := max(1, len(sample)/dims/residualCount) * dims; len(sample) >= stride; sample = sample[stride:] {
		some = append(some, sample[:dims]...)
	}
	nearest, err := m.centres.Assign(ctx, some, 1)
	if err != nil {
		return m, err
	}
	for i, list := range nearest {
		row, centre := some[i*dims:][:dims], m.centres.Row(list)
		residuals = appendResiduals(residuals, row, centre, gainOf(centre, row))
	}
	m.codebook, err = quantiser.Train(ctx, residuals, dims)
	return m, err
}

// rootMeanSquareLength is at least 1.
func rootMeanSquareLength(rows []byte, dims int) float64 {
	var energy int64
	for row := range slices.Chunk(rows, dims) {
		energy += int64(vector.Dot(row, row))
	}
	return max(1, math.Sqrt(float64(energy)/float64(len(rows)/dims)))
}

// gainOf returns the gain that leaves some vectors the least residuals: their mean dot product
// with the centre, over the centre's own.
func gainOf(centre, vectors []byte) int32 {
	var dots, energies int64
	for row := range slices.Chunk(vectors, len(centre)) {
		dots += int64(vector.Dot(row, centre))
		energies += int64(vector.Dot(centre, centre))
	}
	return int32(dots * wholeGain / max(energies, 1))
}

func appendResiduals(residuals, vectors, centre []byte, gain int32) []byte {
	for row := range slices.Chunk(vectors, len(centre)) {
		for d, value := range row {
			residual := int32(int8(value)) - int32(int8(centre[d]))*gain/wholeGain
			residuals = append(residuals, byte(max(-127, min(127, residual))))
		}
	}
	return residuals
}
