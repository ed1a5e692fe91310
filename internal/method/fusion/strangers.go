package fusion

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/blas/blas32"

	"github.com/nearset-search/nearset/internal/method"
)

// A signature says how a picture differs from the sample. Pictures of another nature, such
// as photos among scans, all differ from it in one way, and so would match each other
// whatever they show. Drawn pictures that are known to be unrelated reveal that way.

const (
	strangerCount = 64

	// The strangers have collapsed if one direction holds this share of their signatures' energy.
	collapsedShare = 0.45

	// That direction is then shrunk until it holds less than fairShare, and so may a few more be.
	fairShare, mostShrunk = 0.12, 3
)

var strangers = sync.OnceValue(func() []*survey {
	surveys := make([]*survey, strangerCount)
	for seed := range surveys {
		surveys[seed] = surveyOf(deadLeaves(seed))
	}
	return surveys
})

// separateStrangers makes the projection tell the strangers apart, unless it already does.
func (m *model) separateStrangers(partLengths []float32) error {
	var features []byte
	for _, s := range strangers() {
		features = append(features, m.features(m.describe(s), partLengths)...)
	}
	dimensions := len(m.projection) / featureCount
	rows := general(method.SignedValues(m.projection), featureCount)
	for range mostShrunk {
		looks := general(cross(features, m.projection, featureCount), dimensions)
		for look := range slices.Chunk(looks.Data, dimensions) {
			setLength(look, 1)
		}
		shares, axes, err := principalAxes(scatter(looks, 1))
		if err != nil {
			return err
		}
		if shares[0] < collapsedShare {
			break
		}
		fairOdds, odds := fairShare/(1-fairShare), shares[0]/max(1-shares[0], 1e-6)
		shrink(rows, converted[float32](axes.RawRowView(0)), float32(fairOdds/odds))
		m.projection, _ = quantise(rows.Data)
		m.baseline[0] = math.SmallestNonzeroFloat32 // the mean's error is among what they shared
	}
	return nil
}

// shrink multiplies what a projection's rows give along a unit axis by factor.
func shrink(rows blas32.General, axis []float32, factor float32) {
	along := multiply(general(axis, rows.Rows), rows).Data
	for d, weight := range axis {
		addScaled(rowOf(rows, d), weight*(factor-1), along)
	}
}
