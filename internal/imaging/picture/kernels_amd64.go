package picture

import "golang.org/x/sys/cpu"

// vectored is how many of n elements go to a kernel that takes lanes at a time.
func vectored(n, lanes int) int {
	if !cpu.X86.HasAVX2 {
		return 0
	}
	return n &^ (lanes - 1)
}

func addRow(sums []int32, row []uint8, weight int32) {
	n := vectored(len(sums), 8)
	if n > 0 {
		addRowAVX2(sums[:n], row[:n], weight)
	}
	addRowPlain(sums[n:], row[n:], weight)
}

func drain(line []int16, sums []int32) {
	n := vectored(len(sums), 16)
	if n > 0 {
		drainAVX2(line[:n], sums[:n])
	}
	drainPlain(line[n:], sums[n:])
}

func (f *filter) apply(out []uint8, line []int16) {
	n := vectored(len(out), 4)
	if n > 0 {
		_ = line[int(f.first[n-1])+f.stride-1]
		filterRowAVX2(out[:n], line, f.first, f.weights, f.stride)
	}
	filterRowPlain(out[n:], line, f.first[n:], f.weights[n*f.stride:], f.taps, f.stride)
}

func (m *matrix) toRGB(y, cb, cr []uint8) {
	n := vectored(len(y), 8)
	if n > 0 {
		toRGBAVX2(&[6]int32{m.black, m.y, m.crR, m.cbG, m.crG, m.cbB}, y[:n], cb[:n], cr[:n])
	}
	toRGBPlain(m, y[n:], cb[n:], cr[n:])
}

func unfilterPaeth(row, above []uint8, step int) {
	done := step
	// The kernel reads four bytes of the pixel at its end.
	if end := len(row) - 2*step; cpu.X86.HasAVX2 && (step == 3 || step == 4) && end > step {
		paethAVX2(row, above, step, end)
		done = end
	}
	paethPlain(row, above, step, done)
}

//go:noescape
func paethAVX2(row, above []uint8, step, end int)

//go:noescape
func addRowAVX2(sums []int32, row []uint8, weight int32)

//go:noescape
func drainAVX2(line []int16, sums []int32)

//go:noescape
func filterRowAVX2(out []uint8, line []int16, first []int32, weights []int16, stride int)

//go:noescape
func toRGBAVX2(m *[6]int32, y, cb, cr []uint8)
