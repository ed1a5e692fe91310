package closelook

import (
	"image"
	"math"

	"github.com/nearset-search/nearset/internal/imaging/plane"
)

// poseChanges names how the outer picture is turned and shaped, from the inner's side.
func (r *registration) poseChanges() (changes []Difference) {
	const (
		leastTilt    = 0.6 * math.Pi / 180
		leastStretch = 1.03
		leastSkew    = 0.03
	)
	toPixels := func(size image.Point) plane.Projection {
		return plane.Stretch(plane.Place{X: float64(size.X), Y: float64(size.Y)}, plane.Place{})
	}
	inPixels := toPixels(r.outerFile.size).After(r.toOuter).After(toPixels(r.innerFile.size).Inverse())
	axesAt := func(p plane.Place) (across, down plane.Place) { return inPixels.Axes(toPixels(r.innerFile.size).At(p)) }
	across, down := axesAt(plane.Place{X: 0.5, Y: 0.5})
	width, height := math.Hypot(across.X, across.Y), math.Hypot(down.X, down.Y)

	mirrored := across.X*down.Y < across.Y*down.X
	if mirrored {
		changes = append(changes, Mirrored)
		across = plane.Place{X: -across.X, Y: -across.Y}
	}
	angle := math.Atan2(across.Y/width-down.X/height, across.X/width+down.Y/height)
	quarters := math.Round(angle / (math.Pi / 2))
	if int(quarters)%2 != 0 || (quarters != 0 && !mirrored) {
		changes = append(changes, Rotated)
	}
	nearCorner, farCorner := r.toOuter.AreaScale(plane.Corners[0]), r.toOuter.AreaScale(plane.Corners[2])
	otherNear, otherFar := r.toOuter.AreaScale(plane.Corners[1]), r.toOuter.AreaScale(plane.Corners[3])
	perspective := max(math.Abs(math.Log(nearCorner/farCorner)), math.Abs(math.Log(otherNear/otherFar)))
	switch shear := math.Abs(across.X*down.X+across.Y*down.Y) / (width * height); {
	case shear > leastSkew || perspective > 3*leastSkew:
		changes = append(changes, Skewed)
	case math.Abs(angle-quarters*math.Pi/2) > leastTilt:
		changes = append(changes, Tilted)
	case max(width/height, height/width) > leastStretch:
		changes = append(changes, Stretched)
	case math.Abs(math.Log(width*height)) > 0.02:
		changes = append(changes, Resized)
	}
	return changes
}

// A surplus is what one picture shows outside the frame of another.
type surplus uint8

const (
	nothing surplus = iota
	blank           // and the picture fades into it
	border
	caption
	morePicture
	surroundings // in which the other is pasted
)

// surplusOf judges what t shows beyond another picture, to which toOther leads.
func surplusOf(t *tile, toOther plane.Projection) surplus {
	const (
		thinnest = 0.008 // of the other's frame
		plain    = 0.93
		printed  = 0.5
	)
	size := t[luma].Size()
	margin := max(thinnest, 1.5/float64(min(size.X, size.Y)))
	outside := make([]bool, len(t[luma].Pix))
	count, beside := 0, 0
	for y := 0; y < size.Y; y += 2 {
		for x := y / 2 % 2; x < size.X; x += 2 {
			if there := toOther.At(plane.PlaceOf(x, y, size)); !there.Inside(-margin) {
				outside[y*size.X+x] = true
				count++
				if there.Y > 0 && there.Y < 1 {
					beside++
				}
			}
		}
	}
	share := 4 * float64(count) / area(size)
	if share < 0.003 {
		return nothing
	}
	paper := paperShare(t[luma], outside)
	seam := hasSeam(t, toOther.Inverse())
	switch {
	case paper > 0.995 && !seam:
		return blank
	case paper > 0.995 || (paper > plain && seam && beside > 0):
		return border
	case seam && beside == 0 && paper > printed && share < 0.5:
		return caption
	case seam:
		return surroundings
	default:
		return morePicture
	}
}

// hasSeam reports whether t has an edge along the frame of another picture, as it has if that was pasted in.
func hasSeam(t *tile, fromOther plane.Projection) bool {
	const samples, gap, slight = 48, 2.0, 10
	p := t[luma]
	var seams, clear, crossings int
	for side, from := range plane.Corners {
		to := plane.Corners[(side+1)%4]
		var previous *plane.Place // the last place at which the picture went on past the frame
		for n := range samples {
			along := (float64(n) + 0.5) / samples
			onFrame := plane.Place{X: from.X + along*(to.X-from.X), Y: from.Y + along*(to.Y-from.Y)}
			at := fromOther.At(onFrame)
			beyond := fromOther.At(plane.Place{X: onFrame.X + 0.01*(to.Y-from.Y), Y: onFrame.Y - 0.01*(to.X-from.X)})
			pixels := math.Hypot((beyond.X-at.X)*float64(p.Width), (beyond.Y-at.Y)*float64(p.Height))
			offset := func(steps float64) plane.Place {
				return plane.Place{X: at.X + (beyond.X-at.X)*steps*gap/pixels, Y: at.Y + (beyond.Y-at.Y)*steps*gap/pixels}
			}
			if !offset(1).Inside(0) {
				continue
			}
			over, within := t.jump(offset(-1), offset(1)), t.jump(offset(-3), offset(-1))
			if over < slight {
				if previous != nil && t.jump(*previous, at) > 4*slight {
					crossings++
				}
				previous = &at
			} else {
				previous = nil
			}
			switch {
			case over > 2*within+5:
				seams++
				clear++
			case within > 2*over+5:
				clear++
			}
		}
	}
	// The frame of a crop may run along some edge by chance, but then other edges cross it.
	return seams >= samples/4 && seams*5 >= clear*4 && crossings*25 < seams
}

// jump is the difference in colour between two places.
func (t *tile) jump(from, to plane.Place) (sum float32) {
	for c := range opacity {
		sum += plane.Abs(t[c].Sample(from) - t[c].Sample(to))
	}
	return sum
}

// frameChanges names what the outer picture shows more or less of, from the inner's side.
func (r *registration) frameChanges(slanted bool) (changes []Difference, better Side) {
	lost, gained := surplusOf(&r.inner, r.toOuter), surplusOf(&r.outer, r.toOuter.Inverse())
	if min(lost, gained) == blank && max(lost, gained) == morePicture {
		return []Difference{Reframed}, Neither
	}
	if lost == blank {
		lost = border
	}
	if gained == blank {
		gained = border
	}
	if slanted {
		// The plain corners of a turned picture are no border, but they give it away.
		if gained == border && lost != border {
			return nil, A
		}
		if lost == border && gained != border {
			return nil, B
		}
	}
	if lost == gained && lost != nothing {
		return []Difference{Reframed}, Neither
	}
	gainedNames := [...]Difference{border: Bordered, caption: Captioned, morePicture: Uncropped, surroundings: Embedded}
	if gained != nothing {
		changes = append(changes, gainedNames[gained])
	}
	if lost != nothing {
		changes = append(changes, gainedNames[lost].opposite())
	}
	switch {
	case gained == morePicture:
		return changes, B
	case lost == morePicture || gained > lost:
		return changes, A
	case lost > gained:
		return changes, B
	default:
		return changes, Neither
	}
}
