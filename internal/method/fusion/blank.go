package fusion

import (
	"math"
	"math/rand/v2"
)

// A blank picture has the features of a plain backdrop, and would match every picture
// taken against one. So it is given a look of its own, which depends on its colour alone.

// blankness is 1 if the channels change by at most three levels around the pixels of
// every cell, and falls to 0 at eight.
func blankness(s *cellMap) float32 {
	const blank, visible = 10, 16 // as roots of sums
	most := blank
	for _, c := range s.colours {
		most = max(most, c.measure(lumaChange), c.measure(redGreenChange), c.measure(yellowBlueChange))
		if most >= visible {
			return 0
		}
	}
	return float32(visible-most) / (visible - blank)
}

// blankLook returns random Fourier features of the mean colour, of length 1. They are
// alike for colours within about tolerance, and unrelated to any other look.
func blankLook(s *cellMap, size int) []float32 {
	const tolerance = 10
	var sums [yellowBlue + 1]int
	for _, c := range s.colours {
		for channel := range sums {
			sums[channel] += c.measure(channel)
		}
	}
	random := rand.New(rand.NewPCG(0, 2))
	look := make([]float32, size)
	for d := range look {
		phase := 2 * math.Pi * random.Float64()
		for _, sum := range sums {
			phase += random.NormFloat64() * float64(sum) / float64(tolerance*len(s.colours))
		}
		look[d] = float32(math.Cos(phase))
	}
	setLength(look, 1)
	return look
}
