package closelook

import (
	"image"
	"slices"
)

const fewestDiffering = 12 // windows

// sharedSlot finds a rectangle that the pictures fill differently, and that is a part of their
// common layout: the place for a photo on a page, in a frame or on a shirt.
func (r *registration) sharedSlot(windows []judgedWindow) (slot image.Rectangle, found bool) {
	if slot, found := r.sharedEdges(windows); found && differsWithin(slot, windows, 0.2) {
		return slot, true
	}
	// Pictures that agree only around the rim share a frame, whether or not its edge shows.
	const rimPercent = 15
	size := r.inner[luma].Size()
	rim := size.Mul(rimPercent).Div(100)
	middle := image.Rectangle{Min: rim, Max: size.Sub(rim)}
	return middle, differsWithin(middle, windows, 0.12)
}

func differsWithin(slot image.Rectangle, windows []judgedWindow, mostAgreeing float32) bool {
	inside := slices.DeleteFunc(slices.Clone(windows), func(w judgedWindow) bool {
		return !image.Rectangle{Min: w.at, Max: w.at.Add(image.Pt(window, window))}.In(slot.Inset(seamWidth))
	})
	return len(inside) >= fewestDiffering && shareAgreeing(inside) < mostAgreeing
}

// sharedEdges looks around the differences for a rectangle that both pictures have. What is laid
// over a picture has edges in that one only.
func (r *registration) sharedEdges(windows []judgedWindow) (slot image.Rectangle, found bool) {
	var xs, ys []int
	for _, w := range windows {
		if w.likeness == 0 && w.weight > 0.1 {
			xs = append(xs, w.at.X+window/2)
			ys = append(ys, w.at.Y+window/2)
		}
	}
	if len(xs) < fewestDiffering {
		return slot, false
	}
	slices.Sort(xs)
	slices.Sort(ys)
	size := r.inner[luma].Size()
	across := axis{positions: xs, length: size.X, step: 1}
	down := axis{positions: ys, length: size.Y, step: size.X}

	left, right := r.findSide(across, down, -1), r.findSide(across, down, 1)
	top, bottom := r.findSide(down, across, -1), r.findSide(down, across, 1)
	slot = image.Rect(left.position, top.position, right.position, bottom.position)
	var kinds [slotSideKinds]int
	for _, side := range []slotSide{left, right, top, bottom} {
		kinds[side.kind]++
	}
	hasInk := func(t *tile) bool {
		const ink = 50
		inside := t[luma].Summarise(slot.Inset(2 * seamWidth))
		return inside.High-inside.Low > ink
	}
	switch seams := kinds[sharedSeam]; {
	case slot.Inset(2 * seamWidth).Empty():
		return slot, false
	case seams >= 3, seams == 2 && kinds[pictureBorder] == 2 && left.kind == right.kind:
		return slot, true
	default:
		return slot, seams+kinds[seamBesideBlank] == 4 && hasInk(&r.inner) && hasInk(&r.laid)
	}
}

// An axis is one direction of the registered pictures.
type axis struct {
	positions []int // of the windows that differ, ascending
	length    int
	step      int // from one sample to the next
}

// percentile is the position that so many of the differing windows lie before.
func (a axis) percentile(percent int) int { return a.positions[(len(a.positions)-1)*percent/100] }

type slotSide struct {
	position int
	kind     slotSideKind
}

type slotSideKind int

const (
	endOfDifferences slotSideKind = iota
	pictureBorder
	sharedSeam
	seamBesideBlank // in one picture, where the other is blank: a photo on white has no edge on a white page

	slotSideKinds
)

const seamWidth = 2

// findSide walks outward from the middle of the differences, to the first line that is a seam.
func (r *registration) findSide(walked, along axis, outward int) slotSide {
	const (
		aside  = 2 * seamWidth // the lines that an edge must stand out from
		margin = aside + seamWidth
		blank  = 1.5
	)
	from, to := along.percentile(15), along.percentile(85)
	// meanDistance compares two lines. It caps each sample, so that a few strong outlines do not make an edge.
	meanDistance := func(a *tile, lineA int, b *tile, lineB int) (sum float32) {
		const most = 40
		for n := from; n <= to; n += 2 {
			sum += min(colourDistance(a, lineA*walked.step+n*along.step, b, lineB*walked.step+n*along.step), most)
		}
		return sum / float32((to-from)/2+1)
	}
	jump := func(t *tile, position int) float32 { return meanDistance(t, position-1, t, position+1) }
	hasEdge := func(t *tile, position int) bool {
		here := jump(t, position)
		return here > 6 && here > 3+1.25*max(jump(t, position-aside), jump(t, position+aside))
	}
	for position := walked.percentile(50); position >= margin && position < walked.length-margin; position += outward {
		inA, inB := hasEdge(&r.inner, position), hasEdge(&r.laid, position)
		if !inA && !inB {
			continue
		}
		within, beyond := position-outward*aside, position+outward*aside
		switch {
		case meanDistance(&r.inner, within, &r.laid, within) < 5: // an edge of what they both show
		case inA && inB:
			return slotSide{position, sharedSeam}
		case min(jump(&r.inner, position), jump(&r.laid, position)) < blank && meanDistance(&r.inner, beyond, &r.laid, beyond) < 5:
			return slotSide{position, seamBesideBlank}
		}
	}
	last := walked.percentile(50 + 48*outward)
	if min(last, walked.length-last) < 3*window {
		return slotSide{last, pictureBorder}
	}
	return slotSide{last, endOfDifferences}
}
