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

func (o orientation) apply(p *Picture) *Picture {
	if o == (orientation{}) {
		return p
	}
	start, step := 0, image.Pt(1, p.Width)
	if o.mirrorX {
		start, step.X = start+p.Width-1, -step.X
	}
	if o.mirrorY {
		start, step.Y = start+(p.Height-1)*p.Width, -step.Y
	}
	step = o.size(step)
	upright := newPicture(o.size(image.Pt(p.Width, p.Height)))
	for y := range upright.Height {
		for x := range upright.Width {
			from, to := start+x*step.X+y*step.Y, y*upright.Width+x
			upright.R[to], upright.G[to], upright.B[to] = p.R[from], p.G[from], p.B[from]
		}
	}
	return upright
}
