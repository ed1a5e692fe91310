package vp8l

import "golang.org/x/sys/cpu"

//go:generate go run -C ../../dev/asm ./vp8l -out ../../imaging/vp8l/avo_amd64.s -stubs ../../imaging/vp8l/avo_amd64.go -pkg vp8l

var vectorised = cpu.X86.HasAVX2

// wholeVectors is how many of the pixels go to a kernel. They take four at a time, as many as the smallest tile is wide.
func wholeVectors(pixels []pixel) int {
	if !vectorised {
		return 0
	}
	return len(pixels) &^ 3
}

func toRGBA(pixels []pixel) {
	n := wholeVectors(pixels)
	if n > 0 {
		toRGBAAVX2(pixels[:n])
	}
	toRGBAPlain(pixels[n:])
}

func addGreen(pixels []pixel) {
	n := wholeVectors(pixels)
	if n > 0 {
		addGreenAVX2(pixels[:n])
	}
	addGreenPlain(pixels[n:])
}

func uncross(row, factors []pixel, tileBits uint) {
	n := wholeVectors(row)
	if n > 0 {
		uncrossAVX2(row[:n], factors, tileBits)
	}
	uncrossPlain(row, factors, tileBits, n)
}

func predictRow(row, above, modes []pixel, tileBits uint) {
	if vectorised && len(row) > 1 {
		predictRowAVX2(row, above, modes, tileBits)
	} else {
		predictRowPlain(row, above, modes, tileBits)
	}
}
