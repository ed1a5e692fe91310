package hevc

import (
	"image"

	"github.com/nearset-search/nearset/internal/base/sliceutil"
)

// A frame is a picture that is being decoded.
type frame struct {
	sps    *sequence
	pps    *settings
	planes [3]plane
	shown  [3][]uint8

	grid  image.Point // in trees
	trees []tree      // row by row
	order []int       // their addresses, in decoding order
	next  int         // in order

	cells      []cell // row by row
	cellStride int

	slice                 *slice
	cabac                 cabac
	contexts, rowContexts contexts
	corrupt               bool

	// The tree being read, and which of the nine around it it may predict from.
	tree   *tree
	at     image.Point
	usable [3][3]bool

	// The latest luma mode in each row and column of 4×4 blocks of that tree.
	modesLeft, modesAbove [16]uint8

	qp, predictedQP int
	hasQPDelta      bool
	unit            codingUnit
	block           block
	border          border
	turned          [32 * 32]uint16 // a prediction with its rows and columns exchanged
}

type plane struct {
	pix   []uint16
	size  image.Point // and the stride
	shift image.Point // the logarithm of the pixels to a sample
	depth int
}

// A tree is a coding tree block: a square of 16 to 64 pixels.
type tree struct {
	tile    image.Rectangle // in trees
	slice   *slice          // nil until it is read
	offsets [3]sampleOffsets
	// unfiltered says that some of its cells are.
	unfiltered bool
}

// A cell is what is remembered of 8×8 pixels.
type cell struct {
	qp         int8
	size       uint8 // the logarithm of its coding unit's
	unfiltered bool  // lossless, so the filters leave it alone
	edges      [2]bool
}

// Indices of a cell's edges, which say whether deblocking applies there.
const (
	leftEdge = iota
	topEdge
)

func (f *frame) reset(sps *sequence, pps *settings) error {
	f.sps, f.pps = sps, pps
	f.next = 0
	f.corrupt = false
	f.block = block{}
	for c := range sps.components() {
		shift := sps.subsampling(c)
		size := image.Pt(sps.size.X>>shift.X, sps.size.Y>>shift.Y)
		f.planes[c] = plane{pix: sliceutil.Resized(f.planes[c].pix, size.X*size.Y), size: size, shift: shift, depth: sps.depth[c]}
	}
	f.cellStride = sps.size.X / 8
	f.cells = sliceutil.Resized(f.cells, f.cellStride*sps.size.Y/8)
	clear(f.cells)

	side := 1 << sps.tree
	f.grid = sps.size.Add(image.Pt(side-1, side-1)).Div(side)
	f.trees = sliceutil.Resized(f.trees, f.grid.X*f.grid.Y)
	f.order = f.order[:0]
	columns, rows := pps.columns.edges(f.grid.X), pps.rows.edges(f.grid.Y)
	if columns == nil || rows == nil {
		return errHeader
	}
	for row := range pps.rows.count {
		for column := range pps.columns.count {
			f.addTile(image.Rect(columns[column], rows[row], columns[column+1], rows[row+1]))
		}
	}
	return nil
}

func (f *frame) addTile(tile image.Rectangle) {
	for y := tile.Min.Y; y < tile.Max.Y; y++ {
		for x := tile.Min.X; x < tile.Max.X; x++ {
			f.trees[y*f.grid.X+x] = tree{tile: tile}
			f.order = append(f.order, y*f.grid.X+x)
		}
	}
}

// treeAt returns nil outside the picture.
func (f *frame) treeAt(at image.Point) *tree {
	if !at.In(image.Rectangle{Max: f.grid}) {
		return nil
	}
	return &f.trees[at.Y*f.grid.X+at.X]
}

func (f *frame) cellAt(x, y int) *cell { return &f.cells[y>>3*f.cellStride+x>>3] }

// filtersAcross reports whether the filters may use samples of other for the tree t.
func (f *frame) filtersAcross(t, other *tree) bool {
	if other == nil || other.tile != t.tile && !f.pps.acrossTiles {
		return false
	}
	later := t.slice
	if other.slice.first > later.first {
		later = other.slice
	}
	return other.slice == t.slice || later.acrossSlices
}

// spread puts a zero between the bits of a number, to make the Z order of 4×4 blocks.
var spread = [16]uint8{0, 1, 4, 5, 16, 17, 20, 21, 64, 65, 68, 69, 80, 81, 84, 85}

// precedes reports whether the pixel (x, y) can predict the block at (blockX, blockY) in the current tree (6.4.1).
func (f *frame) precedes(x, y, blockX, blockY int) bool {
	size := f.sps.tree
	if x >= f.sps.size.X || y >= f.sps.size.Y {
		return false
	}
	across, down := x>>size-f.at.X, y>>size-f.at.Y
	if across|down != 0 {
		return f.usable[down+1][across+1]
	}
	return spread[x>>2&15]|spread[y>>2&15]<<1 < spread[blockX>>2&15]|spread[blockY>>2&15]<<1
}

func clamp[T int | int32](v, lo, hi T) T { return min(max(v, lo), hi) }

func abs[T int | int32](v T) T { return max(v, -v) }
