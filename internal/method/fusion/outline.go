package fusion

import (
	"math"

	"github.com/nearset-search/nearset/internal/base/vector"
)

// A signature ends with an outline: the lowest spatial frequencies of the picture's
// luma. Texture changes when a picture is made small, but its outline does not, so
// this is what tells a copy from a look-alike.
const (
	outlineSize = 32
	frequencies = 6 // each way; the mean and the three highest pairs are left out
)

// outlineOf returns a vector of length 1, or shorter for a picture that is nearly flat.
func outlineOf(s *cellMap) []float32 {
	across, down := cosineWaves(s.width), cosineWaves(s.height)
	lumas, byRow := make([]float32, s.columns), make([]float32, frequencies*s.rows)
	var amplitudes [frequencies]float32
	for y := range s.rows {
		for x, c := range s.row(s.colours, y) {
			lumas[x] = float32(c.measure(luma))
		}
		vector.MatVec(across, lumas, amplitudes[:])
		for u, amplitude := range amplitudes {
			byRow[u*s.rows+y] = amplitude
		}
	}
	outline := make([]float32, 0, outlineSize)
	for u := range frequencies {
		vector.MatVec(down, byRow[u*s.rows:][:s.rows], amplitudes[:])
		for v, amplitude := range amplitudes {
			// Amplitudes in photographs fall as the frequency rises.
			if frequency := u + v; frequency > 0 && frequency < 2*frequencies-3 {
				outline = append(outline, amplitude*float32(frequency))
			}
		}
	}
	const faint = 1
	scale(outline, 1/max(length(outline), faint))
	return outline
}

// cosineWaves returns the first rows of a DCT-II along a side, integrated over each
// cell, since the last one may be cut short.
func cosineWaves(pixels int) []float32 {
	cells := cellsAlong(pixels)
	waves := make([]float32, 0, frequencies*cells)
	for frequency := range frequencies {
		before := 0.0
		for i := range cells {
			integral := float64(min((i+1)*cellSide, pixels)) / float64(pixels)
			if turn := math.Pi * float64(frequency); turn > 0 {
				integral = math.Sin(turn*integral) / turn
			}
			waves = append(waves, float32(integral-before))
			before = integral
		}
	}
	return waves
}

// outlineCosine compares the outlines of two signatures. It is near 0 if either is flat.
func outlineCosine(a, b []byte) float64 {
	a, b = a[len(a)-outlineSize:], b[len(b)-outlineSize:]
	const flat = 400
	return float64(vector.Dot(a, b)) / math.Sqrt(float64(max(flat, vector.Dot(a, a)))*float64(max(flat, vector.Dot(b, b))))
}
