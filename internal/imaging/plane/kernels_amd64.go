package plane

import "golang.org/x/sys/cpu"

const lanes = 8

func mix(out, in, weights []float32, stride int) {
	if !cpu.X86.HasAVX2 || len(out) < lanes || len(weights) == 0 {
		mixPlain(out, in, weights, stride)
		return
	}
	mixAVX2(out, in[:(len(weights)-1)*stride+len(out)], weights, stride)
}

func widen(out []float32, in []uint8) {
	whole := 0
	if cpu.X86.HasAVX2 && len(out) >= lanes {
		whole = len(out) / lanes * lanes
		widenAVX2(out[:whole], in)
	}
	widenPlain(out[whole:], in[whole:])
}

func transpose(out, in []float32, width, height int) {
	if !cpu.X86.HasAVX2 || min(width, height) < lanes {
		transposePlain(out, in, width, height)
		return
	}
	out, in = out[:width*height], in[:width*height]
	for top := 0; top < height; top += lanes {
		for left := 0; left < width; left += lanes {
			// The last square of a row or column overlaps the one before it.
			x, y := min(left, width-lanes), min(top, height-lanes)
			transposeSquareAVX2(&out[x*height+y], &in[y*width+x], height, width)
		}
	}
}

func subtract(out, a, b []float32) {
	whole := 0
	if cpu.X86.HasAVX2 && len(out) >= lanes {
		whole = len(out) / lanes * lanes
		subtractAVX2(out[:whole], a[:whole], b[:whole])
	}
	subtractPlain(out[whole:], a[whole:], b[whole:])
}

func summarise(pix []float32, width, height, stride int) Summary {
	if !cpu.X86.HasAVX2 || width != lanes || height == 0 {
		return summarisePlain(pix, width, height, stride)
	}
	var out [4]float32
	summariseAVX2(&out, pix[:(height-1)*stride+lanes], height, stride)
	return Summary{out[0], out[1], out[2], out[3]}
}

func markExtrema(marks []uint8, pix []float32, first int, offsets []int, floor float32) {
	const atOnce = 4
	if !cpu.X86.HasAVX2 || len(marks) < atOnce {
		markExtremaPlain(marks, pix, first, offsets, floor)
		return
	}
	markExtremaAVX2(marks[:len(marks)/atOnce*atOnce], &pix[first], offsets, floor, -floor)
	last := len(marks) - atOnce // these may overlap the others
	markExtremaAVX2(marks[last:], &pix[first+lanes*last], offsets, floor, -floor)
}
