//go:build !amd64

package picture

func addRow(sums []int32, row []uint8, weight int32) { addRowPlain(sums, row, weight) }

func drain(line []int16, sums []int32) { drainPlain(line, sums) }

func (f *filter) apply(out []uint8, line []int16) {
	filterRowPlain(out, line, f.first, f.weights, f.taps, f.stride)
}

func (m *matrix) toRGB(y, cb, cr []uint8) { toRGBPlain(m, y, cb, cr) }

func unfilterPaeth(row, above []uint8, step int) { paethPlain(row, above, step, step) }
