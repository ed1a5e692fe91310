package picture

import "math"

// A matrix turns Y, Cb and Cr into R, G and B, with 16 fractional bits.
type matrix struct{ black, y, crR, cbG, crG, cbB int32 }

var (
	jfif     = newMatrix(0.299, 0.114, true)
	video601 = newMatrix(0.299, 0.114, false)
)

// newMatrix inverts Y = kr·R + (1−kr−kb)·G + kb·B (ITU-T H.273). Unless the range
// is full, luma runs from 16 to 235 and chroma from 16 to 240.
func newMatrix(kr, kb float64, fullRange bool) matrix {
	black := int32(16)
	luma := 255.0 / 219
	chroma := 255.0 / 224
	if fullRange {
		black, luma, chroma = 0, 1, 1
	}
	fixed := func(v float64) int32 { return int32(math.Round(v * (1 << 16))) }
	crR, cbB, kg := 2*(1-kr)*chroma, 2*(1-kb)*chroma, 1-kr-kb
	return matrix{black, fixed(luma), fixed(crR), fixed(-cbB * kb / kg), fixed(-crR * kr / kg), fixed(cbB)}
}

// isCommonMatrix reports whether planes under a number from H.273 can be converted here.
func isCommonMatrix(code int) bool { return code <= 2 || code == 5 || code == 6 || code == 9 }

// codedMatrix is the matrix with a number from H.273.
func codedMatrix(code int, fullRange bool) matrix {
	switch code {
	case 1: // BT.709
		return newMatrix(0.2126, 0.0722, fullRange)
	case 9, 10: // BT.2020
		return newMatrix(0.2627, 0.0593, fullRange)
	}
	return newMatrix(0.299, 0.114, fullRange)
}

// times multiplies two levels, 255 being one.
func times(a, b uint8) uint8 { return uint8((uint32(a)*uint32(b) + 127) / 255) }
