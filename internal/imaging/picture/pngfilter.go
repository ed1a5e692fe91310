package picture

import (
	"encoding/binary"
	"errors"
)

// unfilter undoes the prediction of a PNG row (ISO/IEC 15948, section 9), in which a
// byte's left neighbour is step bytes back.
func unfilter(filter uint8, row, above []uint8, step int) error {
	const none, sub, up, average, paeth = 0, 1, 2, 3, 4
	above = above[:len(row)]
	switch filter {
	case none:
	case sub:
		for i := step; i < len(row); i++ {
			row[i] += row[i-step]
		}
	case up:
		addBytes(row, above)
	case average:
		for i := range step {
			row[i] += above[i] / 2
		}
		for i := step; i < len(row); i++ {
			row[i] += uint8((uint(row[i-step]) + uint(above[i])) / 2)
		}
	case paeth:
		addBytes(row[:step], above)
		unfilterPaeth(row, above, step)
	default:
		return errors.New("bad filter type")
	}
	return nil
}

// addBytes adds eight at a time. Their top bits are added apart, so that no carry crosses.
func addBytes(row, above []uint8) {
	const tops = 0x8080808080808080
	for ; len(row) >= 8 && len(above) >= 8; row, above = row[8:], above[8:] {
		a, b := binary.LittleEndian.Uint64(row), binary.LittleEndian.Uint64(above)
		binary.LittleEndian.PutUint64(row, (a&^tops+b&^tops)^(a^b)&tops)
	}
	for i := range row {
		row[i] += above[i]
	}
}

// paethPlain undoes the filter from the byte at from on.
func paethPlain(row, above []uint8, step, from int) {
	for i := from; i < len(row); i++ {
		row[i] += paethPredictor(int32(row[i-step]), int32(above[i]), int32(above[i-step]))
	}
}

// paethPredictor is the neighbour nearest to left + above − corner.
func paethPredictor(left, above, corner int32) uint8 {
	offLeft, offAbove := above-corner, left-corner
	offCorner := max(offLeft+offAbove, -offLeft-offAbove)
	offLeft, offAbove = max(offLeft, -offLeft), max(offAbove, -offAbove)
	if offCorner < offAbove {
		above = corner
	}
	if min(offAbove, offCorner) < offLeft {
		left = above
	}
	return uint8(left)
}
