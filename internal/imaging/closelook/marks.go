package closelook

import (
	"image"

	"github.com/nearset-search/nearset/internal/imaging/plane"
)

// marks are the places where two registered pictures differ, and whose they are.
//
// Whatever is laid on a picture brings its own outline: crossing into it, the overlaid
// picture jumps and the other goes on. An object that moved, or another word in the
// same place, leaves outlines in both.
type marks struct {
	a, b    *tile
	covered []bool
	size    image.Point

	distance plane.Plane
	differs  []bool

	share    float32 // of the covered pixels, those that differ
	outlines [3]int  // by side, the pixels of outline that are clearly in that picture alone
	bounds   image.Rectangle

	// rim counts the steps into the marks, and busyRim those that come from detail.
	rim, busyRim int
}

func findMarks(a, b *tile, covered []bool, slip float32) *marks {
	m := &marks{a: a, b: b, covered: covered, size: a[luma].Size()}
	m.findDifferences(slip)
	m.traceOutlines()
	return m
}

// findDifferences allows the pictures to be slip pixels apart, and as noisy as they typically are.
func (m *marks) findDifferences(slip float32) {
	const floor = 9
	m.distance = plane.New(m.size)
	for c := range opacity {
		for i, d := range m.a[c].Minus(m.b[c]).Smoothed(damping[c]).Pix {
			m.distance.Pix[i] += plane.Abs(d)
		}
	}
	// An edge counts only as far as both pictures have it.
	steepA, steepB := steepness(m.a), steepness(m.b)
	steep := steepA.Pix
	var everywhere, busy []float32
	for i := range steep {
		if steepB.Pix[i] < steep[i] {
			steep[i] = steepB.Pix[i]
		}
		if i%7 == 0 && m.covered[i] {
			everywhere = append(everywhere, m.distance.Pix[i])
			if steep[i] > 8 {
				busy = append(busy, m.distance.Pix[i]/steep[i])
			}
		}
	}
	noise := floor + 3.5*min(percentile(everywhere, 0.5), 12)
	slip = max(slip, min(2.5*percentile(busy, 0.4), 1.5))

	m.differs = make([]bool, len(steep))
	differing, all := 0, 1
	for i, d := range m.distance.Pix {
		if !m.covered[i] {
			continue
		}
		all++
		if d > noise+slip*steep[i] {
			m.differs[i] = true
			differing++
			x, y := i%m.size.X, i/m.size.X
			m.bounds = m.bounds.Union(image.Rect(x, y, x+1, y+1))
		}
	}
	m.share = float32(differing) / float32(all)
}

var spreading = plane.Gaussian(1.2)

// steepness is the size of the luma's slope, spread over the pixels near it.
func steepness(t *tile) plane.Plane {
	p := t[luma]
	steep := plane.New(p.Size())
	for i := range len(p.Pix) - p.Width - 1 {
		steep.Pix[i] = plane.Abs(p.Pix[i+1]-p.Pix[i]) + plane.Abs(p.Pix[i+p.Width]-p.Pix[i])
	}
	return steep.Smoothed(spreading)
}

// traceOutlines steps into each mark from the wide areas that agree. Within a mark the
// pictures agree here and there by chance, and that tells nothing.
func (m *marks) traceOutlines() {
	const (
		depth     = 3 // pixels into the mark, within which its outline lies
		clearance = 7 // pixels that must agree on the way to it
		clearly   = 2.5
		district  = 20 // pixels along a side
	)
	if m.share == 0 {
		return
	}
	frame := image.Rectangle{Max: m.size}
	districts := map[image.Point][3]int{}
	for y := m.bounds.Min.Y; y < m.bounds.Max.Y; y++ {
		for x := m.bounds.Min.X; x < m.bounds.Max.X; x++ {
			at := y*m.size.X + x
			if !m.differs[at] {
				continue
			}
			for _, inward := range [...]image.Point{{1, 0}, {-1, 0}, {0, 1}, {0, -1}} {
				step := inward.Y*m.size.X + inward.X
				here := image.Pt(x, y)
				if !here.Sub(inward.Mul(clearance)).In(frame) || !here.Add(inward.Mul(depth)).In(frame) || !m.agreesBefore(at, step, clearance) {
					continue
				}
				inside, outside := at, at-2*step
				m.rim++
				if m.isBusy(at-3*step, at-clearance*step) {
					m.busyRim++
				}
				for n := 1; n <= depth; n++ {
					if m.distance.Pix[at+n*step] > m.distance.Pix[inside] {
						inside = at + n*step
					}
				}
				jumpA, jumpB := colourDistance(m.a, inside, m.a, outside), colourDistance(m.b, inside, m.b, outside)
				votes := districts[here.Div(district)]
				if jumpA > clearly*jumpB+6 {
					votes[A]++
				} else if jumpB > clearly*jumpA+6 {
					votes[B]++
				}
				districts[here.Div(district)] = votes
			}
		}
	}
	// Texture under a mark casts stray votes, but only among those of the mark's own outline.
	for _, votes := range districts {
		for _, side := range []Side{A, B} {
			if lead := votes[side] - votes[side.other()]; lead >= 3 {
				m.outlines[side] += lead
			}
		}
	}
}

func (m *marks) isBusy(near, far int) bool {
	const noise = 12
	return min(colourDistance(m.a, near, m.a, far), colourDistance(m.b, near, m.b, far)) > noise
}

// agreesBefore reports whether the pixels that lead up to a mark agree, and agree far better than the mark does.
func (m *marks) agreesBefore(at, step, count int) bool {
	for n := 1; n <= count; n++ {
		if m.differs[at-n*step] || !m.covered[at-n*step] {
			return false
		}
		if n > 2 && m.distance.Pix[at-n*step] > m.distance.Pix[at]*0.6 {
			return false
		}
	}
	return true
}

// owner returns the picture that the marks were laid on, or Neither if both have some.
// found is false if they are too few to be more than noise.
func (m *marks) owner(fewest int) (owner Side, found bool) {
	a, b := m.outlines[A], m.outlines[B]
	switch {
	case a+b < fewest:
		return Neither, false
	case a > 4*b:
		return A, true
	case b > 4*a:
		return B, true
	default:
		return Neither, true
	}
}

// cancelOut reports whether the marks are one small patch in which a picture gains what it loses, as when a dot moves a little.
func (m *marks) cancelOut() bool {
	const widest = 40 // pixels
	if m.share == 0 || longer(m.bounds.Size()) > widest {
		return false
	}
	var net, gross float32
	for c := range opacity {
		var sum float32
		for i, differs := range m.differs {
			if differs {
				d := m.a[c].Pix[i] - m.b[c].Pix[i]
				sum += d
				gross += plane.Abs(d)
			}
		}
		net += plane.Abs(sum)
	}
	return net < gross/4
}

// barOwner returns the picture that has a plain bar across its top or bottom, if the marks are all in that.
// Where the bar happens to have the colour of what it covers, their outlines seem to be in both.
func (m *marks) barOwner() Side {
	if m.bounds.Dx() < m.size.X*9/10 || (m.bounds.Max.Y > m.size.Y/4 && m.bounds.Min.Y < m.size.Y*3/4) {
		return Neither
	}
	inBar := make([]bool, len(m.differs))
	for i := m.bounds.Min.Y * m.size.X; i < m.bounds.Max.Y*m.size.X; i++ {
		inBar[i] = true
	}
	switch a, b := paperShare(m.a[luma], inBar), paperShare(m.b[luma], inBar); {
	case a > 0.6 && a > b+0.2:
		return A
	case b > 0.6 && b > a+0.2:
		return B
	default:
		return Neither
	}
}

// areAmongPrint reports whether the marks are small, and lie where both pictures have
// ink on plain paper: a figure or a word that was filled in differently.
func (m *marks) areAmongPrint() bool {
	const reach, ink = 3, 50
	if m.share > 0.04 || paperShare(m.a[luma], m.covered) < 0.5 || paperShare(m.b[luma], m.covered) < 0.5 {
		return false
	}
	inked, all := 0, 0
	for i, differs := range m.differs {
		if !differs {
			continue
		}
		at := image.Pt(i%m.size.X, i/m.size.X)
		near := image.Rectangle{Min: at, Max: at.Add(image.Pt(1, 1))}.Inset(-reach).Intersect(image.Rectangle{Max: m.size})
		a, b := m.a[luma].Summarise(near), m.b[luma].Summarise(near)
		if a.High-a.Low > ink && b.High-b.Low > ink {
			inked++
		}
		all++
	}
	return inked*3 > all*2
}

// fillOnePage reports whether the marks are large, both pictures have something other than
// paper there, and the rest is mostly paper: two photos in the same place of one template.
func (m *marks) fillOnePage(owner Side) bool {
	if m.share < 0.04 {
		return false
	}
	paper := [...]float32{A: paperShare(m.a[luma], m.differs), B: paperShare(m.b[luma], m.differs)}
	// The outline of a square is four times its side.
	if isOutlined := owner != Neither && float32(m.outlines[owner]) > 2*plane.Sqrt(m.share*float32(len(m.differs))); isOutlined {
		// An overlay is plain, covers little but paper, covers a part of something that goes on around it, or is a corner label.
		if paper[owner] > 0.97 || paper[owner.other()] > 0.85 || 20*m.busyRim > m.rim || m.areInCorner() {
			return false
		}
	} else if max(paper[A], paper[B]) > 0.9 {
		return false
	}
	rest := make([]bool, len(m.differs))
	for i, differs := range m.differs {
		rest[i] = m.covered[i] && !differs
	}
	return paperShare(m.a[luma], rest) > 0.6
}

// paperShare returns the largest share of the chosen samples that lie within a band of 16 levels.
func paperShare(p plane.Plane, chosen []bool) float32 {
	var counts [256/8 + 2]int
	most, all := 0, 1
	for i, v := range p.Pix {
		if chosen[i] {
			band := min(max(int(v)/8, 0), 256/8)
			counts[band]++
			counts[band+1]++
			all++
		}
	}
	for _, n := range counts {
		most = max(most, n)
	}
	return float32(most) / float32(all)
}
