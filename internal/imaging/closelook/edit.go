package closelook

import (
	"cmp"
	"math"
	"slices"

	"github.com/nearset-search/nearset/internal/imaging/plane"
)

const (
	// The share of the detail that must agree, for pictures to be related at all, and for one to be made from the other.
	leastSimilar = 0.25
	leastEdited  = 0.33
)

// compareAsEdits judges two files that are not plain copies. mismatch is why not, if they were tried as such.
func compareAsEdits(a, b *file, placement plane.Projection, mismatch *mismatch) (Verdict, error) {
	shareOfA, _ := placement.Overlap()
	shareOfB, _ := placement.Inverse().Overlap()
	if max(shareOfA, shareOfB) == 0 {
		return Verdict{}, nil
	}
	swapped := shareOfB > shareOfA
	if swapped {
		a, b, placement = b, a, placement.Inverse()
		mismatch.reverse()
	}
	r, err := register(a, b, placement)
	if err != nil {
		return Verdict{}, err
	}
	verdict := r.judge(mismatch)
	if verdict.Relation == Edited && verdict.Better == Neither {
		if verdict.Earlier, err = r.earlierOfTurned(); err != nil {
			return Verdict{}, err
		}
	}
	if swapped {
		return verdict.Reversed(), nil
	}
	return verdict, nil
}

// judge names each difference of the outer picture, B, from the inner, A.
func (r *registration) judge(mismatch *mismatch) Verdict {
	blurrier := r.matchBlur()
	score, agreeing := r.agreement()
	if Debug != nil {
		Debug("score %.2f blurrier %v placement %.3f", score, blurrier, r.toOuter)
	}
	if score < leastSimilar && mismatch == nil || score < leastSimilar/2 {
		return Verdict{Score: score}
	}
	verdict := Verdict{Relation: Edited, Score: score, Differences: r.poseChanges()}
	slanted := slices.Contains(verdict.Differences, Tilted) || slices.Contains(verdict.Differences, Skewed)
	framing, widerSide := r.frameChanges(slanted)
	tones, fullerSide := toneChanges(&r.inner, &r.laid, agreeing)
	verdict.Differences = slices.Concat(verdict.Differences, framing, tones)
	verdict.name(blurrier, Blurred)
	verdict.name(r.flattened, Flattened)

	a, b := r.inner, r.laid
	if len(tones) > 0 {
		a, b = matchTones(a, b, agreeing)
	}
	slip := float32(0.5)
	if r.toOuter == plane.Identity && blurrier == Neither {
		slip = 0.25
	}
	marks := findMarks(&a, &b, r.covered, slip)
	marked, found := marks.owner(longer(marks.size) / 16)
	inPrint := found && marks.areAmongPrint()
	// No map of tones is perfect, and its errors follow the picture's own outlines.
	found = found && (len(tones) == 0 || score < 0.97)
	if !found {
		marked = Neither
	}
	if Debug != nil {
		Debug("marks %v share %.3f", marks.outlines, marks.share)
	}
	isPlain := len(without(verdict.Differences, Resized)) == 0
	if !found && isPlain && mismatch.isLocal() {
		// The difference is too small to be seen at this size.
		marks = findMarks(&mismatch.a, &mismatch.b, slices.Repeat([]bool{true}, len(mismatch.a[luma].Pix)), 0)
		marked, found = marks.owner(1)
		inPrint = marks.areAmongPrint()
		if !found && !mismatch.transparency {
			verdict.Differences = append(verdict.Differences, Content)
		}
	}
	switch {
	case score < leastEdited, found && marked == Neither, inPrint:
		verdict.Relation, marked = Similar, Neither
		verdict.Differences = append(without(verdict.Differences, Content), Content)
	case found:
		verdict.name(marked, marks.kind(marked))
	case isPlain && mismatch != nil && mismatch.transparency:
		verdict.Differences = append(verdict.Differences, Transparency)
	}
	if slices.Contains(framing, Reframed) && r.innerFile.size == r.outerFile.size && score < 0.97 {
		verdict.Relation = Similar // the camera moved
	}
	verdict.Better = cmp.Or(widerSide, marked.other(), r.flattened.other(), blurrier.other(), fullerSide, r.finerSide())
	if mismatch != nil && verdict.Better == Neither {
		verdict.Better = mismatch.richer
	}
	return verdict
}

// name adds an edit that one side has had.
func (v *Verdict) name(edited Side, edit Difference) {
	if edited == A {
		edit = edit.opposite()
	}
	if edited != Neither && !slices.Contains(v.Differences, edit) && !slices.Contains(v.Differences, edit.opposite()) {
		v.Differences = append(v.Differences, edit)
	}
}

// kind tells a caption, and the plain end of a broken download, from other marks.
func (m *marks) kind(owner Side) Difference {
	t := [...]*tile{A: m.a, B: m.b}[owner]
	wide := m.bounds.Dx() > m.size.X*9/10
	switch {
	case wide && m.bounds.Max.Y > m.size.Y*19/20 && paperShare(t[luma], m.differs) > 0.95:
		return Wiped
	case m.bounds.Dx() > m.size.X/2 && (m.bounds.Max.Y < m.size.Y/3 || m.bounds.Min.Y > m.size.Y*2/3):
		return Captioned
	default:
		return Overlaid
	}
}

// finerSide returns the file that spends clearly more pixels on the same scene.
func (r *registration) finerSide() Side {
	_, middle := r.toOuter.Overlap()
	switch ratio := math.Abs(r.toOuter.AreaScale(middle)) * area(r.outerFile.size) / area(r.innerFile.size); {
	case ratio > 1.2:
		return B
	case ratio < 1/1.2:
		return A
	default:
		return Neither
	}
}

// matchTones recolours whichever picture predicts the other better.
func matchTones(a, b tile, pixels []int) (tile, tile) {
	forward, forwardError := fitTones(&a, &b, pixels)
	backward, backwardError := fitTones(&b, &a, pixels)
	if forwardError <= backwardError {
		return forward.apply(&a), b
	}
	return a, backward.apply(&b)
}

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

// agreement returns the share of the detail that is the same in both pictures, and a sample of the pixels where nothing clearly differs.
func (r *registration) agreement() (score float32, pixels []int) {
	a, b := r.inner[luma].Smoothed(spreading), r.laid[luma].Smoothed(spreading)
	var agreeing, detailed float32
	r.windows(1200, func(left, top int) {
		s := plane.CompareSlopes(a, b, left, top, window)
		weight := detailWeight(s)
		weight *= weight
		likeness := min(max((s.Correlation()-0.6)/0.25, 0), 1)
		agreeing += weight * likeness
		detailed += weight
		if likeness > 0.5 || weight < 0.1 {
			pixels = append(pixels, (top+window/2)*a.Width+left+window/2)
		}
	})
	const blank = 0.3 // windows that agree, to stand for a picture without detail
	return (agreeing + blank) / (detailed + blank), pixels
}
