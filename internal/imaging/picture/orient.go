package picture

import "image"

// An orientation sets a stored image upright: first the mirrorings, then the
// exchange of rows and columns.
type orientation struct{ mirrorX, mirrorY, transpose bool }

var exifOrientations = [...]orientation{
	2: {mirrorX: true},
	3: {mirrorX: true, mirrorY: true},
	4: {mirrorY: true},
	5: {transpose: true},
	6: {mirrorY: true, transpose: true},
	7: {mirrorX: true, mirrorY: true, transpose: true},
	8: {mirrorX: true, transpose: true},
}

// then is o followed by next.
func (o orientation) then(next orientation) orientation {
	if o.transpose {
		next.mirrorX, next.mirrorY = next.mirrorY, next.mirrorX
	}
	return orientation{o.mirrorX != next.mirrorX, o.mirrorY != next.mirrorY, o.transpose != next.transpose}
}

// size converts between stored and upright sizes.
func (o orientation) size(p image.Point) image.Point {
	if o.transpose {
		return image.Pt(p.Y, p.X)
	}
	return p
}

// stored finds a part of the upright image in the stored one, which has the given size.
func (o orientation) stored(upright image.Rectangle, size image.Point) image.Rectangle {
	r := image.Rectangle{o.size(upright.Min), o.size(upright.Max)}
	if o.mirrorX {
		r.Min.X, r.Max.X = size.X-r.Max.X, size.X-r.Min.X
	}
	if o.mirrorY {
		r.Min.Y, r.Max.Y = size.Y-r.Max.Y, size.Y-r.Min.Y
	}
	return r
}

// upright is the inverse of stored.
func (o orientation) upright(stored image.Rectangle, size image.Point) image.Rectangle {
	r := orientation{mirrorX: o.mirrorX, mirrorY: o.mirrorY}.stored(stored, size)
	return image.Rectangle{o.size(r.Min), o.size(r.Max)}
}

func (o orientation) apply(p *Picture) *Picture {
	stored := image.Pt(p.Width, p.Height)
	upright := o.size(stored)
	return &Picture{Width: upright.X, Height: upright.Y, R: o.turn(p.R, stored), G: o.turn(p.G, stored), B: o.turn(p.B, stored)}
}

// turn sets a plane of the given size upright.
func (o orientation) turn(plane []uint8, size image.Point) []uint8 {
	if o == (orientation{}) {
		return plane
	}
	start, step := 0, image.Pt(1, size.X)
	if o.mirrorX {
		start += size.X - 1
		step.X = -step.X
	}
	if o.mirrorY {
		start += (size.Y - 1) * size.X
		step.Y = -step.Y
	}
	step, size = o.size(step), o.size(size)
	upright := make([]uint8, len(plane))
	for y := range size.Y {
		for x := range size.X {
			upright[y*size.X+x] = plane[start+x*step.X+y*step.Y]
		}
	}
	return upright
}
