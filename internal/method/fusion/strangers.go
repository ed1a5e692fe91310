package fusion

import (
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

	// Every direction that holds more than fairShare is then shrunk.
	fairShare = 0.12
)

var strangers = sync.OnceValue(func() []*survey {
	surveys := make([]*survey, strangerCount)
	for seed := range surveys {
		surveys[seed] = surveyOf(deadLeaves(seed))
	}
	return surveys
})

// separateStrangers returns a projection that tells the strangers' features apart. One
// that already does is returned as it is.
func separateStrangers(projection, features []byte) ([]byte, error) {
	dimensions := len(projection) / featureCount
	rows := general(method.SignedValues(projection), featureCount)
	for round := range 2 {
		looks := general(cross(features, projection, featureCount), dimensions)
		for look := range slices.Chunk(looks.Data, dimensions) {
			setLength(look, 1)
		}
		shares, axes, err := principalAxes(scatter(looks, 1))
		if err != nil {
			return nil, err
		}
		if round == 0 && shares[0] < collapsedShare {
			break
		}
		for i := 0; i < len(shares) && shares[i] > fairShare; i++ {
			fairOdds, odds := fairShare/(1-fairShare), shares[i]/max(1-shares[i], 1e-6)
			shrink(rows, converted[float32](axes.RawRowView(i)), float32(fairOdds/odds))
		}
		projection, _ = quantise(rows.Data)
	}
	return projection, nil
}

// shrink multiplies what a projection's rows give along a unit axis by factor.
func shrink(rows blas32.General, axis []float32, factor float32) {
	along := multiply(general(axis, rows.Rows), rows).Data
	for d, weight := range axis {
		addScaled(rowOf(rows, d), weight*(factor-1), along)
	}
}
