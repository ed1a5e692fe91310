package fusion

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

// model is what a collection's sample teaches.
type model struct {
	codebooks [len(kinds)]*codebook
	mean      []float32

	// baseline is the cosine that unrelated pictures owe to sharing the mean's error.
	baseline [1]float32

	// projection has a row of featureCount signed bytes for each byte of a signature
	// that comes before its outline.
	projection []byte

	// reconstruction has the same shape, and leads back from those bytes to features.
	reconstruction []byte
}

// fields lists the stored model: these, little-endian, one after another.
func (m *model) fields() (numbers [][]float32, bytes [][]byte) {
	numbers, bytes = [][]float32{m.mean, m.baseline[:]}, [][]byte{m.projection, m.reconstruction}
	for _, c := range m.codebooks {
		numbers, bytes = append(numbers, c.scale[:], c.centre[:]), append(bytes, c.axes, c.words)
	}
	return numbers, bytes
}

func (m *model) marshal() ([]byte, error) {
	numbers, bytes := m.fields()
	return binary.Append(slices.Concat(bytes...), binary.LittleEndian, slices.Concat(numbers...))
}

func unmarshalModel(stored []byte, dimensions int) (*model, error) {
	m := &model{
		mean:           make([]float32, featureCount),
		projection:     make([]byte, dimensions*featureCount),
		reconstruction: make([]byte, dimensions*featureCount),
	}
	for i, kind := range kinds {
		m.codebooks[i] = newCodebook(kind)
	}
	numbers, bytes := m.fields()
	if size := len(slices.Concat(bytes...)) + binary.Size(slices.Concat(numbers...)); len(stored) != size {
		return nil, fmt.Errorf("it has %d bytes, not %d", len(stored), size)
	}
	for _, field := range bytes {
		stored = stored[copy(field, stored):]
		if slices.Contains(field, 0x80) {
			return nil, errOutOfRange
		}
	}
	for _, field := range numbers {
		size, err := binary.Decode(stored, binary.LittleEndian, field)
		if err != nil || slices.ContainsFunc(field, isAbsurd) {
			return nil, errOutOfRange
		}
		stored = stored[size:]
	}
	if m.baseline[0] <= 0 || m.baseline[0] > 0.5 {
		return nil, errOutOfRange
	}
	return m, nil
}

var errOutOfRange = errors.New("a value is out of range")

// isAbsurd holds for NaN too.
func isAbsurd(x float32) bool { return !(x*x < 1e12) }
