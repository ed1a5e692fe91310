package sketch

import (
	"image"

	"github.com/nearset-search/nearset/internal/imaging/picture"
)

// appendColour appends half the mean excess of channel over the luma in each cell, plus 128.
func appendColour(s, channel []uint8, pic *picture.Picture, r image.Rectangle) []byte {
	const spots = 4 // along each side of a cell
	grey := pic.Grey()
	var sums [colourSize]int
	for y := range colourSide * spots {
		for x := range colourSide * spots {
			i := spot(pic, r, x, y, colourSide*spots)
			sums[y/spots*colourSide+x/spots] += int(channel[i]) - int(grey[i])
		}
	}
	for _, sum := range sums {
		s = append(s, byte(128+sum/(2*spots*spots)))
	}
	return s
}

// colours is how two pictures' colours compare, away from their edges.
type colours struct {
	a, b  float32 // mean saturations
	clash bool    // much of what is coloured in both has another hue
}

func compareColours(a, b thumbnail, place affine) colours {
	const vivid, margin = 5, 0.2
	blue, red := newPlane(colourSide, colourSide), newPlane(colourSide, colourSide)
	squareOf(b.blue, colourSide).warp(blue, place)
	squareOf(b.red, colourSide).warp(red, place)

	var c colours
	var seen, coloured, clashing float32
	for i := range colourSize {
		x, y := placeOf(i%colourSide, colourSide), placeOf(i/colourSide, colourSide)
		if max(abs(x-0.5), abs(y-0.5)) > 0.55-margin || !place.covers(x, y, margin) {
			continue
		}
		p, q := []float32{float32(a.blue[i]) - 128, float32(a.red[i]) - 128}, []float32{blue.pix[i] - 128, red.pix[i] - 128}
		seen, c.a, c.b = seen+1, c.a+length(p), c.b+length(q)
		if min(length(p), length(q)) > vivid {
			coloured++
			if p[0]*q[0]+p[1]*q[1] < 0.3*length(p)*length(q) {
				clashing++
			}
		}
	}
	return colours{c.a / max(seen, 1), c.b / max(seen, 1), clashing >= 3 && clashing > 0.4*coloured}
}
