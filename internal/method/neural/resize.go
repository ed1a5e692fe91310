package neural

import "math"

// span is a stretch of an axis, in pixels.
type span struct{ from, to float64 }

// filter gives each output along one axis as a weighted sum of consecutive pixels.
type filter struct {
	first   []int
	weights [][]float32
}

// newFilter spreads count outputs over part of an axis, as Pillow does, since that is
// what networks are trained on: when it shrinks, the kernel widens in proportion.
func newFilter(part span, pixels, count int, bilinear bool) filter {
	kernel, radius := cubic, 2.0
	if bilinear {
		kernel, radius = triangle, 1.0
	}
	step := (part.to - part.from) / float64(count)
	stretch := max(1, step)
	f := filter{first: make([]int, count), weights: make([][]float32, count)}
	for output := range count {
		centre := part.from + (float64(output)+0.5)*step
		first := max(0, int(centre-radius*stretch+0.5))
		weights := make([]float32, min(pixels, int(centre+radius*stretch+0.5))-first)
		var total float32
		for i := range weights {
			weights[i] = float32(kernel(math.Abs(float64(first+i)+0.5-centre) / stretch))
			total += weights[i]
		}
		for i := range weights {
			weights[i] /= total
		}
		f.first[output], f.weights[output] = first, weights
	}
	return f
}

func triangle(t float64) float64 { return max(0, 1-t) }

// cubic is Keys's kernel with a = −0.5.
func cubic(t float64) float64 {
	switch {
	case t < 1:
		return (1.5*t-2.5)*t*t + 1
	case t < 2:
		return ((-0.5*t+2.5)*t-4)*t + 2
	default:
		return 0
	}
}

// resize writes a plane of the given width into out, as values from 0 to 255.
func resize(plane []uint8, width int, across, down filter, out []float32) {
	line := make([]float32, width)
	for y, top := range down.first {
		clear(line)
		for i, weight := range down.weights[y] {
			for x, value := range plane[(top+i)*width:][:len(line)] {
				line[x] += weight * float32(value)
			}
		}
		row := out[y*len(across.first):][:len(across.first)]
		for x, left := range across.first {
			weights := across.weights[x]
			var sum float32
			for i, value := range line[left:][:len(weights)] {
				sum += weights[i] * value
			}
			row[x] = max(0, min(255, sum))
		}
	}
}
