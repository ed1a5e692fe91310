package sketch

import (
	"math"
	"slices"
)

const leastTilt = 0.7 * math.Pi / 180

// changes names how b differs from a.
func (c *comparison) changes(colour colours) []Change {
	first, second, place := c.a, c.b, c.place
	var list []Change
	note := func(change Change, applies bool) {
		if applies {
			list = append(list, change)
		}
	}
	upright := place
	if place.swaps() {
		upright = place.after(swapped.affine())
	}
	mirrored := place.determinant() < 0
	note(Mirrored, mirrored)
	note(Rotated, place.swaps() || !mirrored && place.xx < 0)
	// This ratio is tan² of the angle, whatever the shapes of the two frames.
	tilted := -upright.xy*upright.yx/(upright.xx*upright.yy) > leastTilt*leastTilt
	note(Tilted, tilted)

	lost, gained := surplus(first, second, place.inverse()), surplus(second, first, place)
	note(Cropped, lost.picture)
	note(Uncropped, gained.picture)
	note(Bordered, gained.border)
	note(Unbordered, lost.border)
	overwritten, busier := c.severe >= 3, c.conflicts.contrast() > c.rest.contrast()
	captioned, uncaptioned := gained.caption || overwritten && busier, lost.caption || overwritten && !busier
	note(Captioned, captioned)
	note(Uncaptioned, uncaptioned)
	// The corners of a tilted picture and the ground of a caption are plain too.
	note(Wiped, !tilted && !captioned && wiped(first, second, place.inverse()))
	note(Unwiped, !tilted && !uncaptioned && wiped(second, first, place))

	note(Grey, colour.b < 0.7 && colour.a > 1.5)
	note(Colour, colour.a < 0.7 && colour.b > 1.5)
	note(Brightness, abs(c.brighter) > 6)
	softer := 0.68 * sqrt(abs(place.determinant())) // enlarging a crop softens it too
	note(Blurred, float32(second.sharpness) < softer*float32(first.sharpness))
	note(Sharper, float32(first.sharpness) < softer*float32(second.sharpness))
	return list
}

// An extra is what a picture shows outside the frame of another.
type extra struct{ picture, border, caption bool }

// A strip is the part of a thumbnail that lies past one side of another's frame.
type strip int

const (
	noStrip     strip = iota
	marginStrip       // peeled off when the sketch was made
	plainStrip
	printedStrip // marks on a plain ground
	pictureStrip
)

// surplus finds what t shows outside other's frame. place maps other's content to t's.
func surplus(t, other thumbnail, place affine) extra {
	across, down := place.after(other.framing().inverse()).bounds()
	f := t.framing()
	left, right := strips(t.luma.transposed(), across.from, across.to, f.x, f.xx)
	top, bottom := strips(t.luma, down.from, down.to, f.y, f.yy)

	var e extra
	for axis, pair := range [][]strip{{left, right}, {top, bottom}} {
		switch {
		case slices.Min(pair) != noStrip && slices.Max(pair) <= plainStrip, slices.Max(pair) == marginStrip:
			e.border = true
		case axis == 1 && max(left, right) == noStrip && slices.Max(pair) == printedStrip:
			e.caption = true
		case slices.Max(pair) != noStrip:
			e.picture = true
		}
	}
	return e
}

// strips sorts the rows of luma above the place from and below the place to. In the
// frame, luma starts at start and is extent long.
func strips(luma plane, from, to, start, extent float32) (before, after strip) {
	const thinnest = 0.012 // of the frame
	sort := func(depth, margin float32, rows func(n int) []float32) strip {
		if depth*extent+margin < thinnest {
			return noStrip
		}
		n := min(int(depth*lumaSide-1), lumaSide) // the last row is mixed with the picture
		if n < 1 && margin > depth*extent {
			return marginStrip
		} else if n < 1 {
			return pictureStrip
		}
		switch levels := rows(n); {
		case slices.Max(levels)-slices.Min(levels) < 40 && commonestShare(levels) > 0.8:
			return plainStrip
		case margin > 0 && n > 1 && commonestShare(levels) > 0.2, commonestShare(levels) > 0.5 && slices.Max(levels)-slices.Min(levels) > 100:
			return printedStrip
		}
		return pictureStrip
	}
	return sort(from, start, func(n int) []float32 { return luma.pix[:n*lumaSide] }),
		sort(1-to, 1-start-extent, func(n int) []float32 { return luma.pix[(lumaSide-n)*lumaSide:] })
}
