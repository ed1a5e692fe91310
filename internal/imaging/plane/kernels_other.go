//go:build !amd64

package plane

func mix(out, in, weights []float32, stride int)     { mixPlain(out, in, weights, stride) }
func widen(out []float32, in []uint8)                { widenPlain(out, in) }
func transpose(out, in []float32, width, height int) { transposePlain(out, in, width, height) }
func subtract(out, a, b []float32)                   { subtractPlain(out, a, b) }

func summarise(pix []float32, width, height, stride int) Summary {
	return summarisePlain(pix, width, height, stride)
}

func markExtrema(marks []uint8, pix []float32, first int, offsets []int, floor float32) {
	markExtremaPlain(marks, pix, first, offsets, floor)
}
