package dinov2

import "math"

// resizedPositions scales a square grid of position embeddings, each of width numbers, as
// PyTorch's bicubic interpolation does without aligned corners or antialiasing.
func resizedPositions(embeddings []float32, width, from, to int) []float32 {
	resized := make([]float32, to*to*width)
	for y := range to {
		for x := range to {
			sum := resized[(y*to+x)*width:][:width]
			for _, down := range cubicTaps(y, from, to) {
				for _, across := range cubicTaps(x, from, to) {
					weight := float32(down.weight * across.weight)
					for i, value := range embeddings[(down.at*from+across.at)*width:][:width] {
						sum[i] += float32(weight * value)
					}
				}
			}
		}
	}
	return resized
}

type tap struct {
	at     int
	weight float64
}

// cubicTaps is Keys's cubic convolution with a = −0.75, repeating the edge.
func cubicTaps(output, from, to int) (taps [4]tap) {
	const a = -0.75
	centre := (float64(output)+0.5)*float64(from)/float64(to) - 0.5
	for i := range taps {
		at := int(math.Floor(centre)) - 1 + i
		t := math.Abs(centre - float64(at))
		weight := a * (((t-5)*t+8)*t - 4)
		if t <= 1 {
			weight = ((a+2)*t-(a+3))*t*t + 1
		}
		taps[i] = tap{at: max(0, min(from-1, at)), weight: weight}
	}
	return taps
}
