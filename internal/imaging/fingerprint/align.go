package fingerprint

import (
	"cmp"
	"math"
	"slices"

	"github.com/nearset-search/nearset/internal/base/vector"
	"github.com/nearset-search/nearset/internal/imaging/plane"
)

// Match is the evidence that two images were made from one picture.
type Match struct {
	// Placement takes a place in the first image to the same place in the second.
	Placement plane.Projection `json:"placement"`

	// Score is the share of the thumbnails' detail that agrees where they overlap, from 0 to 1.
	Score float32 `json:"score"`

	// Distance is the root of the mean squared difference of the frames' greys, up to FarApart.
	Distance float32 `json:"distance"`
}

// FarApart is a Distance that no resized or recompressed copy has.
const FarApart = 6

// Compare orders matches, the likeliest first. Among frames of one scene, only the Distance tells a copy.
func (m Match) Compare(other Match) int {
	return cmp.Or(cmp.Compare(m.Distance, other.Distance), cmp.Compare(other.Score, m.Score))
}

const (
	// leastOverlap is how much of one picture, at least, must lie in the other.
	leastOverlap = 0.3
	// leastArea is the smallest share of a picture that another can be said to fill. Less is a logo or a sticker.
	leastArea = 0.015

	fewestInliers = 4
	manyInliers   = 12

	// The thumbnails must agree more, the fewer keypoints do.
	scoreWithMany = 0.2
	scoreWithFew  = 0.45
	scoreWithNone = 0.7
)

// Align finds where one picture lies in another. What it accepts is worth a close look
// at the files; it does not tell a copy from another filling of the same layout.
func Align(a, b *Fingerprint) (Match, bool) {
	// Lines of print and other repeats can mislead keypoints, so the plainer placement wins a tie.
	const tie = 0.02
	match, found := alignWhole(a.thumbnail, b.thumbnail)
	if match.Score < 1-tie {
		if local, ok := alignKeypoints(a, b); ok && (!found || local.Score >= match.Score+tie) {
			match, found = local, true
		}
	}
	if !found {
		return Match{}, false
	}
	frameA, frameB := a.Frame(), b.Frame()
	squares := vector.Dot(frameA, frameA) + vector.Dot(frameB, frameB) - 2*vector.Dot(frameA, frameB)
	match.Distance = min(plane.Sqrt(float32(squares)/FrameBytes), FarApart)
	return match, true
}

func alignKeypoints(a, b *Fingerprint) (best Match, found bool) {
	for _, guess := range guessPlacements(a, b) {
		placement := b.toPlaces().After(guess.placement).After(a.toPlaces().Inverse())
		if !overlapsEnough(placement) {
			continue
		}
		score := agreement(a.thumbnail, b.thumbnail, placement)
		needed := scoreWithFew - (scoreWithFew-scoreWithMany)*min(float32(guess.inliers-fewestInliers)/(manyInliers-fewestInliers), 1)
		if score >= needed && score > best.Score {
			best, found = Match{Placement: placement, Score: score}, true
		}
	}
	return best, found
}

func overlapsEnough(placement plane.Projection) bool {
	shareOfA, middle := placement.Overlap()
	shareOfB, _ := placement.Inverse().Overlap()
	scale := math.Abs(placement.AreaScale(middle))
	return max(shareOfA, shareOfB) >= leastOverlap && min(scale, 1/scale) >= leastArea
}

// alignWhole lays one thumbnail over the other in each orientation.
func alignWhole(a, b thumbnail) (Match, bool) {
	const leastCorrelation = 0.8
	outlineA, outlineB := a.outline(), b.outline()
	turn, likeness := 0, float32(-1)
	for o := range plane.Orientations {
		// A symmetric picture is taken to be upright.
		if l := outlineA.turned(o).likeness(outlineB); l > likeness+0.02 {
			turn, likeness = o, l
		}
	}
	// Peeling the margins sees through a border, but may peel two copies unequally.
	placements := []plane.Projection{plane.Identity}
	if likeness >= leastCorrelation {
		orientation := plane.Orientations[turn].Inverse()
		placements = append(placements, orientation, b.toFrame().After(orientation).After(a.toFrame().Inverse()))
	}
	var best Match
	for _, placement := range slices.Compact(placements) {
		if score := agreement(a, b, placement); score > best.Score+0.03 {
			best = Match{Placement: placement, Score: score}
		}
	}
	return best, best.Score >= scoreWithNone
}

// agreement compares two thumbnails in small windows, on the coarser of their grids.
func agreement(a, b thumbnail, placement plane.Projection) float32 {
	toB := b.toFrame().Inverse().After(placement).After(a.toFrame())
	_, middle := toB.Overlap()
	zoom := math.Sqrt(math.Abs(toB.AreaScale(middle)))
	if zoom < 1 {
		a, b = b, a
		toB, zoom = toB.Inverse(), 1/zoom
	}
	if !(zoom < thumbnailSide) {
		return 0
	}
	lumaB := b.plane()
	if zoom > 1.2 {
		lumaB = lumaB.Smoothed(plane.Gaussian(0.45 * math.Sqrt(zoom*zoom-1)))
	}
	lumaA := a.plane()
	lumaB = plane.Warp(thumbnailSize, toB, lumaB)[0]

	const (
		window = 2
		noise  = 40 // the energy of a window's slopes that counts for half a window
	)
	var agreeing, detailed float32
	for top := 0; top+window < thumbnailSide; top += window {
		for left := 0; left+window < thumbnailSide; left += window {
			if !toB.At(plane.PlaceOf(left+1, top+1, thumbnailSize)).Inside(zoom / thumbnailSide) {
				continue
			}
			s := plane.CompareSlopes(lumaA, lumaB, left, top, window)
			weight := (s.AA + s.BB) / (s.AA + s.BB + noise)
			likeness := max(s.Correlation(), 0)
			agreeing += weight * likeness * likeness * likeness * likeness
			detailed += weight
		}
	}
	if detailed < 1 {
		return flatAgreement(a, b)
	}
	return agreeing / detailed
}

// flatAgreement is 1 for two pictures without detail that have the same colour, and otherwise 0.
func flatAgreement(a, b thumbnail) float32 {
	const tolerance = 4
	for c := range a.colour {
		if math.Abs(float64(a.colour[c])-float64(b.colour[c])) > tolerance {
			return 0
		}
	}
	if a.outline().likeness(b.outline()) < 0.9 {
		return 0
	}
	return 1
}
