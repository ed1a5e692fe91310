package fingerprint

import (
	"math"

	"github.com/nearset-search/nearset/internal/imaging/plane"
)

const outlineSide = 8

// An outline is the lowest cosine terms of a thumbnail, at unit length. Each is
// weighted by its frequency, so that all count about equally in a natural picture.
type outline [outlineSide * outlineSide]float32

var cosines = func() (c [outlineSide][thumbnailSide]float32) {
	for order := range c {
		for i := range thumbnailSide {
			c[order][i] = float32(math.Cos(math.Pi*float64(order)*(float64(i)+0.5)/thumbnailSide) / thumbnailSide)
		}
	}
	return c
}()

func (t thumbnail) outline() (o outline) {
	// A constant first term gives a picture without detail a direction, which its noise would not.
	const blank = 1
	luma := t.plane()
	var row [thumbnailSide]float32
	var energy float32
	for down := range outlineSide {
		plane.Mix(row[:], luma.Pix, cosines[down][:], thumbnailSide)
		for across := range outlineSide {
			var sum float32
			for i, v := range row {
				sum += v * cosines[across][i]
			}
			term := sum * plane.Sqrt(float32(across*across+down*down))
			if across+down == 0 {
				term = blank
			}
			o[down*outlineSide+across] = term
			energy += term * term
		}
	}
	for i := range o {
		o[i] /= plane.Sqrt(energy)
	}
	return o
}

// turned returns the outline of the picture warped by one of plane.Orientations.
func (o outline) turned(orientation int) (t outline) {
	m := plane.Orientations[orientation]
	for i, term := range o {
		across, down := i%outlineSide, i/outlineSide
		if across%2 == 1 {
			term *= float32(m[0] + m[1])
		}
		if down%2 == 1 {
			term *= float32(m[3] + m[4])
		}
		if m[0] == 0 {
			across, down = down, across
		}
		t[down*outlineSide+across] = term
	}
	return t
}

// likeness is the cosine of two outlines.
func (o outline) likeness(other outline) (sum float32) {
	for i, v := range o {
		sum += v * other[i]
	}
	return sum
}
