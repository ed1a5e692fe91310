package closelook

import (
	"image"
	"math"
	"slices"

	"github.com/nearset-search/nearset/internal/imaging/plane"
)

// isOnlySimilar reports whether what differs is likelier to be another picture than an edit.
func (r *registration) isOnlySimilar(v Verdict, local localChange) bool {
	hasAny := func(differences ...Difference) bool { return slices.ContainsFunc(differences, v.has) }
	switch {
	case v.Score < leastEdited:
		return true
	case v.has(Reframed) && r.innerFile.size == r.outerFile.size && v.Score < 0.97: // the camera moved
		return true
	case v.has(Reframed) && v.has(Skewed) && local.found && v.Score < 0.8: // another viewpoint
		return true
	case hasAny(Tilted, Skewed) && local.found && v.Score < 0.5: // bent to fit, and still half of it differs
		return true
	case hasAny(Hue, Saturation) && local.found && v.Score < 0.62: // two plain pictures that share a watermark or a logo
		return true
	case hasAny(Brightness, Hue, Saturation, Reframed) && isFeatureless(r.inner[luma]): // another flag, or another gradient
		return true
	case hasAny(Embedded, Extracted) && !local.isFilling && v.Score > 0.6: // a seam shows that it was pasted in, and may have been cut to fit
		return false
	default:
		return local.onBothSides
	}
}

// isFeatureless is true of a picture that changes along one direction at most, and so is all in its colours.
func isFeatureless(p plane.Plane) bool {
	const side = 24
	coarse := p.Scaled(image.Pt(side, side), plane.Area)
	var xx, xy, yy float64
	for y := range side - 1 {
		row, below := coarse.Row(y), coarse.Row(y+1)
		for x := range side - 1 {
			across := float64(row[x+1] - row[x] + below[x+1] - below[x])
			down := float64(below[x] - row[x] + below[x+1] - row[x+1])
			xx += across * across
			xy += across * down
			yy += down * down
		}
	}
	// The lesser eigenvalue of the structure tensor.
	least := (xx+yy)/2 - math.Hypot((xx-yy)/2, xy)
	return least < side*side+(xx+yy)/500
}

// areLabels reports whether the marks are a line of text along the top or the bottom of a photo, or one along
// each, as when one seller's name has replaced another's. Several lines are a conversation on its wallpaper.
func (m *marks) areLabels() bool {
	const (
		band        = 0.3  // of the height
		tallest     = 0.17 // likewise
		shortest    = 0.15 // of the width
		smallestBox = 0.002
	)
	type line struct{ length, top, bottom float64 }
	upper, lower := line{top: 1}, line{top: 1}
	for _, box := range m.regions() {
		if box.Width*box.Height < smallestBox {
			continue
		}
		l := &upper
		if box.Y > 1-band {
			l = &lower
		}
		l.length += box.Width
		l.top = min(l.top, box.Y)
		l.bottom = max(l.bottom, box.Y+box.Height)
		isWide := box.Width*float64(m.size.X) > 1.5*box.Height*float64(m.size.Y)
		if !isWide || l.bottom-l.top > tallest {
			return false
		}
	}
	return upper.bottom < band && max(upper.length, lower.length) >= shortest && paperShare(m.a[luma], m.covered) < 0.5
}

func (m *marks) areInCorner() bool {
	const margin = 4
	b := m.bounds
	return (b.Min.X < margin) != (b.Max.X > m.size.X-margin) && (b.Min.Y < margin) != (b.Max.Y > m.size.Y-margin)
}

// areOtherWords reports whether the marks are small, lie on a plain ground, and are ink in one
// picture here and in the other there, as two slogans on one shirt are.
func (m *marks) areOtherWords() bool {
	const plain, ink = 16, 50
	if m.share > 0.04 {
		return false
	}
	var agreeing []float32
	var differing []int
	for y := m.bounds.Min.Y; y < m.bounds.Max.Y; y++ {
		for i := y*m.size.X + m.bounds.Min.X; i < y*m.size.X+m.bounds.Max.X; i++ {
			if m.differs[i] {
				differing = append(differing, i)
			} else if i%5 == 0 {
				agreeing = append(agreeing, m.a[luma].Pix[i])
			}
		}
	}
	ground := percentile(agreeing, 0.5)
	if percentile(agreeing, 0.7)-percentile(agreeing, 0.3) > plain {
		return false
	}
	onlyInA, onlyInB := 0, 0
	for _, i := range differing {
		a, b := plane.Abs(m.a[luma].Pix[i]-ground), plane.Abs(m.b[luma].Pix[i]-ground)
		if a > ink && b < plain {
			onlyInA++
		} else if b > ink && a < plain {
			onlyInB++
		}
	}
	return 10*min(onlyInA, onlyInB) > len(differing)
}

// coverTheObject reports whether both pictures are an object on a plain ground, and much of each
// object differs. Two products of one shape agree in little but their outline.
func (m *marks) coverTheObject() bool {
	const fromGround = 16
	if m.share < 0.04 {
		return false
	}
	for _, t := range []*tile{m.a, m.b} {
		if paperShare(t[luma], m.covered) < 0.6 {
			return false
		}
		var sample []float32
		for i := 0; i < len(t[luma].Pix); i += 61 {
			sample = append(sample, t[luma].Pix[i])
		}
		ground := percentile(sample, 0.5)
		object, differing := 0, 0
		for i, level := range t[luma].Pix {
			if !m.covered[i] || plane.Abs(level-ground) <= fromGround {
				continue
			}
			object++
			if m.differs[i] {
				differing++
			}
		}
		if 5*differing <= 2*object {
			return false
		}
	}
	return true
}
