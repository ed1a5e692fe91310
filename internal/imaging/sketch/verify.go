package sketch

import "bytes"

// Verify reports whether two sketches show the same picture. The verdict does not
// depend on their order. A damaged sketch, or one with no detail, matches nothing.
func Verify(a, b []byte) (Match, bool) {
	first, okA := read(a)
	second, okB := read(b)
	if !okA || !okB {
		return Match{}, false
	}
	reversed := bytes.Compare(a, b) > 0
	if reversed {
		first, second = second, first
	}
	place, ok := align(first.luma, second.luma)
	if !ok {
		return Match{}, false
	}
	if abs(place.determinant()) > 1 { // compare on the finer grid
		first, second, place, reversed = second, first, place.inverse(), !reversed
	}
	colour := compareColours(first, second, place)
	if colour.clash {
		return Match{}, false
	}
	c := compare(newOverlay(first, second, place))
	if !c.same() {
		return Match{}, false
	}
	zoom := abs(place.determinant()) * second.framing().determinant() / first.framing().determinant()
	match := Match{Score: c.score, Zoom: zoom, Changes: c.changes(colour)}
	if reversed {
		match = match.reversed()
	}
	return match, true
}
