package granular

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// cells is how many cells across and down record where a granule lies.
const cells = 16

// extension has a bit for each cell that holds a member of a granule.
type extension [cells * cells / 64]uint64

func (e *extension) common(other *extension) int {
	return bits.OnesCount64(e[0]&other[0]) + bits.OnesCount64(e[1]&other[1]) +
		bits.OnesCount64(e[2]&other[2]) + bits.OnesCount64(e[3]&other[3])
}

// granule is what a signature keeps of a tolerance granule.
type granule struct {
	extension  extension
	area       int     // cells in extension
	size       float32 // objects
	ex, en, he float32 // the grey indicators
	colour     colour  // the mean
	layer      uint8
}

// summarise measures a granule. With bySteps, En and He are those of the steps of
// grey from its members to their neighbours, not of the greys themselves.
func (o *objects) summarise(members []uint16, bySteps bool) granule {
	greys := o.histogram(members)
	c := backward(greys[:])
	g := granule{size: float32(len(members)), ex: float32(c.ex), colour: o.meanColour(members)}
	if bySteps {
		var steps [2 * greyLevels]int
		for _, i := range members {
			steps[greyLevels+o[i].steps[0]]++
			steps[greyLevels+o[i].steps[1]]++
		}
		c = backward(steps[:])
	}
	g.en, g.he = float32(c.en), float32(c.he)
	for _, i := range members {
		cell := i/lattice*cells/lattice*cells + i%lattice*cells/lattice
		g.extension[cell/64] |= 1 << (cell % 64)
	}
	return g
}

// A stored signature is a row of granules, layer after layer. Each is its layer,
// red, green and blue in a byte each; its size, Ex, En and He in two bytes each;
// and its extension. Numbers are little-endian.
const (
	storedSize = 4 + 4*2 + cells*cells/8

	// fineness is the stored units to a grey level. En reaches 320.
	fineness = 128
)

func (g *granule) appendTo(stored []byte) []byte {
	stored = append(stored, g.layer, g.colour.r, g.colour.g, g.colour.b)
	for _, number := range []float32{g.size, g.ex * fineness, g.en * fineness, g.he * fineness} {
		stored = binary.LittleEndian.AppendUint16(stored, uint16(math.Round(float64(number))))
	}
	for _, word := range g.extension {
		stored = binary.LittleEndian.AppendUint64(stored, word)
	}
	return stored
}

func (g *granule) read(stored *[storedSize]byte) {
	number := func(i int) float32 { return float32(binary.LittleEndian.Uint16(stored[4+2*i:])) }
	g.layer = stored[0]
	g.colour = colour{stored[1], stored[2], stored[3]}
	g.size = number(0)
	g.ex = number(1) / fineness
	g.en = number(2) / fineness
	g.he = number(3) / fineness
	for i := range g.extension {
		g.extension[i] = binary.LittleEndian.Uint64(stored[12+8*i:])
	}
	g.area = g.extension.common(&g.extension)
}
