// Package blockfeature cuts a picture into blocks and describes each by the 18 probe
// functions of the near-set papers (see docs/methods/near-sets.md).
//
// Every probe is mapped from a fixed range to 0–1, so that a description does
// not depend on the collection. Sums are taken in integers, so that it does not
// depend on the processor either.
package blockfeature

import "github.com/nearset-search/nearset/internal/imaging/picture"

//go:generate go run -C ../../dev/asm ./blockfeature -pkg blockfeature -out ../../method/blockfeature/avo_amd64.s -stubs ../../method/blockfeature/avo_amd64.go

// Side is the length of the longer side of the pictures that Blocks is meant for.
const Side = 384

const (
	blockSide = 20
	blockArea = blockSide * blockSide
)

// The probes, by their place in a block's description.
const (
	MaxProbability = iota
	Contrast
	MeanGrey
	Homogeneity
	MeanU
	MeanV
	DeviationU
	DeviationV
	EdgeShare
	EdgeOrientation
	Zernike11
	Zernike20
	Zernike22
	Zernike31
	Zernike33
	Zernike40
	Zernike42
	Zernike44

	// Count is the number of probes.
	Count
)

// Names holds each probe's name, as users read and type it.
var Names = [Count]string{
	"max_probability", "contrast", "mean_grey", "homogeneity",
	"mean_u", "mean_v", "deviation_u", "deviation_v",
	"edge_share", "edge_orientation",
	"zernike_11", "zernike_20", "zernike_22", "zernike_31", "zernike_33", "zernike_40", "zernike_42", "zernike_44",
}

// Meanings says in everyday words what each probe measures.
var Meanings = [Count]string{
	"evenness", "contrast", "brightness", "smoothness",
	"blueness", "redness", "variety of blue", "variety of red",
	"amount of edges", "direction of edges",
	"shading", "spots", "ridges", "fine shading", "three-way pattern", "rings", "fine ridges", "four-way pattern",
}

// Grid is a picture's blocks, row by row. It has at least one.
type Grid struct {
	Columns, Rows int
	Blocks        [][Count]float32
}

// Blocks cuts pic into as many equal cells as have room for 20×20 pixels, and
// describes the block in the middle of each.
func Blocks(pic *picture.Picture) Grid {
	columns, rows := max(1, pic.Width/blockSide), max(1, pic.Height/blockSide)
	grid := Grid{Columns: columns, Rows: rows, Blocks: make([][Count]float32, columns*rows)}
	grey := pic.Grey()
	var b block
	for i := range grid.Blocks {
		x, y := corner(i%columns, columns, pic.Width), corner(i/columns, rows, pic.Height)
		cut(b.colours[0][:], blockSide, pic.R, pic.Width, x, y)
		cut(b.colours[1][:], blockSide, pic.G, pic.Width, x, y)
		cut(b.colours[2][:], blockSide, pic.B, pic.Width, x, y)
		cut(b.grey[:], blockSide, grey, pic.Width, x, y)
		cut(b.surround[:], surroundSide, grey, pic.Width, x-margin, y-margin)
		values := &grid.Blocks[i]
		b.texture(values)
		b.colour(values)
		b.edges(values)
		b.zernike(values)
	}
	return grid
}

// block holds the pixels that one description is made from.
type block struct {
	colours  [3][blockArea]uint8
	grey     [blockArea]uint8
	surround [surroundSide * surroundSide]uint8 // grey, with a margin
}

// corner is where the block of a cell starts, along one axis.
func corner(cell, cells, length int) int {
	return ((2*cell+1)*length/cells - blockSide) / 2
}

// cut copies the square at (left, top) of a plane, repeating the plane's border
// where the square reaches past it.
func cut(square []uint8, side int, plane []uint8, width, left, top int) {
	height := len(plane) / width
	for y := range side {
		from, to := plane[min(max(top+y, 0), height-1)*width:][:width], square[y*side:][:side]
		if left >= 0 && left+side <= width {
			copy(to, from[left:])
			continue
		}
		for x := range to {
			to[x] = from[min(max(left+x, 0), width-1)]
		}
	}
}

// unit maps low–high to 0–1, and clips what lies outside.
func unit(value, low, high float64) float32 {
	return float32(min(max((value-low)/(high-low), 0), 1))
}
