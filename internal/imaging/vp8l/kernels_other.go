//go:build !amd64

package vp8l

func toRGBA(pixels []pixel) { toRGBAPlain(pixels) }

func addGreen(pixels []pixel) { addGreenPlain(pixels) }

func uncross(row, factors []pixel, tileBits uint) { uncrossPlain(row, factors, tileBits, 0) }

func predictRow(row, above, modes []pixel, tileBits uint) {
	predictRowPlain(row, above, modes, tileBits)
}
