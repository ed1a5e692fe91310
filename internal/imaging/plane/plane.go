// Package plane filters, resamples and warps one channel of a picture, in floating point.
package plane

import (
	"image"
	"math"
)

// A Plane is a grid of samples, row by row.
type Plane struct {
	Width, Height int
	Pix           []float32
}

// New returns a plane of zeros.
func New(size image.Point) Plane {
	return Plane{size.X, size.Y, make([]float32, size.X*size.Y)}
}

// FromBytes copies part of a grid of bytes whose rows are stride long.
func FromBytes(pix []uint8, stride int, part image.Rectangle) Plane {
	p := New(part.Size())
	for y := range p.Height {
		Widen(p.Row(y), pix[(part.Min.Y+y)*stride+part.Min.X:])
	}
	return p
}

// Size is the plane's width and height.
func (p Plane) Size() image.Point { return image.Pt(p.Width, p.Height) }

// Bounds is the rectangle of all samples.
func (p Plane) Bounds() image.Rectangle { return image.Rectangle{Max: p.Size()} }

// Row returns the samples of a row.
func (p Plane) Row(y int) []float32 { return p.Pix[y*p.Width:][:p.Width] }

// At interpolates between samples, whose centres are at whole numbers. Outside the
// plane, the nearest edge is repeated.
func (p Plane) At(x, y float32) float32 {
	left, across := split(x, p.Width)
	top, down := split(y, p.Height)
	right := min(left+1, p.Width-1)
	upper, lower := p.Pix[top*p.Width:], p.Pix[min(top+1, p.Height-1)*p.Width:]
	above := upper[left] + across*(upper[right]-upper[left])
	below := lower[left] + across*(lower[right]-lower[left])
	return above + down*(below-above)
}

// split returns the sample at or before a position on an axis, and the fraction past it.
func split(position float32, count int) (int, float32) {
	if !(position > 0) { // NaN too
		return 0, 0
	}
	if position >= float32(count-1) {
		return count - 1, 0
	}
	whole := int(position)
	return whole, position - float32(whole)
}

// Transposed swaps rows and columns.
func (p Plane) Transposed() Plane {
	t := New(image.Pt(p.Height, p.Width))
	transpose(t.Pix, p.Pix, p.Width, p.Height)
	return t
}

// Minus returns p − q.
func (p Plane) Minus(q Plane) Plane {
	out := New(p.Size())
	subtract(out.Pix, p.Pix, q.Pix[:len(p.Pix)])
	return out
}

// A Summary describes some samples.
type Summary struct{ Low, High, Mean, MeanSquare float32 }

// Summarise describes the samples in part, which is not empty.
func (p Plane) Summarise(part image.Rectangle) Summary {
	s := summarise(p.Pix[part.Min.Y*p.Width+part.Min.X:], part.Dx(), part.Dy(), p.Width)
	count := float32(part.Dx() * part.Dy())
	s.Mean /= count
	s.MeanSquare /= count
	return s
}

// Abs is math.Abs for a sample.
func Abs(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }

// Sqrt is math.Sqrt for a sample.
func Sqrt(v float32) float32 { return float32(math.Sqrt(float64(v))) }
