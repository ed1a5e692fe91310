package sketch

import "math"

// A plane is a grid of samples, row by row.
type plane struct {
	width, height int
	pix           []float32
}

func newPlane(width, height int) plane {
	return plane{width, height, make([]float32, width*height)}
}

func squareOf(pix []uint8, side int) plane {
	p := newPlane(side, side)
	widen(p.pix, pix)
	return p
}

func widen(out []float32, in []uint8) {
	for i, v := range in[:len(out)] {
		out[i] = float32(v)
	}
}

func (p plane) row(y int) []float32 { return p.pix[y*p.width:][:p.width] }

func (p plane) transposed() plane {
	t := newPlane(p.height, p.width)
	for x := range p.width {
		column, from := t.row(x), x
		for y := range column {
			column[y] = p.pix[from]
			from += p.width
		}
	}
	return t
}

// A filter makes each output along an axis from a run of samples.
type filter []taps

type taps struct {
	first   int
	weights []float32
}

// tent spreads n outputs evenly over count samples. Each is a mean under a
// triangle that reaches softness outputs, and at least one sample, to either side.
func tent(count, n int, softness float64) filter {
	step := float64(count) / float64(n)
	reach := max(float64(step*softness), 1)
	weights := make([]float32, 0, n*int(2*reach+1))
	f := make(filter, n)
	for i := range f {
		centre := float64((float64(i)+0.5)*step) - 0.5
		first, last := max(0, int(math.Ceil(centre-reach))), min(count-1, int(centre+reach))
		var sum float32
		for k := first; k <= last; k++ {
			w := float32(reach - math.Abs(float64(k)-centre))
			weights, sum = append(weights, w), sum+w
		}
		f[i] = taps{first, weights[len(weights)-(last-first+1):]}
		for k := range f[i].weights {
			f[i].weights[k] /= sum
		}
	}
	return f
}

// down filters every column.
func (p plane) down(f filter) plane {
	out := newPlane(p.width, len(f))
	for y, t := range f {
		mix(out.row(y), p.pix[t.first*p.width:], t.weights, p.width)
	}
	return out
}

// filtered filters the columns and then the rows.
func (p plane) filtered(across, down filter) plane {
	return p.down(down).transposed().down(across).transposed()
}

// scaled resamples p to a square.
func (p plane) scaled(side int, softness float64) plane {
	return p.filtered(tent(p.width, side, softness), tent(p.height, side, softness))
}

// smoothed filters the rows with one symmetric kernel and the columns with
// another, repeating the samples at the ends.
func (p plane) smoothed(across, down []float32) plane {
	left, top := len(across)/2, len(down)/2
	padded, line := newPlane(p.width, p.height+2*top), make([]float32, p.width+2*left)
	for y := range padded.height {
		row := p.row(min(max(y-top, 0), p.height-1))
		copy(line[left:], row)
		for k := range left {
			line[k], line[len(line)-1-k] = row[0], row[p.width-1]
		}
		mix(padded.row(y), line, across, 1)
	}
	out := newPlane(p.width, p.height)
	mix(out.pix, padded.pix, down, p.width)
	return out
}

// gaussian returns a bell of the given variance: a power of [v/2, 1−v, v/2] with v ≤ ½.
func gaussian(variance float64) []float32 {
	kernel, factors := []float32{1}, math.Ceil(2*variance)
	for range int(factors) {
		v := float32(variance / factors)
		padded := make([]float32, len(kernel)+4)
		copy(padded[2:], kernel)
		kernel = make([]float32, len(kernel)+2)
		mix(kernel, padded, []float32{v / 2, 1 - v, v / 2}, 1)
	}
	return kernel
}

func abs(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }

func sqrt(v float32) float32 { return float32(math.Sqrt(float64(v))) }
