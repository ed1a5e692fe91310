package granular

import (
	"iter"
	"math/bits"

	"github.com/nearset-search/nearset/internal/imaging/picture"
)

// lattice is how many pixels across and down are taken as objects. It is the
// same for every picture, so that the granules of any two can be laid over each other.
const lattice = 32

// object is a pixel (Definitions 3.1 and 3.9).
type object struct {
	colour colour
	grey   uint8

	// steps are the changes of grey to the next pixels to the right and below.
	steps [2]int16
}

// objects is a picture's object set, row by row.
type objects [lattice * lattice]object

// objectsOf samples pic. Without inColour, an object's colour is its grey.
func objectsOf(pic *picture.Picture, inColour bool) *objects {
	var all objects
	grey := pic.Grey()
	for i := range all {
		x := (2*(i%lattice) + 1) * pic.Width / (2 * lattice)
		y := (2*(i/lattice) + 1) * pic.Height / (2 * lattice)
		at := y*pic.Width + x
		here := grey[at]
		right := grey[y*pic.Width+min(x+1, pic.Width-1)]
		below := grey[min(y+1, pic.Height-1)*pic.Width+x]
		all[i] = object{
			colour: colour{here, here, here},
			grey:   here,
			steps:  [2]int16{int16(right) - int16(here), int16(below) - int16(here)},
		}
		if inColour {
			all[i].colour = colour{pic.R[at], pic.G[at], pic.B[at]}
		}
	}
	return &all
}

type colour struct{ r, g, b uint8 }

// squaredDistance is the square of eqs. 11 and 15.
func (c colour) squaredDistance(other colour) int {
	r, g, b := int(c.r)-int(other.r), int(c.g)-int(other.g), int(c.b)-int(other.b)
	return r*r + g*g + b*b
}

// meanColour is the rounded mean of at least one object's colour.
func (o *objects) meanColour(members []uint16) colour {
	var r, g, b int
	for _, i := range members {
		c := o[i].colour
		r, g, b = r+int(c.r), g+int(c.g), b+int(c.b)
	}
	n := len(members)
	return colour{uint8((r + n/2) / n), uint8((g + n/2) / n), uint8((b + n/2) / n)}
}

func (o *objects) histogram(members []uint16) (counts [greyLevels]int) {
	for _, i := range members {
		counts[o[i].grey]++
	}
	return counts
}

// objectSet has a bit for each object.
type objectSet [lattice * lattice / 64]uint64

func (s *objectSet) members() []uint16 {
	size := 0
	for _, word := range s {
		size += bits.OnesCount64(word)
	}
	members := make([]uint16, 0, size)
	for i := range ones(s[:]) {
		members = append(members, uint16(i))
	}
	return members
}

// ones yields the places of the bits that are set.
func ones(words []uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at, word := range words {
			for ; word != 0; word &= word - 1 {
				if !yield(64*at + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}
