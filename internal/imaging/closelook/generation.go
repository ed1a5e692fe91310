package closelook

import (
	"errors"
	"image"
	"slices"

	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/imaging/plane"
)

// earlierOfTurned tells a picture from its mirrored or turned copy, where one is a JPEG
// that saving the other would give. A is the inner.
func (r *registration) earlierOfTurned() (Side, error) {
	turn := r.toOuter
	if !slices.Contains(plane.Orientations[1:], turn) || area(r.innerFile.size) != area(r.outerFile.size) {
		return Neither, nil
	}
	inner, errInner := r.innerFile.firstFrame(longer(r.innerFile.size))
	outer, errOuter := r.outerFile.firstFrame(longer(r.outerFile.size))
	if err := errors.Join(errInner, errOuter); err != nil {
		return Neither, err
	}
	begets := func(parent, child view, toParent plane.Projection) bool {
		return child.file.grid.known && newOverlay(parent.turned(toParent, child.size()), child.flattened(white)).spectrum.childRounding.isChild()
	}
	switch forward, backward := begets(inner, outer, turn.Inverse()), begets(outer, inner, turn); {
	case forward && !backward:
		return A, nil
	case backward && !forward:
		return B, nil
	default:
		return Neither, nil
	}
}

// turned returns the view on another grid of as many pixels, from which toView leads to it.
func (v view) turned(toView plane.Projection, size image.Point) view {
	out := &picture.Picture{Width: size.X, Height: size.Y}
	for y := range size.Y {
		for x := range size.X {
			i := v.pixelAt(toView.At(plane.PlaceOf(x, y, size)))
			out.R, out.G, out.B = append(out.R, v.R[i]), append(out.G, v.G[i]), append(out.B, v.B[i])
		}
	}
	// Its blocks no longer lie where its grid says.
	return view{&file{Facts: v.file.Facts, size: size}, &picture.Frame{Picture: out, Native: size}}
}
