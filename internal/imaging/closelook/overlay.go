package closelook

import (
	"image"

	"github.com/nearset-search/nearset/internal/imaging/plane"
)

// An overlay tests the idea that a child was made from a parent: it resamples the
// parent as the child's maker would have, and measures what is left over.
type overlay struct {
	parent, child view
	resampling

	parentPalette, childPalette *palette

	cells    []cell // row by row
	columns  int
	spectrum spectrum
}

const (
	cellSide = 8
	tileSide = 32 * cellSide

	// tileMargin covers the blurs, and a JPEG block that starts inside the tile.
	tileMargin = cellSide
)

// A cell is what two pictures show in one small square.
type cell struct {
	// peak is the greatest difference, once that is blurred just enough to damp the noise of compression.
	peak [channels]float32

	mean  [channels]float32 // of the parent
	shift [channels]float32 // the child's mean, less the parent's

	// contrast is the range of the picture in which it is less. A mark on one of them does not raise it.
	contrast [channels]float32

	around [channels]float32 // the greatest contrast of this cell and its neighbours

	boldest float32 // the range of the luma in the other
	squares float32 // the mean squared difference in luma
}

// Chroma is stored at half the resolution, and enlarged in several ways.
var damping = [channels]plane.Blur{plane.Gaussian(0.8), plane.Gaussian(1.8), plane.Gaussian(1.8), plane.Gaussian(0.8)}

func newOverlay(parent, child view) *overlay {
	o := &overlay{parent: parent, child: child, resampling: bestResampling(parent, child), childPalette: paletteOf(child)}
	if !o.isResized() {
		o.parentPalette = paletteOf(parent)
		o.spectrum.webp[A] = parent.webpRounding()
	}
	o.spectrum.webp[B] = child.webpRounding()
	o.limitPalettes()
	size := child.size()
	o.columns = (size.X + cellSide - 1) / cellSide
	o.cells = make([]cell, o.columns*((size.Y+cellSide-1)/cellSide))
	for top := 0; top < size.Y; top += tileSide {
		for left := 0; left < size.X; left += tileSide {
			o.measure(image.Rect(left, top, left+tileSide, top+tileSide).Intersect(image.Rectangle{Max: size}))
		}
	}
	o.spreadContrast()
	return o
}

// placeOf returns the column and row of a cell.
func (o *overlay) placeOf(cell int) image.Point { return image.Pt(cell%o.columns, cell/o.columns) }

func (o *overlay) spreadContrast() {
	rows := len(o.cells) / o.columns
	for i := range o.cells {
		x, y := i%o.columns, i/o.columns
		around := &o.cells[i].around
		for row := max(y-1, 0); row < min(y+2, rows); row++ {
			for near := row*o.columns + max(x-1, 0); near < row*o.columns+min(x+2, o.columns); near++ {
				for c, contrast := range &o.cells[near].contrast {
					if contrast > around[c] {
						around[c] = contrast
					}
				}
			}
		}
	}
}

// tiles returns a part of the prediction and of the child.
func (o *overlay) tiles(part image.Rectangle) (predicted, actual tile) {
	return o.parent.tile(o.scaler, part), o.child.tile(plane.Area.Scaler(o.child.size(), o.child.size()), part)
}

func (o *overlay) measure(part image.Rectangle) {
	wider := part.Inset(-tileMargin).Intersect(image.Rectangle{Max: o.child.size()})
	predicted, actual := o.tiles(wider)
	o.spectrum.add(o, predicted[luma], actual[luma], part, wider.Min)

	var raw tile
	for c := range channels {
		if predicted[c].Pix != nil {
			raw[c] = actual[c].Minus(predicted[c])
		}
	}
	o.eachCell(part, wider.Min, &raw, func(cell *cell, c int, square image.Rectangle) {
		difference := raw[c].Summarise(square)
		parent := predicted[c].Summarise(square)
		child := actual[c].Summarise(square)
		cell.mean[c] = parent.Mean
		cell.shift[c] = difference.Mean
		cell.contrast[c] = min(parent.High-parent.Low, child.High-child.Low)
		if c == luma {
			cell.boldest = max(parent.High-parent.Low, child.High-child.Low)
			cell.squares = difference.MeanSquare
		}
	})

	if o.childPalette != nil && o.parentPalette == nil {
		o.childPalette.forgive(&raw, &predicted)
	} else if o.parentPalette != nil && o.childPalette == nil {
		o.parentPalette.forgive(&raw, &actual)
	}
	var damped tile
	for c := range channels {
		if raw[c].Pix != nil {
			damped[c] = raw[c].Smoothed(damping[c])
		}
	}
	o.eachCell(part, wider.Min, &damped, func(cell *cell, c int, square image.Rectangle) {
		difference := damped[c].Summarise(square)
		cell.peak[c] = max(-difference.Low, difference.High)
	})
}

// eachCell visits the cells of part in each channel that t has, with their squares in t, which starts at origin.
func (o *overlay) eachCell(part image.Rectangle, origin image.Point, t *tile, visit func(cell *cell, channel int, square image.Rectangle)) {
	for y := part.Min.Y; y < part.Max.Y; y += cellSide {
		for x := part.Min.X; x < part.Max.X; x += cellSide {
			square := image.Rect(x, y, x+cellSide, y+cellSide).Intersect(part).Sub(origin)
			for c := range channels {
				if t[c].Pix != nil {
					visit(&o.cells[y/cellSide*o.columns+x/cellSide], c, square)
				}
			}
		}
	}
}

func (o *overlay) isResized() bool { return o.parent.Native != o.child.Native }

// lumaError is the root of the mean squared difference, in the cells that have detail.
func (o *overlay) lumaError() float32 {
	var sum, weights float32
	for i := range o.cells {
		weight := min(o.cells[i].boldest, 16) + 0.1
		sum += weight * o.cells[i].squares
		weights += weight
	}
	return plane.Sqrt(sum / weights)
}

// worst is the greatest peak in a channel.
func (o *overlay) worst(channel int) (peak float32) {
	for i := range o.cells {
		peak = max(peak, o.cells[i].peak[channel])
	}
	return peak
}
