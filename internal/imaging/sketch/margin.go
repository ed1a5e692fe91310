package sketch

import "image"

const (
	plainRange   = 10 // grey levels that a line of a margin may span
	leastContent = 40 // percent of each dimension
)

// content returns what is left of a picture when plain lines are peeled from its sides.
func content(grey []uint8, width, height int) image.Rectangle {
	plain := func(x, y, step, n int) bool {
		lo, hi := 255, 0
		for i := y*width + x; n > 0 && hi-lo <= plainRange; i, n = i+step, n-1 {
			lo, hi = min(lo, int(grey[i])), max(hi, int(grey[i]))
		}
		return hi-lo <= plainRange
	}
	r := image.Rect(0, 0, width, height)
	wide := func() bool { return r.Dx() > max(1, width*leastContent/100) }
	tall := func() bool { return r.Dy() > max(1, height*leastContent/100) }
	for before := (image.Rectangle{}); r != before; {
		before = r
		if tall() && plain(r.Min.X, r.Min.Y, 1, r.Dx()) {
			r.Min.Y++
		}
		if tall() && plain(r.Min.X, r.Max.Y-1, 1, r.Dx()) {
			r.Max.Y--
		}
		if wide() && plain(r.Min.X, r.Min.Y, width, r.Dy()) {
			r.Min.X++
		}
		if wide() && plain(r.Max.X-1, r.Min.Y, width, r.Dy()) {
			r.Max.X--
		}
	}
	return r
}
