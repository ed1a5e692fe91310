package plane

import "math"

// A Blur is the weights of a symmetric filter.
type Blur []float32

// Gaussian returns the blur with the given standard deviation, in samples.
func Gaussian(sigma float64) Blur {
	reach := int(math.Ceil(2.7 * sigma))
	weights := make(Blur, 2*reach+1)
	var sum float32
	for i := range weights {
		offset := float64(i-reach) / sigma
		weights[i] = float32(math.Exp(-offset * offset / 2))
		sum += weights[i]
	}
	for i := range weights {
		weights[i] /= sum
	}
	return weights
}

// Smoothed filters the rows and the columns, repeating the samples at the edges.
func (p Plane) Smoothed(blur Blur) Plane {
	out := New(p.Size())
	p.SmoothInto(out, blur)
	return out
}

// SmoothInto is Smoothed into another plane of the same size.
func (p Plane) SmoothInto(out Plane, blur Blur) {
	reach := len(blur) / 2
	line := make([]float32, p.Width+2*reach)
	middle := line[reach:][:p.Width]
	weights := make([]float32, len(blur))
	for y := range p.Height {
		first, last := max(y-reach, 0), min(y+reach, p.Height-1)
		down := []float32(blur)
		if last-first < 2*reach {
			// The weights of the rows outside go to the edge rows.
			down = weights[:last-first+1]
			clear(down)
			for k, weight := range blur {
				down[min(max(y-reach+k, first), last)-first] += weight
			}
		}
		Mix(middle, p.Pix[first*p.Width:], down, p.Width)
		for k := range reach {
			line[k], line[len(line)-1-k] = middle[0], middle[p.Width-1]
		}
		Mix(out.Row(y), line, blur, 1)
	}
}

// Relief returns p's departure from its local mean, in units of the local contrast.
// It is much the same for a recoloured copy, and no caption outweighs the rest.
func (p Plane) Relief(local Blur) Plane {
	const noise = 2 // grey levels
	relief := p.Minus(p.Smoothed(local))
	contrast := New(p.Size())
	for i, v := range relief.Pix {
		contrast.Pix[i] = Abs(v)
	}
	for i, c := range contrast.Smoothed(local).Pix {
		relief.Pix[i] /= c + noise
	}
	return relief
}
