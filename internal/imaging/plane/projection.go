package plane

import (
	"image"
	"math"

	"gonum.org/v1/gonum/mat"
)

// A Place is a point of a picture, in fractions of its width and height.
type Place struct{ X, Y float64 }

// Corners are those of a picture, clockwise from the top left.
var Corners = [4]Place{{0, 0}, {1, 0}, {1, 1}, {0, 1}}

// Inside reports whether p is at least margin inside the picture.
func (p Place) Inside(margin float64) bool {
	return p.X >= margin && p.X <= 1-margin && p.Y >= margin && p.Y <= 1-margin
}

// A Projection takes a place in one picture to the same place in another. It is a
// 3×3 matrix, row by row, on (x, y, 1).
type Projection [9]float64

// Identity leaves every place where it is.
var Identity = Projection{1, 0, 0, 0, 1, 0, 0, 0, 1}

// Orientations are the eight ways to turn and mirror a picture, Identity first.
var Orientations = [8]Projection{
	Identity,
	{-1, 0, 1, 0, 1, 0, 0, 0, 1},
	{1, 0, 0, 0, -1, 1, 0, 0, 1},
	{-1, 0, 1, 0, -1, 1, 0, 0, 1},
	{0, 1, 0, 1, 0, 0, 0, 0, 1},
	{0, -1, 1, 1, 0, 0, 0, 0, 1},
	{0, 1, 0, -1, 0, 1, 0, 0, 1},
	{0, -1, 1, -1, 0, 1, 0, 0, 1},
}

// Stretch scales each axis and then shifts it.
func Stretch(scale, shift Place) Projection {
	return Projection{scale.X, 0, shift.X, 0, scale.Y, shift.Y, 0, 0, 1}
}

// At returns where m takes a place.
func (m Projection) At(p Place) Place {
	scale := 1 / (m[6]*p.X + m[7]*p.Y + m[8])
	return Place{(m[0]*p.X + m[1]*p.Y + m[2]) * scale, (m[3]*p.X + m[4]*p.Y + m[5]) * scale}
}

// After returns the projection that applies n and then m.
func (m Projection) After(n Projection) (product Projection) {
	for row := range 3 {
		for column := range 3 {
			for k := range 3 {
				product[3*row+column] += m[3*row+k] * n[3*k+column]
			}
		}
	}
	return product
}

// Inverse is the adjugate, since a projection's scale does not matter.
func (m Projection) Inverse() (inverse Projection) {
	at := func(row, column int) float64 { return m[3*(row%3)+column%3] }
	for row := range 3 {
		for column := range 3 {
			inverse[3*column+row] = at(row+1, column+1)*at(row+2, column+2) - at(row+1, column+2)*at(row+2, column+1)
		}
	}
	return inverse
}

// Axes returns what m makes of unit steps across and down, near a place.
func (m Projection) Axes(p Place) (across, down Place) {
	const step = 1e-4
	origin, right, below := m.At(p), m.At(Place{p.X + step, p.Y}), m.At(Place{p.X, p.Y + step})
	across = Place{(right.X - origin.X) / step, (right.Y - origin.Y) / step}
	down = Place{(below.X - origin.X) / step, (below.Y - origin.Y) / step}
	return across, down
}

// AreaScale is the factor by which m multiplies areas near a place. It is negative if m mirrors.
func (m Projection) AreaScale(p Place) float64 {
	across, down := m.Axes(p)
	return across.X*down.Y - across.Y*down.X
}

// Overlap returns the share of the first picture that m takes into the second, and the middle of that part.
func (m Projection) Overlap() (share float64, middle Place) {
	const steps = 24
	var count float64
	for i := range steps * steps {
		p := Place{(float64(i%steps) + 0.5) / steps, (float64(i/steps) + 0.5) / steps}
		if m.At(p).Inside(0) {
			count++
			middle.X += p.X
			middle.Y += p.Y
		}
	}
	if count == 0 {
		return 0, Place{0.5, 0.5}
	}
	return count / (steps * steps), Place{middle.X / count, middle.Y / count}
}

// Gap returns the farthest that two projections take a corner from each other, along either axis.
func (m Projection) Gap(n Projection) (gap float64) {
	for _, corner := range Corners {
		p, q := m.At(corner), n.At(corner)
		gap = max(gap, math.Abs(p.X-q.X), math.Abs(p.Y-q.Y))
	}
	return gap
}

// PlaceOf returns the place of the centre of a sample in a grid.
func PlaceOf(x, y int, size image.Point) Place {
	return Place{(float64(x) + 0.5) / float64(size.X), (float64(y) + 0.5) / float64(size.Y)}
}

// Sample is At for a place.
func (p Plane) Sample(place Place) float32 {
	return p.At(float32(place.X*float64(p.Width)-0.5), float32(place.Y*float64(p.Height)-0.5))
}

// Warp returns what planes of one size show at the places to which m takes the samples of a grid.
func Warp(size image.Point, m Projection, planes ...Plane) []Plane {
	toSamples := func(size image.Point) Projection {
		return Stretch(Place{float64(size.X), float64(size.Y)}, Place{-0.5, -0.5})
	}
	width, height := planes[0].Width, planes[0].Height
	m = toSamples(planes[0].Size()).After(m).After(toSamples(size).Inverse())
	warped := make([]Plane, len(planes))
	for c := range warped {
		warped[c] = New(size)
	}
	for y := range size.Y {
		for x := range size.X {
			from := m.At(Place{float64(x), float64(y)})
			left, across := split(float32(from.X), width)
			top, down := split(float32(from.Y), height)
			i := top*width + left
			right := min(1, width-1-left)
			below := min(1, height-1-top) * width
			for c := range planes {
				pix := planes[c].Pix
				upper := pix[i] + across*(pix[i+right]-pix[i])
				lower := pix[i+below] + across*(pix[i+below+right]-pix[i+below])
				warped[c].Pix[y*size.X+x] = upper + down*(lower-upper)
			}
		}
	}
	return warped
}

// A Fit finds, by weighted least squares, the projection that moves places as it is told.
type Fit struct {
	normal [8 * 8]float64
	right  [8]float64
}

// Add asks that the place p move by a vector d for which stiffness·d = pull. The
// stiffness is a symmetric matrix {xx, xy, yy}, which is singular along an edge.
func (f *Fit) Add(p Place, stiffness [3]float64, pull Place) {
	x, y := p.X-0.5, p.Y-0.5
	across := [8]float64{x, y, 1, 0, 0, 0, -x * x, -x * y}
	down := [8]float64{0, 0, 0, x, y, 1, -x * y, -y * y}
	for i := range 8 {
		u := stiffness[0]*across[i] + stiffness[1]*down[i]
		v := stiffness[1]*across[i] + stiffness[2]*down[i]
		for j := i; j < 8; j++ {
			f.normal[8*i+j] += u*across[j] + v*down[j]
		}
		f.right[i] += across[i]*pull.X + down[i]*pull.Y
	}
}

// Solve returns the motion, which should be small. A motion that nothing shows stays
// at zero, and perspective is held back by the given share of the total stiffness.
func (f Fit) Solve(perspectiveDamping float64) Projection {
	total := f.normal[8*2+2] + f.normal[8*5+5]
	for i := range 8 {
		f.normal[8*i+i] += 1e-6*total + 1e-12
	}
	f.normal[8*6+6] += perspectiveDamping * total
	f.normal[8*7+7] += perspectiveDamping * total

	var factors mat.Cholesky
	var d mat.VecDense
	if !factors.Factorize(mat.NewSymDense(8, f.normal[:])) || factors.SolveVecTo(&d, mat.NewVecDense(8, f.right[:])) != nil {
		return Identity
	}
	motion := Identity
	for i := range 8 {
		motion[i] += d.AtVec(i)
	}
	centring := Stretch(Place{1, 1}, Place{-0.5, -0.5})
	return centring.Inverse().After(motion).After(centring)
}
