package picture

import "errors"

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
		for i, v := range above {
			row[i] += v
		}
	case average:
		for i := range step {
			row[i] += above[i] / 2
		}
		for i := step; i < len(row); i++ {
			row[i] += uint8((uint(row[i-step]) + uint(above[i])) / 2)
		}
	case paeth:
		unfilterPaeth(row, above, step)
	default:
		return errors.New("bad filter type")
	}
	return nil
}

func unfilterPaeth(row, above []uint8, step int) {
	for i := range step {
		row[i] += above[i]
	}
	for i := step; i < len(row); i++ {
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
