package fusion

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"gonum.org/v1/gonum/blas/blas32"

	"github.com/nearset-search/nearset/internal/base/vector"
	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/method"
)

// A signature says how a picture differs from the sample. Pictures of another nature, such
// as photos among scans or charts among photos, all differ from it in one way, and so would
// match each other whatever they show. Drawn pictures that are known to be unrelated reveal that way.

const (
	drawnCount = 64

	// Drawn pictures have collapsed if one direction holds this share of their signatures' energy.
	collapsedShare = 0.45

	// For photos it is then shrunk until it holds less than fairShare, and so may a few more be.
	fairShare, mostShrunk = 0.12, 3

	// Axes that were learned without photos keep little of what tells photos apart. Random
	// rows are added until they give those randomGain times as much as the learned ones.
	randomGain = 1.5
)

var drawnPhotos, drawnGraphics = drawnOnce(deadLeaves), drawnOnce(graphic)

func drawnOnce(draw func(seed int) *picture.Picture) func() []*cellMap {
	return sync.OnceValue(func() []*cellMap {
		cellMaps := make([]*cellMap, drawnCount)
		for seed := range cellMaps {
			cellMaps[seed] = cellMapOf(draw(seed))
		}
		return cellMaps
	})
}

// separatePhotos makes the projection tell photos apart, unless it already does.
func (m *model) separatePhotos(partLengths []float32, random *rand.Rand) error {
	features := m.featuresOf(drawnPhotos(), partLengths)
	if share, _, err := m.sharedDirection(features); err != nil || share < collapsedShare {
		return err
	}
	m.addRandomRows(features, random)
	m.baseline[0] = math.SmallestNonzeroFloat32 // the mean's error is among what they share
	rows := general(method.SignedValues(m.projection), featureCount)
	for shrunk := range mostShrunk {
		share, axis, err := m.sharedDirection(features)
		if err != nil || (shrunk > 0 && share < collapsedShare) {
			return err
		}
		fairOdds, odds := fairShare/(1-fairShare), share/max(1-share, 1e-6)
		shrink(rows, axis, float32(min(1, fairOdds/odds)))
		m.projection, _ = quantise(rows.Data)
	}
	return nil
}

// separateGraphics makes the projection blind to the mean features of graphics, if those
// have collapsed. Shrinking their look would cost products on pale backdrops theirs too.
func (m *model) separateGraphics(partLengths []float32) error {
	features := m.featuresOf(drawnGraphics(), partLengths)
	if share, _, err := m.sharedDirection(features); err != nil || share < collapsedShare {
		return err
	}
	shared := make([]float32, featureCount)
	for one := range slices.Chunk(method.SignedValues(features), featureCount) {
		addScaled(shared, 1, one)
	}
	setLength(shared, 1)
	rows := general(method.SignedValues(m.projection), featureCount)
	overlaps := make([]float32, rows.Rows)
	vector.MatVec(rows.Data, shared, overlaps)
	for d, overlap := range overlaps {
		addScaled(rowOf(rows, d), -overlap, shared)
	}
	m.projection, _ = quantise(rows.Data)
	return nil
}

func (m *model) featuresOf(cellMaps []*cellMap, partLengths []float32) (features []byte) {
	for _, s := range cellMaps {
		features = append(features, m.features(m.describe(s), partLengths)...)
	}
	return features
}

// sharedDirection returns the unit axis that holds most of the energy of some pictures' looks, and its share.
func (m *model) sharedDirection(features []byte) (share float64, axis []float32, err error) {
	looks := general(cross(features, m.projection, featureCount), len(m.projection)/featureCount)
	for look := range slices.Chunk(looks.Data, looks.Cols) {
		setLength(look, 1)
	}
	shares, axes, err := principalAxes(scatter(looks, 1))
	if err != nil {
		return 0, nil, err
	}
	return shares[0], converted[float32](axes.RawRowView(0)), nil
}

func (m *model) addRandomRows(features []byte, random *rand.Rand) {
	signs := randomSigns(len(m.projection), random)
	learnedLength := length(cross(features, m.projection, featureCount))
	randomLength := length(cross(features, method.SignedBytes(signs), featureCount))
	rows := method.SignedValues(m.projection)
	addScaled(rows, randomGain*learnedLength/randomLength, signs)
	m.projection, _ = quantise(rows)
}

// shrink multiplies what a projection's rows give along a unit axis by factor.
func shrink(rows blas32.General, axis []float32, factor float32) {
	along := multiply(general(axis, rows.Rows), rows).Data
	for d, weight := range axis {
		addScaled(rowOf(rows, d), weight*(factor-1), along)
	}
}
