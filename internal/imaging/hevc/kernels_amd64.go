package hevc

import "golang.org/x/sys/cpu"

//go:generate go run -C ../../dev/asm ./hevc -out ../../imaging/hevc/avo_amd64.s -stubs ../../imaging/hevc/avo_amd64.go -pkg hevc

var vectorised = cpu.X86.HasAVX2

// multiply may make more columns than it is asked for, and use one more inner term, which is zero.
func multiply(product, left, right *matrix, rows, inner, columns, shift int) {
	switch {
	case !vectorised:
		multiplyPlain(product, left, right, rows, inner, columns, shift)
	case columns <= 8:
		multiply8AVX2(&product[0][0], &left[0][0], &right[0][0], rows/4, (inner+1)/2, shift)
	default:
		for x := 0; x < columns; x += 16 {
			multiply16AVX2(&product[0][x], &left[0][0], &right[0][x], rows/4, (inner+1)/2, shift)
		}
	}
}

// takesVectors reports whether the rows of s are whole vectors.
func (s square) takesVectors() bool { return vectorised && s.size >= 3 }

func addResidual(target square, residual *matrix) {
	if target.takesVectors() {
		addResidualAVX2(&target.pix[0], target.stride, 1<<target.size, &residual[0][0], int(target.brightest()))
	} else {
		addResidualPlain(target, residual)
	}
}

func interpolate(target square, line *projection, slope int) {
	if target.takesVectors() {
		interpolateAVX2(&target.pix[0], target.stride, 1<<target.size, &line[projectionCorner+1], slope)
	} else {
		interpolatePlain(target, line, slope)
	}
}

func transpose(target, source square) {
	if !target.takesVectors() {
		transposePlain(target, source)
		return
	}
	for y := 0; y < 1<<target.size; y += 8 {
		for x := 0; x < 1<<target.size; x += 8 {
			transposeAVX2(&target.pix[y*target.stride+x], target.stride, &source.pix[x*source.stride+y], source.stride)
		}
	}
}

// wholeVectors is how many of n samples go to a kernel.
func wholeVectors(n int) int {
	if !vectorised {
		return 0
	}
	return n &^ 15
}

func narrow(out []uint8, samples []uint16, shift int) {
	n := wholeVectors(len(out))
	if n > 0 {
		narrowAVX2(out[:n], samples[:n], shift)
	}
	narrowPlain(out[n:], samples[n:], shift)
}

func offsetRow(out []uint8, before, samples, after []uint16, amounts *[8]int16, shift int) {
	n := wholeVectors(len(out))
	if n > 0 {
		offsetRowAVX2(out[:n], before[:n], samples[:n], after[:n], amounts, shift)
	}
	if n < len(out) {
		offsetRowPlain(out[n:], before[n:], samples[n:], after[n:], amounts, shift)
	}
}
