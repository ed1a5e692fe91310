package fusion

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/method"
)

// example is a picture of the sample. The first copiedSlots come with a small copy.
type example struct{ original, smallCopy *cellMap }

const copiedSlots = 400

func fit(ctx context.Context, sample method.Sample, params method.Params) ([]byte, error) {
	examples, err := method.BySlot(ctx, sample, func(slot int, pic *picture.Picture) example {
		e := example{original: cellMapOf(pic)}
		if slot < copiedSlots {
			e.smallCopy = cellMapOf(smallCopy(pic, slot))
		}
		return e
	})
	if err != nil {
		return nil, err
	}
	var originals, copies []*cellMap
	for _, e := range examples {
		originals, copies = appendIfRead(originals, e.original), appendIfRead(copies, e.smallCopy)
	}
	m, err := learn(ctx, originals, copies, params)
	if err != nil {
		return nil, err
	}
	return m.marshal()
}

func appendIfRead(cellMaps []*cellMap, s *cellMap) []*cellMap {
	if s == nil {
		return cellMaps
	}
	return append(cellMaps, s)
}

// smallCopy is pic as it would arrive had it been stored at 56 to 145 pixels.
func smallCopy(pic *picture.Picture, slot int) *picture.Picture {
	return picture.FromImage(picture.FromImage(pic.Image(), 56+slot*7%90).Image(), side)
}

func learn(ctx context.Context, originals, copies []*cellMap, params method.Params) (m *model, err error) {
	random := rand.New(rand.NewPCG(0, 1))
	m = &model{mean: make([]float32, featureCount)}
	for i, kind := range kinds {
		if m.codebooks[i], err = learnCodebook(ctx, kind, originals, random); err != nil {
			return nil, err
		}
	}
	var raw [][]float32
	for _, s := range slices.Concat(originals, copies) {
		raw = append(raw, m.describe(s))
	}
	// Counting one more keeps the only picture of a sample apart from its mean.
	share := 1 / float32(len(originals)+1)
	m.baseline[0] = 0.75 * share // as measured on photographs
	for _, r := range raw[:len(originals)] {
		addScaled(m.mean, share, r)
	}
	lengths := partLengths(params.Number("colour"))
	features := make([]byte, 0, len(raw)*featureCount)
	for _, r := range raw {
		features = append(features, m.features(r, lengths)...)
	}
	split := len(originals) * featureCount
	m.projection, err = learnProjection(features[:split], features[split:], params.Int("dimensions")-outlineSize, random)
	if err != nil {
		return nil, err
	}
	if err := m.separatePhotos(lengths, random); err != nil {
		return nil, err
	}
	if err := m.separateGraphics(lengths); err != nil {
		return nil, err
	}
	m.reconstruction, err = learnReconstruction(features[:split], m.projection)
	return m, err
}
