package closelook

import (
	"errors"
	"image"
	"math"

	"github.com/nearset-search/nearset/internal/imaging/plane"
)

const (
	// registeredSide is the most pixels along which edited pictures are compared.
	registeredSide = 400
	// outerSide bounds the picture that the other is a part of.
	outerSide = 1600
)

// A registration is two pictures at one scale. The inner is the one that lies more within the other.
type registration struct {
	innerFile, outerFile *file
	inner, outer         tile
	toOuter              plane.Projection

	laid    tile   // the outer, on the inner's grid
	covered []bool // the inner's pixels that the outer shows too

	flattened Side // A is the inner
}

func register(inner, outer *file, toOuter plane.Projection) (*registration, error) {
	_, middle := toOuter.Overlap()
	// zoom is how many pixels of the outer file go to one of the inner.
	zoom := math.Sqrt(math.Abs(toOuter.AreaScale(middle)) * area(outer.size) / area(inner.size))
	side := float64(registeredSide)
	if glance, err := inner.firstFrame(2 * registeredSide); err != nil {
		return nil, err
	} else if glance.isMostlyPaper() {
		side *= 2 // so that its print can be told apart
	}
	scale := min(1, zoom, side/float64(longer(inner.size)), outerSide*zoom/float64(longer(outer.size)))
	innerSize, outerSize := scaledBy(inner.size, scale), scaledBy(outer.size, scale/zoom)

	const oversampling = 2
	innerView, errInner := inner.firstFrame(oversampling * longer(innerSize))
	outerView, errOuter := outer.firstFrame(oversampling * longer(outerSize))
	if err := errors.Join(errInner, errOuter); err != nil {
		return nil, err
	}
	r := &registration{innerFile: inner, outerFile: outer, toOuter: toOuter}
	switch {
	case innerView.Alpha != nil && outerView.Alpha != nil:
		grey := colour{128, 128, 128} // on which both a white and a black logo show
		innerView, outerView = innerView.flattened(grey), outerView.flattened(grey)
	case innerView.Alpha != nil:
		innerView = innerView.flattened(backdropOf(innerView, outerView, toOuter))
		r.flattened = B
	case outerView.Alpha != nil:
		outerView = outerView.flattened(backdropOf(outerView, innerView, toOuter.Inverse()))
		r.flattened = A
	}
	r.inner, r.outer = innerView.scaled(innerSize), outerView.scaled(outerSize)
	r.refine()

	copy(r.laid[:], plane.Warp(innerSize, r.toOuter, r.outer[:opacity]...))
	r.covered = make([]bool, innerSize.X*innerSize.Y)
	// The rim of a pasted picture is mixed with its surroundings.
	const rim = 2
	for y := rim; y < innerSize.Y-rim; y++ {
		for x := rim; x < innerSize.X-rim; x++ {
			r.covered[y*innerSize.X+x] = r.toOuter.At(plane.PlaceOf(x, y, innerSize)).Inside(rim / float64(min(outerSize.X, outerSize.Y)))
		}
	}
	return r, nil
}

func area(size image.Point) float64 { return float64(size.X) * float64(size.Y) }

func scaledBy(size image.Point, scale float64) image.Point {
	const least = 16
	return image.Pt(max(least, int(float64(size.X)*scale+0.5)), max(least, int(float64(size.Y)*scale+0.5)))
}

var (
	steadying = plane.Gaussian(0.8)
	local     = plane.Gaussian(3)
)

// refine improves the placement from coarse to fine, and snaps it to a plain turn or mirroring that it is near.
func (r *registration) refine() {
	const coarsest = 40 // pixels along the longer side
	inner, outer := r.inner[luma], r.outer[luma]
	for _, shrink := range []float64{0.25, 0.5} {
		if shrink == 0.25 && longer(inner.Size()) < 4*coarsest {
			continue
		}
		relief := func(p plane.Plane) plane.Plane {
			return p.Scaled(scaledBy(p.Size(), shrink), plane.Bilinear).Smoothed(steadying).Relief(local)
		}
		r.toOuter = descend(relief(inner), relief(outer), r.toOuter)
	}
	for _, orientation := range plane.Orientations {
		if r.toOuter.Gap(orientation)*float64(longer(inner.Size())) < 0.8 {
			r.toOuter = orientation
		}
	}
}

// descend improves the projection between two reliefs by Gauss–Newton steps (Lucas
// and Kanade), in which blocks that disagree have little weight.
func descend(a, b plane.Plane, m plane.Projection) plane.Projection {
	const block, steps = 6, 5
	width, height := float64(a.Width), float64(a.Height)
	for range steps {
		warped := plane.Warp(a.Size(), m, b)[0]
		var fit plane.Fit
		for top := 2; top+block+1 < a.Height; top += block {
			for left := 2; left+block+1 < a.Width; left += block {
				centre := plane.Place{X: (float64(left) + block/2) / width, Y: (float64(top) + block/2) / height}
				if !m.At(centre).Inside(block / float64(min(b.Width, b.Height))) {
					continue
				}
				var xx, xy, yy, xd, yd, residual, energy float32
				for y := top; y < top+block; y++ {
					for i := y*a.Width + left; i < y*a.Width+left+block; i++ {
						p, q := a.Pix, warped.Pix
						gx := (p[i+1] - p[i-1] + q[i+1] - q[i-1]) / 4
						gy := (p[i+a.Width] - p[i-a.Width] + q[i+a.Width] - q[i-a.Width]) / 4
						d := p[i] - q[i]
						xx, xy, yy = xx+gx*gx, xy+gx*gy, yy+gy*gy
						xd, yd = xd+gx*d, yd+gy*d
						residual, energy = residual+d*d, energy+p[i]*p[i]+q[i]*q[i]
					}
				}
				discord := float64(residual/(energy+1)) + 0.05
				weight := 1 / (discord * discord)
				stiffness := [3]float64{weight * float64(xx) * width * width, weight * float64(xy) * width * height, weight * float64(yy) * height * height}
				fit.Add(centre, stiffness, plane.Place{X: weight * float64(xd) * width, Y: weight * float64(yd) * height})
			}
		}
		motion := fit.Solve(1e-5)
		moved := motion.Gap(plane.Identity) * max(width, height)
		if !(moved < 3*block) { // it has lost its way
			break
		}
		m = m.After(motion)
		if moved < 0.15 {
			break
		}
	}
	return m
}
