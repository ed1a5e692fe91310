package sketch

import "slices"

// wiped reports whether other has a plain margin where t's picture goes on, as a
// broken download does. place maps other's content to t's.
func wiped(t, other thumbnail, place affine) bool {
	across, down := place.bounds()
	frameAcross, frameDown := place.after(other.framing().inverse()).bounds()
	return goesOn(t.luma.transposed(), across, frameAcross, down) || goesOn(t.luma, down, frameDown, across)
}

// goesOn reports whether the rows of luma just past either end of content, and still
// in frame, are far from plain within columns. A caption in a margin leaves a gap there.
func goesOn(luma plane, content, frame, columns interval) bool {
	const rows, leastRange = 3, 1.5 * plainRange
	sample := func(place float32) int { return int(min(max(place, 0), 1)*lumaSide + 0.5) }
	left, right := sample(columns.from)+2, sample(columns.to)-2 // clear of other margins
	busy := func(first, end int) bool {
		first, end = max(first, sample(frame.from)), min(end, sample(frame.to))
		for y := first; y < end && left < right; y++ {
			if row := luma.row(y)[left:right]; slices.Max(row)-slices.Min(row) < leastRange {
				return false
			}
		}
		return first < end && left < right
	}
	// The nearest row on each side is mixed with the picture.
	above, below := sample(content.from)-1, sample(content.to)+1
	return busy(above-rows, above) || busy(below, below+rows)
}
