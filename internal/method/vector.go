package method

import (
	"math"

	"github.com/nearset-search/nearset/internal/base/problem"
)

// Encoder is an Embedding that can be searched with a vector.
type Encoder interface {
	// Encode returns the signature of a vector, such as VectorOf gives.
	Encode(values []float32) ([]byte, error)
}

// Decoder is an Embedding whose stored bytes are not the vector's own elements.
type Decoder interface {
	Embedding

	// Vector returns the vector that a signature stands for, of length 1.
	Vector(stored []byte) []float32
}

// VectorOf returns a stored signature as a float vector of length 1.
func VectorOf(m Embedding, stored []byte) []float32 {
	if decoder, ok := m.(Decoder); ok {
		return decoder.Vector(stored)
	}
	return UnitLength(SignedValues(stored))
}

// ScoreAt scores two different signatures by a distance that is 0 for the same picture and
// about 1 for unrelated ones. It gives 0.99 at 0.01, 0.5 at 0.5, and 0.1 at 1.
func ScoreAt(distance float64) float32 {
	squared := distance * distance
	return float32(0.9999 / (1 + distance + float64(8*squared*squared)))
}

// Scaled returns a copy of a user's or a network's vector at a length. It refuses one that
// has no direction, or not that many dimensions.
func Scaled(values []float32, dimensions int, length float64) ([]float32, error) {
	if len(values) != dimensions {
		return nil, problem.Invalid("the vector has %d numbers, and the method's have %d", len(values), dimensions)
	}
	given := Length(values)
	if math.IsNaN(given) || math.IsInf(given, 0) {
		return nil, problem.Invalid("the vector holds NaN or an infinity")
	}
	if given == 0 {
		return nil, problem.Invalid("the vector is all zeros, so it has no direction")
	}
	scaled := make([]float32, dimensions)
	for i, value := range values {
		scaled[i] = float32(float64(value) * length / given)
	}
	return scaled, nil
}

// SignedBytes rounds each value to a byte from −127 to 127.
func SignedBytes(values []float32) []byte {
	stored := make([]byte, len(values))
	for i, value := range values {
		stored[i] = SignedByte(value)
	}
	return stored
}

// SignedByte rounds half to even, and stops at ±127. The value's size must be under 2²².
func SignedByte(value float32) byte {
	const shift = 3 << 22 // floats of this size are whole numbers
	return byte(max(-127, min(127, int32(math.Float32bits(value+shift)-math.Float32bits(shift)))))
}

// SignedValues reads each byte as a number from −128 to 127.
func SignedValues(stored []byte) []float32 {
	values := make([]float32, len(stored))
	for i, value := range stored {
		values[i] = float32(int8(value))
	}
	return values
}

// Length is the Euclidean length of a vector.
func Length(values []float32) float64 {
	energy := 0.0
	for _, value := range values {
		energy += float64(value) * float64(value)
	}
	return math.Sqrt(energy)
}

// UnitLength scales values to length 1, unless they are all zero, and returns them.
func UnitLength(values []float32) []float32 {
	if length := Length(values); length > 0 {
		for i, value := range values {
			values[i] = float32(float64(value) / length)
		}
	}
	return values
}
