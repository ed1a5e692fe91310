package method

import "math"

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
