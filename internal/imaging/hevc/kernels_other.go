//go:build !amd64

package hevc

func multiply(product, left, right *matrix, rows, inner, columns, shift int) {
	multiplyPlain(product, left, right, rows, inner, columns, shift)
}

func addResidual(target square, residual *matrix) { addResidualPlain(target, residual) }

func narrow(out []uint8, samples []uint16, shift int) { narrowPlain(out, samples, shift) }

func offsetRow(out []uint8, before, samples, after []uint16, amounts *[8]int16, shift int) {
	offsetRowPlain(out, before, samples, after, amounts, shift)
}

func interpolate(target square, line *projection, slope int) { interpolatePlain(target, line, slope) }

func transpose(target, source square) { transposePlain(target, source) }
