package plane

import "slices"

//go:generate go run -C ../../dev/asm ./plane -pkg plane -out ../../imaging/plane/avo_amd64.s -stubs ../../imaging/plane/avo_amd64.go

// Mix sets out[i] = Σ weights[k]·in[i+k·stride]. It is a filter along a row or down a
// column, or one row of a matrix product. out must not overlap in.
func Mix(out, in, weights []float32, stride int) { mix(out, in, weights, stride) }

// Widen sets out to the first bytes of in.
func Widen(out []float32, in []uint8) { widen(out, in[:len(out)]) }

func mixPlain(out, in, weights []float32, stride int) {
	clear(out)
	for k, weight := range weights {
		for i, v := range in[k*stride:][:len(out)] {
			out[i] += float32(weight * v) // the conversion forbids a fused multiply-add
		}
	}
}

func widenPlain(out []float32, in []uint8) {
	for i, v := range in {
		out[i] = float32(v)
	}
}

func transposePlain(out, in []float32, width, height int) {
	for x := range width {
		column := out[x*height:][:height]
		for y := range column {
			column[y] = in[y*width+x]
		}
	}
}

func subtractPlain(out, a, b []float32) {
	for i := range out {
		out[i] = a[i] - b[i]
	}
}

// summarisePlain leaves the means as sums.
func summarisePlain(pix []float32, width, height, stride int) Summary {
	s := Summary{Low: pix[0], High: pix[0]}
	for y := range height {
		for _, v := range pix[y*stride:][:width] {
			if v < s.Low {
				s.Low = v
			}
			if v > s.High {
				s.High = v
			}
			s.Mean += v
			s.MeanSquare += v * v
		}
	}
	return s
}

// MarkExtrema sets a bit of marks, the lowest first, for each sample from pix[first] on that
// is beyond ±floor, and at least as far out as the samples at all the offsets from it.
func MarkExtrema(marks []uint8, pix []float32, first int, offsets []int, floor float32) {
	_ = pix[first+slices.Min(offsets) : first+slices.Max(offsets)+8*len(marks)]
	markExtrema(marks, pix, first, offsets, floor)
}

func markExtremaPlain(marks []uint8, pix []float32, first int, offsets []int, floor float32) {
	clear(marks)
	for i := range 8 * len(marks) {
		v := pix[first+i]
		exceeds := func(offset int) bool {
			near := pix[first+i+offset]
			return (v > 0 && near > v) || (v < 0 && near < v)
		}
		if Abs(v) >= floor && !slices.ContainsFunc(offsets, exceeds) {
			marks[i/8] |= 1 << (i % 8)
		}
	}
}
