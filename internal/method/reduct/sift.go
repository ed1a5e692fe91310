package reduct

import (
	"encoding/binary"
	"math"
)

const (
	// A descriptor is patchSide×patchSide cells of eight directions, one byte each.
	patchSide      = 4
	descriptorSize = patchSide * patchSide * 8

	// baseCell is the side in pixels of the cells that larger ones are added up from.
	baseCell = 2

	// faintSlope is added for each pixel before normalising, so that the noise in a
	// flat patch stays small.
	faintSlope = 0.3
)

// cell holds the summed slope in eight directions, 16 bits each: four along the
// axes and four along the diagonals.
type cell struct{ axes, diagonals uint64 }

// total is for base cells, whose sum fits 16 bits.
func (c cell) total() int { return int((c.axes + c.diagonals) * 0x0001000100010001 >> 48) }

type cellGrid struct {
	columns, rows int
	cells         []cell
}

// orientationCells splits each pixel's gradient between the two nearest of eight
// directions, as abs(|dx| − |dy|) along an axis plus √2·min(|dx|, |dy|) along a diagonal.
func orientationCells(p plane) cellGrid {
	g := cellGrid{columns: (p.width + baseCell - 1) / baseCell, rows: (p.height + baseCell - 1) / baseCell}
	g.cells = make([]cell, g.columns*g.rows)
	p.slopes(func(y int, across, down []int32) {
		row := g.cells[y/baseCell*g.columns:]
		for x, dx := range across {
			dy := down[x]
			left, up := uint32(dx)>>31, uint32(dy)>>31
			excess := abs(dx) - abs(dy)
			steep := uint32(excess) >> 31
			axis := steep<<1 | steep&up | left&^steep
			c := &row[uint(x)/baseCell]
			c.axes += uint64(abs(excess)) << (16 * axis & 63)
			c.diagonals += uint64((min(abs(dx), abs(dy))*181+64)>>7) << (16 * (left | up<<1) & 63)
		}
	})
	return g
}

// denseSIFT returns the descriptors of patches of 16, 24, 32 and 48 pixels, from the
// cells of a picture and of its half. There is at least one of each size.
func denseSIFT(fine, coarse cellGrid) []byte {
	// There is at most about one patch for every six of the fine cells.
	descriptors := make([]byte, 0, len(fine.cells)/6*descriptorSize)
	descriptors = describePatches(descriptors, fine, 2, 2)
	descriptors = describePatches(descriptors, fine, 3, 2)
	descriptors = describePatches(descriptors, coarse, 2, 1)
	return describePatches(descriptors, coarse, 3, 1)
}

// rootCell is a cell's total, and four times the root of each of its sums.
type rootCell struct {
	roots cell
	total int
}

// describePatches appends a descriptor for every step cells, each merged from
// merge×merge of g's. A descriptor is RootSIFT: 255·√(bin / total), capped at 127.
func describePatches(descriptors []byte, g cellGrid, merge, step int) []byte {
	columns, rows := max(patchSide, g.columns/merge), max(patchSide, g.rows/merge)
	cells := make([]rootCell, columns*rows)
	for i := range cells {
		cells[i] = g.merged(i%columns*merge, i/columns*merge, merge)
	}
	side := patchSide * merge * baseCell
	faint := int(faintSlope * float64(side*side))
	for top := 0; top+patchSide <= rows; top += step {
		for left := 0; left+patchSide <= columns; left += step {
			patch, total := cells[top*columns+left:], faint
			for y := range patchSide {
				for _, c := range patch[y*columns:][:patchSide] {
					total += c.total
				}
			}
			scale := uint64(255 * 256 / 4 / math.Sqrt(float64(total)))
			for y := range patchSide {
				for _, c := range patch[y*columns:][:patchSide] {
					descriptors = binary.LittleEndian.AppendUint64(descriptors, c.roots.scaled(scale))
				}
			}
		}
	}
	return descriptors
}

// merged adds up a square of cells. What lies outside the grid is flat.
func (g cellGrid) merged(left, top, side int) rootCell {
	var sum cell
	var merged rootCell
	for y := top; y < min(top+side, g.rows); y++ {
		for x := left; x < min(left+side, g.columns); x++ {
			c := g.cells[y*g.columns+x]
			sum = cell{sum.axes + c.axes, sum.diagonals + c.diagonals}
			merged.total += c.total()
		}
	}
	merged.roots = cell{fourRoots(sum.axes), fourRoots(sum.diagonals)}
	return merged
}

func fourRoots(sums uint64) uint64 {
	root := func(shift int) uint64 {
		return uint64(int32(math.Sqrt(float64(16*int32(uint16(sums>>shift)))))) << shift
	}
	return root(0) | root(16) | root(32) | root(48)
}

// scaled multiplies all eight values by scale/256 into bytes, capped at 127.
func (c cell) scaled(scale uint64) uint64 {
	const half, highBytes, signs = 0x0080008000800080, 0xff00ff00ff00ff00, 0x8080808080808080
	bytes := (c.axes*scale+half)&highBytes>>8 | (c.diagonals*scale+half)&highBytes
	over := bytes & signs
	return (bytes | (over - over>>7)) &^ signs
}
