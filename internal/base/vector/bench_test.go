package vector

import (
	"math"
	"math/rand/v2"
	"testing"
)

// embeddings draws rows of about the given length whose axes fade, as principal axes do.
func embeddings(count, dims int, length float64) []byte {
	random := rand.New(rand.NewPCG(5, 5))
	spreads, energy := make([]float64, dims), 0.0
	for i := range spreads {
		spreads[i] = math.Pow(float64(i+1), -0.35)
		energy += spreads[i] * spreads[i]
	}
	scale := length / math.Sqrt(energy)
	rows := make([]byte, count*dims)
	for i := range rows {
		rows[i] = byte(int8(max(-127, min(127, random.NormFloat64()*spreads[i%dims]*scale))))
	}
	return rows
}

func BenchmarkBestOfAMillion(b *testing.B) {
	rows := embeddings(1_000_000, 256, 127)
	eachInstructionSet(b, func(b *testing.B) {
		b.SetBytes(int64(len(rows)))
		for b.Loop() {
			best := NewBest(rows[:256], 200)
			best.Scan(rows, 0)
			best.Hits()
		}
	})
}

func BenchmarkNearestWithin(b *testing.B) {
	rows := embeddings(201, 128, 127)
	eachInstructionSet(b, func(b *testing.B) {
		for b.Loop() {
			NearestWithin(rows, 128, 19)
		}
	})
}

func BenchmarkCross(b *testing.B) {
	rows, out := embeddings(256, 256, 127), make([]int32, 256*256)
	eachInstructionSet(b, func(b *testing.B) {
		for b.Loop() {
			Cross(rows, rows, 256, out)
		}
	})
}

func BenchmarkMatVec(b *testing.B) {
	matrix, x, out := make([]float32, 256*2048), make([]float32, 2048), make([]float32, 256)
	eachInstructionSet(b, func(b *testing.B) {
		for b.Loop() {
			MatVec(matrix, x, out)
		}
	})
}
