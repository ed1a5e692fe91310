package fusion

import (
	"encoding/binary"

	"github.com/nearset-search/nearset/internal/method"
)

// Windows are squares of cells, one at every place where it fits.
const (
	textureSide = 3
	textureSize = 96 // nine cells, two bytes for the place, and padding
	patchSide   = 2
	patchSize   = 32
)

// windows is a row of them, each a vector of signed bytes. A window and its mirror
// image become the same vector, so that it does not matter which way things face.
type windows struct {
	vectors []byte
	gains   []float32 // what each vector is to be multiplied by
}

// windowKind is one way to cut a cellMap into windows.
type windowKind struct {
	name       string
	side, size int
	cut        func(s *cellMap, top int, into windows)

	axes  int // how many principal axes describe a window
	words int
}

const (
	colourPart = iota
	texturePart
)

var kinds = [...]*windowKind{
	colourPart:  {name: "colour", side: patchSide, size: patchSize, cut: cutPatches, axes: 16, words: partSize / 16},
	texturePart: {name: "texture", side: textureSide, size: textureSize, cut: cutTextures, axes: 32, words: partSize / 32},
}

// span returns how many windows fit across and down.
func (k *windowKind) span(s *cellMap) (columns, rows int) {
	return s.columns - k.side + 1, s.rows - k.side + 1
}

// cutTextures makes RootSIFT descriptors of 3×3 cells, each with its height in the
// picture and its distance from the middle.
func cutTextures(s *cellMap, top int, into windows) {
	// faint is the energy below which a window counts as plain, and is not scaled up.
	const faint, placeWeight = 1400, 0.5
	rows := [textureSide][]cell{s.row(s.edges, top), s.row(s.edges, top+1), s.row(s.edges, top+2)}
	height := placeWeight * offCentre(top, s.rows-textureSide+1)
	var energies, leans [textureSide]int
	for x := range rows[0] {
		energies, leans = [textureSide]int{energies[1], energies[2]}, [textureSide]int{leans[1], leans[2]}
		for _, row := range rows {
			c := row[x]
			e := c.measure(east)
			se := c.measure(southEast)
			ne := c.measure(northEast)
			w := c.measure(west)
			sw := c.measure(southWest)
			nw := c.measure(northWest)
			energies[2] += e*e + se*se + ne*ne + w*w + sw*sw + nw*nw + c.measure(south)*c.measure(south) + c.measure(north)*c.measure(north)
			leans[2] += 3*(e-w) + 2*(se+ne-sw-nw)
		}
		left := x - (textureSide - 1)
		if left < 0 {
			continue
		}
		vector := (*[textureSize]byte)(into.vectors[left*textureSize:])
		mirror := maskIfNegative(leans[0] + leans[1] + leans[2])
		for y, row := range rows {
			a, b, c := row[left], row[left+1], row[left+2]
			put(vector[24*y:], choose(mirror, c.mirroredEdges(), a))
			put(vector[24*y+8:], choose(mirror, b.mirroredEdges(), b))
			put(vector[24*y+16:], choose(mirror, a.mirroredEdges(), c))
		}
		clear(vector[72:])
		norm := sqrt(float32(faint + energies[0] + energies[1] + energies[2]))
		aside := placeWeight * offCentre(left, len(into.gains))
		vector[72], vector[73] = method.SignedByte(height*norm), method.SignedByte(max(aside, -aside)*norm)
		into.gains[left] = 1 / norm
	}
}

// cutPatches takes 2×2 colour cells, the brighter side first.
func cutPatches(s *cellMap, top int, into windows) {
	upper, lower := s.row(s.colours, top), s.row(s.colours, top+1)
	for left := range into.gains {
		a, b, c, d := upper[left], upper[left+1], lower[left], lower[left+1]
		mirror := maskIfNegative(a.measure(luma) - b.measure(luma) + c.measure(luma) - d.measure(luma))
		vector := (*[patchSize]byte)(into.vectors[left*patchSize:])
		put(vector[0:], choose(mirror, b, a))
		put(vector[8:], choose(mirror, a, b))
		put(vector[16:], choose(mirror, d, c))
		put(vector[24:], choose(mirror, c, d))
		into.gains[left] = 1
	}
}

// Which way a window faces cannot be predicted, so choosing does not branch.
func maskIfNegative(n int) cell           { return cell(n >> 63) }
func choose(mask, ifSet, ifNot cell) cell { return ifNot ^ (ifSet^ifNot)&mask }

func put(to []byte, c cell) { binary.LittleEndian.PutUint64(to, uint64(c)) }

// offCentre places the middle of the i-th of n steps between −½ and ½.
func offCentre(i, n int) float32 { return float32(2*i+1-n) / float32(2*n) }

// attention weighs n steps across a picture from 255 in the middle, where its
// subject tends to be, to a quarter of that at the ends.
func attention(n int) []int32 {
	weights := make([]int32, n)
	for i := range weights {
		off := 2*i + 1 - n
		weights[i] = int32(255 * square(2*n*n-off*off) / square(2*n*n))
	}
	return weights
}

func square(n int) int { return n * n }
