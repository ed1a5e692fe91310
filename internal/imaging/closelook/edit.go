package closelook

import (
	"cmp"
	"math"
	"slices"

	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/imaging/plane"
)

const (
	// The share of the detail that must agree, for pictures to be related at all, and for one to be made from the other.
	leastSimilar = 0.25
	leastEdited  = 0.33
)

// compareAsEdits judges two files that are not plain copies. mismatch is why not, if they were tried as such.
func compareAsEdits(a, b *file, placement plane.Projection, mismatch *mismatch) (finding, error) {
	shareOfA, _ := placement.Overlap()
	shareOfB, _ := placement.Inverse().Overlap()
	switch {
	case max(shareOfA, shareOfB) == 0:
		return finding{}, nil
	case shareOfA >= shareOfB:
		return compareInnerWithOuter(a, b, placement, mismatch)
	}
	mismatch.reverse()
	found, err := compareInnerWithOuter(b, a, placement.Inverse(), mismatch)
	return finding{found.Reversed(), found.reversed()}, err
}

func compareInnerWithOuter(inner, outer *file, placement plane.Projection, mismatch *mismatch) (finding, error) {
	r, err := register(inner, outer, placement)
	if err != nil {
		return finding{}, err
	}
	found := r.judge(mismatch)
	if found.Relation == Edited && found.Better == Neither {
		found.Earlier, err = r.earlierOfTurned()
	}
	return found, err
}

// judge names each difference of the outer picture, B, from the inner, A.
func (r *registration) judge(mismatch *mismatch) finding {
	blurrier := r.matchBlur()
	windows := r.judgeWindows()
	score := shareAgreeing(windows)
	if score < leastSimilar {
		return finding{Verdict: Verdict{Score: score}}
	}
	verdict := Verdict{Relation: Edited, Score: score, Differences: r.poseChanges()}
	if slot, found := r.sharedSlot(windows); found {
		verdict.Relation = Similar
		verdict.Differences = append(verdict.Differences, Content)
		return finding{verdict, Located{Aligned: true, Placement: r.toOuter, Regions: []picture.Region{regionOf(slot, r.inner[luma].Size())}}}
	}
	agreeing := r.pixelsAgreeing(windows)
	framing, wider := r.frameChanges(verdict.has(Tilted) || verdict.has(Skewed))
	tones, fuller := toneChanges(&r.inner, &r.laid, agreeing)
	verdict.Differences = slices.Concat(verdict.Differences, framing, tones)
	verdict.name(blurrier, Blurred)
	verdict.name(r.flattened, Flattened)

	recoloured := len(tones) > 0
	marks := r.marks(recoloured, blurrier != Neither, agreeing)
	local := marks.localChange(recoloured, score)
	if isPlain := len(without(verdict.Differences, Resized)) == 0; isPlain && mismatch.isLocal() && local.kind != Captioned {
		// A mark may be too small to be seen at this size, and so may one of the two places of something that moved.
		if fine := mismatch.localChange(); !local.found || fine.onBothSides && len(mismatch.regions) <= 2 {
			local = fine
		}
	}
	switch {
	case r.isOnlySimilar(verdict, local):
		verdict.Relation = Similar
		verdict.Differences = append(verdict.Differences, Content)
		local.side = Neither
	case local.side != Neither:
		verdict.name(local.side, local.kind)
	case local.found:
		verdict.Differences = append(verdict.Differences, local.kind)
	}

	verdict.Better = cmp.Or(wider, local.side.other(), r.flattened.other(), blurrier.other(), fuller, r.finerSide())
	if mismatch != nil {
		verdict.Better = cmp.Or(verdict.Better, mismatch.richer)
	}
	located := Located{Aligned: true, Placement: r.toOuter}
	switch {
	case mismatch.isLocal():
		located.Regions = mismatch.regions
	case local.found:
		located.Regions = marks.regions()
	}
	return finding{verdict, located}
}

// A localChange is a difference in a part of the pictures.
type localChange struct {
	found       bool
	kind        Difference
	side        Side // that it was laid on, if that is clear
	onBothSides bool // each has something of its own
	isFilling   bool // of a form or a page
}

func (r *registration) marks(recoloured, blurred bool, agreeing []int) *marks {
	a, b := r.inner, r.laid
	if recoloured {
		a, b = matchTones(a, b, agreeing)
	}
	slip := float32(0.5) // pixels
	if r.toOuter == plane.Identity && !blurred {
		slip = 0.25
	}
	return findMarks(&a, &b, r.covered, slip)
}

func (m *marks) localChange(recoloured bool, score float32) localChange {
	owner, found := m.owner(longer(m.size) / 16)
	if found && owner == Neither {
		owner = m.barOwner()
	}
	areOtherWords := found && m.areOtherWords()
	switch {
	case (areOtherWords || found && owner == Neither) && m.areLabels():
		return localChange{found: true, kind: Captioned}
	case areOtherWords, found && m.areAmongPrint(), score < 0.85 && (m.fillOnePage(owner) || m.coverTheObject()):
		return localChange{found: true, onBothSides: true, isFilling: true}
	case !found, recoloured && score > 0.97: // no map of tones is perfect, and its errors follow the picture's own outlines
		return localChange{}
	case owner == Neither && recoloured && m.share < 0.004: // specks of noise
		return localChange{}
	default:
		return localChange{found: true, kind: m.kind(owner), side: owner, onBothSides: owner == Neither}
	}
}

func (m *mismatch) localChange() localChange {
	var owners [3]bool // by side
	for i, s := range m.spots {
		marks := findMarks(&s.a, &s.b, slices.Repeat([]bool{true}, len(s.a[luma].Pix)), 0)
		owner, found := marks.owner(1)
		isNudged := len(m.regions) == 1 && marks.cancelOut()
		if isWorst := i == 0; isWorst && (marks.areAmongPrint() || found && owner == Neither || isNudged) {
			return localChange{found: true, onBothSides: true}
		}
		owners[owner] = true
	}
	switch {
	case owners[A] && owners[B]: // as when something moved
		return localChange{found: true, onBothSides: true}
	case owners[A]:
		return localChange{found: true, kind: Overlaid, side: A}
	case owners[B]:
		return localChange{found: true, kind: Overlaid, side: B}
	case m.transparency:
		return localChange{found: true, kind: Transparency}
	default:
		return localChange{found: true, kind: Content}
	}
}

func (v *Verdict) has(difference Difference) bool { return slices.Contains(v.Differences, difference) }

// name adds an edit that one side has had.
func (v *Verdict) name(edited Side, edit Difference) {
	if edited == A {
		edit = edit.opposite()
	}
	if edited != Neither && !v.has(edit) && !v.has(edit.opposite()) {
		v.Differences = append(v.Differences, edit)
	}
}

// kind tells a caption, and the plain end of a broken download, from other marks.
func (m *marks) kind(owner Side) Difference {
	if owner == Neither {
		return Content
	}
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
