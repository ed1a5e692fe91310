package reduct

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
)

// model is what Fit learns. It is stored field by field, little-endian.
type model struct {
	Words [codewords * descriptorSize]byte
	Mean  features
	Kept  [featureCount]bool // the reduct
}

func (m *model) encode() ([]byte, error) { return binary.Append(nil, binary.LittleEndian, m) }

// decodeModel reads a model that keeps at most limit attributes.
func decodeModel(stored []byte, limit int) (*model, error) {
	m := new(model)
	if size, err := binary.Decode(stored, binary.LittleEndian, m); err != nil || size != len(stored) {
		return nil, fmt.Errorf("it has %d bytes, not %d", len(stored), binary.Size(m))
	}
	badWord := slices.ContainsFunc(m.Words[:], func(b byte) bool { return b > math.MaxInt8 })
	badMean := slices.ContainsFunc(m.Mean[:], func(v float32) bool { return !(v >= 0 && v < 100) })
	if badWord || badMean {
		return nil, errors.New("a value is out of range")
	}
	if kept := len(m.reduct()); kept == 0 || kept > limit {
		return nil, fmt.Errorf("it keeps %d features, not 1 to %d", kept, limit)
	}
	return m, nil
}

// reduct lists the kept attributes in rising order.
func (m *model) reduct() []int {
	var attributes []int
	for a, kept := range m.Kept {
		if kept {
			attributes = append(attributes, a)
		}
	}
	return attributes
}
