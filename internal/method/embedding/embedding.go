// Package embedding makes a method out of float vectors that are compared by their
// cosine: a network's, or the user's own. It stores them as bytes, scores them and
// re-ranks them. Nothing here is fitted, so a signature never has to be made again.
package embedding

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/rerank"
)

// MaxDimensions is the length of the longest vector.
const MaxDimensions = 8192

const (
	// leastBytes keeps short vectors as precise as long ones.
	leastBytes = 128

	// byteDeviation is the root mean square of a signature's bytes: as large as
	// leaves four deviations within a byte.
	byteDeviation = 30
)

// Params are those that New reads. None needs a reindex.
var Params = []method.Param{
	{Name: "pool", Summary: "How many of the best matches are re-ranked.", Default: "200", Min: 1, Max: 1000, Whole: true},
	{Name: "neighbours", Summary: "The size of a neighbourhood in re-ranking.", Default: "20", Min: 2, Max: 100, Whole: true},
	{Name: "rerank", Summary: "How much the other matches count; 0 ranks pair by pair.", Default: "1", Max: 2},
}

// Space describes a kind of vector. It is stored with the signatures.
type Space struct {
	Dimensions int `json:"dimensions"`

	// Unrelated is the usual cosine of pictures that have nothing in common. It
	// moves scores, and does not change the order of pairs.
	Unrelated float64 `json:"unrelated"`

	// Text says that words have vectors in the space too.
	Text bool `json:"text,omitempty"`
}

// Validate reports a space that New cannot work in.
func (s Space) Validate() error {
	if s.Dimensions < 2 || s.Dimensions > MaxDimensions {
		return problem.Invalid("a vector must have from 2 to %d numbers, not %d", MaxDimensions, s.Dimensions)
	}
	if !(s.Unrelated >= 0 && s.Unrelated < 1) {
		return problem.Invalid("the cosine of unrelated vectors cannot be %g", s.Unrelated)
	}
	return nil
}

// Method compares vectors. It cannot sign pictures; a method that can embeds it.
type Method struct {
	rerank.Space
	space    Space
	rotation rotation
	strength float64 // of the re-ranking
}

var (
	_ method.Embedding = (*Method)(nil)
	_ method.Reranker  = (*Method)(nil)
)

// New returns the method of a space, given values for Params.
func New(space Space, params method.Params) (*Method, error) {
	if err := space.Validate(); err != nil {
		return nil, err
	}
	length := max(leastBytes, (space.Dimensions+31)/32*32)
	return &Method{
		Space:    rerank.Space{Length: length, Pool: params.Int("pool"), Neighbours: params.Int("neighbours"), Precision: 0.3, Alpha: 0.8},
		space:    space,
		rotation: newRotation(length),
		strength: params.Number("rerank"),
	}, nil
}

// Sign implements method.Method.
func (m *Method) Sign(context.Context, []*picture.Picture) ([][]byte, error) {
	return nil, problem.Invalid("this method's vectors were imported, so it cannot read an image; search by a key or a vector")
}

// Encode returns the signature of a vector. Only the vector's direction counts.
func (m *Method) Encode(values []float32) ([]byte, error) {
	return m.encode(values, byteDeviation)
}

// EncodeText is Encode for the vector of some words, which is scored on a scale of its
// own. Its bytes are all even, which marks it: a picture's never are.
func (m *Method) EncodeText(values []float32) ([]byte, error) {
	stored, err := m.encode(values, byteDeviation/2)
	for i, value := range stored {
		stored[i] = byte(2 * max(-63, min(63, int8(value))))
	}
	return stored, err
}

func (m *Method) isText(stored []byte) bool {
	return m.space.Text && !slices.ContainsFunc(stored, func(value byte) bool { return value%2 != 0 })
}

func (m *Method) encode(values []float32, deviation float64) ([]byte, error) {
	scaled, err := method.Scaled(values, m.space.Dimensions, deviation*math.Sqrt(float64(m.Length)))
	if err != nil {
		return nil, err
	}
	padded := append(scaled, make([]float32, m.Length-len(scaled))...)
	m.rotation.apply(padded)
	return method.SignedBytes(padded), nil
}

// Vector implements method.Decoder. Its cosine with what was encoded is above 0.999.
func (m *Method) Vector(stored []byte) []float32 {
	values := method.SignedValues(m.Whole(stored))
	m.rotation.undo(values)
	return method.UnitLength(slices.Clip(values[:m.space.Dimensions]))
}

// Load implements method.Method.
func (m *Method) Load(stored []byte) method.Signature { return m.load(stored) }

// Explain implements method.Signature.
func (s *signature) Explain(other method.Signature) method.Explanation {
	return method.Explanation{
		Plain: fmt.Sprintf("To this method's model, the two are %s.", method.InWords(s.Compare(other).Value)),
		Summary: fmt.Sprintf("The cosine of the two vectors is %.3f; that of unrelated pictures is about %.2f.",
			s.cosine(other.(*signature)), s.method.space.Unrelated),
	}
}

type description struct {
	Vector []float32 `json:"vector"`
}

// Describe implements method.Signature.
func (s *signature) Describe() method.Description {
	return description{Vector: s.method.Vector(s.stored)}
}
