package closelook

import (
	"image"
	"math"

	"github.com/nearset-search/nearset/internal/imaging/plane"
)

// An overlay tests the idea that a child was made from a parent: it resamples the
// parent as the child's maker would have, and measures what is left over.
type overlay struct {
	parent, child view
	scaler        plane.Scaler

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

	contrast float32 // the range of the parent's luma
	squares  float32 // the mean squared difference in luma
}

// Chroma is stored at half the resolution, and enlarged in several ways.
var damping = [channels]plane.Blur{plane.Gaussian(0.8), plane.Gaussian(1.8), plane.Gaussian(1.8), plane.Gaussian(0.8)}

var kernels = []plane.Kernel{
	plane.Lanczos, plane.Bicubic, plane.Bilinear, plane.Area, plane.Box, plane.Mitchell,
	plane.AliasedBilinear, plane.AliasedBicubic, plane.Nearest, plane.NearestCorner,
}

func newOverlay(parent, child view) *overlay {
	o := &overlay{parent: parent, child: child, scaler: bestScaler(parent, child)}
	size := child.size()
	o.columns = (size.X + cellSide - 1) / cellSide
	o.cells = make([]cell, o.columns*((size.Y+cellSide-1)/cellSide))
	for top := 0; top < size.Y; top += tileSide {
		for left := 0; left < size.X; left += tileSide {
			o.measure(image.Rect(left, top, left+tileSide, top+tileSide).Intersect(image.Rectangle{Max: size}))
		}
	}
	return o
}

// bestScaler tries each kernel on the child's busiest patches.
func bestScaler(parent, child view) plane.Scaler {
	own := plane.Area.Scaler(child.size(), child.size())
	if parent.size() == child.size() {
		return own
	}
	patches := busiestPatches(child)
	var best plane.Scaler
	leastError := float32(math.MaxFloat32)
	for _, kernel := range kernels {
		scaler := kernel.Scaler(parent.size(), child.size())
		var squares float32
		for _, part := range patches {
			predicted := plane.New(part.Size())
			scaler.PartInto(predicted.Pix, parent.G, part)
			for _, d := range predicted.Minus(plane.FromBytes(child.G, child.Width, part)).Pix {
				squares += d * d
			}
		}
		if squares < leastError {
			best, leastError = scaler, squares
		}
	}
	return best
}

// busiestPatches returns the patch with the most detail in each quarter of a view.
func busiestPatches(v view) (patches []image.Rectangle) {
	const side, tries = 32, 6
	frame := image.Rectangle{Max: v.size()}
	for quarter := range 4 {
		var busiest image.Rectangle
		most := -1
		for n := range tries * tries {
			x := (quarter%2*tries + n%tries) * v.Width / (2 * tries)
			y := (quarter/2*tries + n/tries) * v.Height / (2 * tries)
			part, detail := image.Rect(x, y, x+side, y+side).Intersect(frame), 0
			for y := part.Min.Y; y+1 < part.Max.Y; y += 2 {
				for i := y*v.Width + part.Min.X; i+1 < y*v.Width+part.Max.X; i += 2 {
					step := int(v.G[i]) - int(v.G[i+v.Width+1])
					detail += step * step
				}
			}
			if detail > most {
				busiest, most = part, detail
			}
		}
		patches = append(patches, busiest)
	}
	return patches
}

// tiles returns a part of the prediction and of the child.
func (o *overlay) tiles(part image.Rectangle) (predicted, actual tile) {
	return o.parent.tile(o.scaler, part), o.child.tile(plane.Area.Scaler(o.child.size(), o.child.size()), part)
}

func (o *overlay) measure(part image.Rectangle) {
	wider := part.Inset(-tileMargin).Intersect(image.Rectangle{Max: o.child.size()})
	predicted, actual := o.tiles(wider)
	o.spectrum.add(o, predicted[luma], actual[luma], part, wider.Min)

	for c := range channels {
		if predicted[c].Pix == nil {
			continue
		}
		difference := actual[c].Minus(predicted[c])
		smoothed := difference.Smoothed(damping[c])
		for y := part.Min.Y; y < part.Max.Y; y += cellSide {
			for x := part.Min.X; x < part.Max.X; x += cellSide {
				square := image.Rect(x, y, x+cellSide, y+cellSide).Intersect(part).Sub(wider.Min)
				cell := &o.cells[y/cellSide*o.columns+x/cellSide]
				raw, original, blurred := difference.Summarise(square), predicted[c].Summarise(square), smoothed.Summarise(square)
				cell.peak[c] = max(-blurred.Low, blurred.High)
				cell.mean[c] = original.Mean
				cell.shift[c] = raw.Mean
				if c == luma {
					cell.contrast = original.High - original.Low
					cell.squares = raw.MeanSquare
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
		weight := min(o.cells[i].contrast, 16) + 0.1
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
