package closelook

import (
	"image"
	"math"

	"github.com/nearset-search/nearset/internal/imaging/plane"
)

const window = 8

// windows visits the squares that both pictures show, at most about count of them.
func (r *registration) windows(count int, visit func(left, top int)) {
	size := r.inner[luma].Size()
	stride := max(window, int(math.Sqrt(area(size)/float64(count))))
	for top := 2; top+window < size.Y; top += stride {
		for left := 2; left+window < size.X; left += stride {
			i, j := top*size.X+left, (top+window)*size.X+left
			if r.covered[i] && r.covered[i+window] && r.covered[j] && r.covered[j+window] {
				visit(left, top)
			}
		}
	}
}

var blurSteps = []plane.Blur{plane.Gaussian(0.6), plane.Gaussian(0.8), plane.Gaussian(1.2), plane.Gaussian(1.7), plane.Gaussian(2.4), plane.Gaussian(3.4), plane.Gaussian(4.8)}

// matchBlur blurs either picture for as long as that makes it more like the other. It returns the one that was clearly the softer.
func (r *registration) matchBlur() Side {
	const clearly = 2 // steps
	likeness := func(a, b plane.Plane) (mean float32) {
		var weights float32
		r.windows(400, func(left, top int) {
			s := plane.CompareSlopes(a, b, left, top, window)
			weight := detailWeight(s)
			mean += weight * s.Correlation()
			weights += weight
		})
		return mean / (weights + 1e-6)
	}
	first := likeness(r.inner[luma], r.laid[luma])
	tiles := [...]*tile{A: &r.inner, B: &r.laid}
	best, sharper, steps := first, Neither, 0
	for _, side := range []Side{A, B} {
		p, other, before := tiles[side][luma], tiles[side.other()][luma], first
		for step, blur := range blurSteps {
			p = p.Smoothed(blur)
			now := likeness(p, other)
			if now < before+0.004 {
				break
			}
			if before = now; now > best {
				best, sharper, steps = now, side, step+1
			}
		}
	}
	for _, blur := range blurSteps[:steps] {
		for c := range opacity {
			tiles[sharper][c] = tiles[sharper][c].Smoothed(blur)
		}
	}
	// Noise, too, is mended by blurring, but never quite.
	if steps < clearly || best < 0.8 {
		return Neither
	}
	return sharper.other()
}

// detailWeight gives every window with detail about the same say, however strong its contrast.
func detailWeight(s plane.Slopes) float32 {
	const faint = 8 * window * window
	return (s.AA + s.BB) / (s.AA + s.BB + faint)
}

// A judgedWindow says how far the pictures agree in one square.
type judgedWindow struct {
	at       image.Point
	weight   float32 // near 0 if neither has detail there
	likeness float32 // from 0 to 1
}

func (r *registration) judgeWindows() (windows []judgedWindow) {
	a, b := r.inner[luma].Smoothed(spreading), r.laid[luma].Smoothed(spreading)
	r.windows(1200, func(left, top int) {
		s := plane.CompareSlopes(a, b, left, top, window)
		weight := detailWeight(s)
		likeness := min(max((s.Correlation()-0.6)/0.25, 0), 1)
		windows = append(windows, judgedWindow{at: image.Pt(left, top), weight: weight * weight, likeness: likeness})
	})
	return windows
}

// shareAgreeing is the share of the detail that is the same in both pictures.
func shareAgreeing(windows []judgedWindow) float32 {
	const blank = 0.3 // windows that agree, to stand for a picture without detail
	var agreeing, detailed float32
	for _, w := range windows {
		agreeing += w.weight * w.likeness
		detailed += w.weight
	}
	return (agreeing + blank) / (detailed + blank)
}

// pixelsAgreeing returns a sample of the pixels where nothing clearly differs.
func (r *registration) pixelsAgreeing(windows []judgedWindow) (pixels []int) {
	for _, w := range windows {
		if w.likeness > 0.5 || w.weight < 0.1 {
			pixels = append(pixels, (w.at.Y+window/2)*r.inner[luma].Width+w.at.X+window/2)
		}
	}
	return pixels
}
