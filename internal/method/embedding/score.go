package embedding

import (
	"bytes"
	"math"

	"github.com/nearset-search/nearset/internal/base/vector"
	"github.com/nearset-search/nearset/internal/method"
)

type signature struct {
	method *Method
	stored []byte
	length float64
	isText bool
}

func (m *Method) load(stored []byte) *signature {
	stored = m.Whole(stored)
	return &signature{method: m, stored: stored, isText: m.isText(stored), length: math.Sqrt(float64(max(1, vector.Dot(stored, stored))))}
}

func (s *signature) cosine(other *signature) float64 {
	return max(-1, min(1, float64(vector.Dot(s.stored, other.stored))/(s.length*other.length)))
}

// Compare implements method.Signature.
func (s *signature) Compare(other method.Signature) method.Score {
	o := other.(*signature)
	if bytes.Equal(s.stored, o.stored) {
		return method.Score{Value: 1}
	}
	return method.Score{Value: method.ScoreAt(s.distance(o))}
}

// distance is 0 for the same picture, and about 1 for unrelated ones.
func (s *signature) distance(other *signature) float64 {
	if s.isText != other.isText {
		// Words lie far from all pictures. By CLIP, their cosine with an unrelated one is
		// about 0.18, and about 0.3 with one that they describe.
		const unrelated, spread, nearest = 0.18, 0.11, 0.02
		return nearest + math.Exp((unrelated-s.cosine(other))/spread)
	}
	return (1 - s.cosine(other)) / (1 - s.method.space.Unrelated)
}

// Calibrate returns the space of a sample of vectors of one length. Most pairs of a
// collection are taken to be unrelated, unless there are too few to tell.
func Calibrate(sample [][]float32) Space {
	const fewest, highest = 20, 0.95
	space := Space{Dimensions: len(sample[0])}
	sum := make([]float32, space.Dimensions)
	for _, values := range sample {
		size := method.Length(values)
		for i, value := range values {
			sum[i] += float32(float64(value) / size)
		}
	}
	// |Σv|² is the count plus the cosine of every ordered pair.
	count := float64(len(sample))
	total := method.Length(sum)
	if mean := (total*total - count) / (count * (count - 1)); count >= fewest && mean > 0 {
		space.Unrelated = min(mean, highest)
	}
	return space
}
