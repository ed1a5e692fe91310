package vector

import (
	"golang.org/x/sys/cpu"

	"github.com/nearset-search/nearset/internal/base/neon"
)

var instructions = func() instructionSet {
	if cpu.ARM64.HasASIMDDP {
		return neonDot
	}
	return neonBase
}()

func dots(query, rows []byte, out []int32) {
	switch instructions {
	case neonDot:
		neon.DotsSDOT(query, rows, out)
	case neonBase:
		neon.Dots(query, rows, out)
	default:
		dotsPlain(query, rows, out)
	}
}

func tile(p panel, s strip, out []int32, stride int) {
	if instructions == plain {
		tilePlain(p, s, out, stride)
		return
	}
	row := 0
	for ; instructions == neonDot && row+4 <= s.len(); row += 4 {
		four := s.rows[row*s.dims:][:4*s.dims]
		for _, lane := range [...]int{0, lanes / 2} {
			neon.HalfPanelSDOT(p.bytes[4*lane:], four, out[row*stride+lane:], stride)
		}
	}
	for ; row < s.len(); row++ {
		neon.PanelRow(p.bytes, s.rows[row*s.dims:][:s.dims], (*[lanes]int32)(out[row*stride:]))
	}
}

// sift steps quickly over the rows in which nothing passes, as most are.
func sift(dots, laneBars, rowBars []int32, passed []uint16) (count int) {
	if instructions == plain {
		return siftPlain(dots, laneBars, rowBars, passed)
	}
	for row := 0; row < len(rowBars); row++ {
		row += neon.FirstAbove(dots[row*lanes:], (*[lanes]int32)(laneBars), rowBars[row:])
		if row == len(rowBars) {
			break
		}
		for range siftPlain(dots[row*lanes:], laneBars, rowBars[row:row+1], passed[count:]) {
			passed[count] += uint16(row * lanes)
			count++
		}
	}
	return count
}

func countAbove(dots []int32, bars, counts *[lanes]int32) {
	if instructions == plain {
		countAbovePlain(dots, bars, counts)
	} else {
		neon.CountAbove(dots, bars, counts)
	}
}

func matVec(matrix, x, out []float32, stride int) {
	if instructions != plain && len(x) > 0 {
		neon.MatVec(matrix, x, out, stride)
	} else {
		matVecPlain(matrix, x, out, stride)
	}
}
