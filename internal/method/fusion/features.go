package fusion

import "github.com/nearset-search/nearset/internal/method"

// A picture's features are one part for each kind of window.
const (
	partSize     = 2048 // words × axes
	featureCount = len(kinds) * partSize
)

// featureLength is the length of a picture's features as bytes. It leaves the
// typical feature about four bits, and cuts off hardly any.
const featureLength = 900

// partLengths shares featureLength out between the parts. Colour gets three quarters
// of texture's energy, times the parameter.
func partLengths(colour float64) []float32 {
	lengths := []float32{colourPart: sqrt(float32(0.75 * colour)), texturePart: 1}
	setLength(lengths, featureLength)
	return lengths
}

// describe returns a picture's parts one after another, each of length 1 or 0.
func (m *model) describe(s *cellMap) []float32 {
	raw := make([]float32, featureCount)
	for i, c := range m.codebooks {
		c.residuals(s, part(raw, i))
		setLength(part(raw, i), 1)
	}
	return raw
}

// features turns what describe returned, which it overwrites, into how each part
// differs from the collection's mean.
func (m *model) features(raw, lengths []float32) []byte {
	addScaled(raw, -1, m.mean)
	for i, length := range lengths {
		setLength(part(raw, i), length)
	}
	return method.SignedBytes(raw)
}

func part[T any](features []T, i int) []T { return features[i*partSize:][:partSize] }
