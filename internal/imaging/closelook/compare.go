package closelook

import (
	"errors"
	"image"
	"iter"
	"time"

	"github.com/nearset-search/nearset/internal/imaging/fingerprint"
	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/imaging/plane"
)

// Compare judges two files. placement says roughly where the places of a lie in b, or is nil if that is not known.
func Compare(a, b *picture.File, placement *plane.Projection) (Verdict, error) {
	first, second := open(a), open(b)
	found, err := compareFirstFrames(first, second, placement)
	verdict := found.Verdict
	if err != nil || verdict.Relation == Unrelated {
		return verdict, err
	}
	if first.Frames > 1 || second.Frames > 1 {
		verdict = compareLaterFrames(first, second, verdict)
	}
	if verdict.Relation == Edited && !first.Taken.IsZero() && !second.Taken.IsZero() && !first.Taken.Equal(second.Taken) {
		verdict.Relation = Similar // two shots
	}
	// A file that shows a JPEG's own rounding was decoded from it, and its further bits hold nothing.
	decoded := verdict.AHoldsB && verdict.BHoldsA && !verdict.has(Resaved) && (first.grid.known || second.grid.known)
	verdict.AHoldsB = verdict.AHoldsB && !first.Damaged && (decoded || first.isDeepEnoughFor(second))
	verdict.BHoldsA = verdict.BHoldsA && !second.Damaged && (decoded || second.isDeepEnoughFor(first))
	if a.Format != b.Format {
		verdict.Differences = append(verdict.Differences, Converted)
	}
	if len(verdict.Differences) == 0 {
		verdict.Differences = []Difference{Recompressed}
	}
	return verdict, nil
}

// Memory is an upper estimate of the bytes that comparing two files needs, beyond the files.
func Memory(a, b *picture.File) int64 {
	const workspace = 48 << 20
	const flattened = 3 // bytes a pixel, for a copy on another backdrop
	total := int64(workspace)
	for _, file := range []*picture.File{a, b} {
		total += file.FramesMemory(0)
		if file.Facts().Transparent {
			total += flattened * int64(file.Width) * int64(file.Height)
		}
	}
	return total
}

// A file is one side of a comparison.
type file struct {
	picture.Facts
	source *picture.File
	size   image.Point
	grid   grid

	first *picture.Frame // the largest decoding so far
}

func open(source *picture.File) *file {
	return &file{Facts: source.Facts(), source: source, size: image.Pt(source.Width, source.Height), grid: gridOf(source)}
}

// firstFrame has at least side pixels along its longer side, if the file has.
func (f *file) firstFrame(side int) (view, error) {
	side = min(side, longer(f.size))
	if f.first != nil && max(f.first.Width, f.first.Height) >= side {
		return view{f, f.first}, nil
	}
	f.first = nil
	for frame, err := range f.source.Frames(side) {
		f.first = frame
		return view{f, frame}, err
	}
	return view{}, errors.New("it has no picture")
}

// seenDepth is the bits of a sample that are compared.
const seenDepth = 8

// isDeepEnoughFor is false if other may hold what a look at 8 bits cannot see.
func (f *file) isDeepEnoughFor(other *file) bool {
	return other.Depth <= seenDepth || (other.Coding == picture.Lossy && f.Depth >= other.Depth)
}

// A finding is all that a comparison of first frames learns.
type finding struct {
	Verdict
	Located
}

func compareFirstFrames(a, b *file, placement *plane.Projection) (finding, error) {
	var mismatch *mismatch
	if haveOneShape(a.size, b.size) && (placement == nil || isNearIdentity(*placement)) {
		verdict, failure, err := compareAsCopies(a, b)
		if err != nil || failure == nil {
			return finding{verdict, Located{Aligned: true, Placement: plane.Identity}}, err
		}
		mismatch = failure
	}
	if placement == nil {
		aligned, err := align(a.source, b.source)
		if err != nil {
			return finding{}, err
		}
		placement = &aligned
	}
	switch {
	case !isNearIdentity(*placement):
		mismatch = nil
	case mismatch.isLocal():
		placement = &plane.Identity
	}
	found, err := compareAsEdits(a, b, *placement, mismatch)
	differsAllOver := mismatch != nil && !mismatch.isLocal()
	if differsAllOver && found.Relation == Edited && !found.has(Grey) && !found.has(Colour) {
		if mismatch.resaturated && !found.has(Hue) && !found.has(Saturation) {
			found.Differences = append(found.Differences, Saturation)
		}
		// The bands of a poor palette pass for outlines and detail.
		if a.isFullColourOf(b) {
			found.Better = A
		} else if b.isFullColourOf(a) {
			found.Better = B
		}
	}
	return found, err
}

// isNearIdentity is generous, since keypoints on a page of print can be well out.
func isNearIdentity(placement plane.Projection) bool { return placement.Gap(plane.Identity) < 0.45 }

// align finds where the places of a lie in b, or takes them to be the same.
func align(a, b *picture.File) (plane.Projection, error) {
	var prints [2]*fingerprint.Fingerprint
	for i, file := range []*picture.File{a, b} {
		pic, err := file.Picture(fingerprint.Side)
		if err != nil {
			return plane.Identity, err
		}
		prints[i], _ = fingerprint.Load(fingerprint.Make(pic))
	}
	if match, aligned := fingerprint.Align(prints[0], prints[1]); aligned {
		return match.Placement, nil
	}
	return plane.Identity, nil
}

// isFullColourOf reports whether other could be f reduced to a palette.
func (f *file) isFullColourOf(other *file) bool {
	return other.Coding == picture.Palette && f.Coding != picture.Palette && f.size.X >= other.size.X
}

// compareAsCopies decodes no more of a much larger file than the smaller one can show, unless that leaves a doubt.
func compareAsCopies(a, b *file) (verdict Verdict, failure *mismatch, err error) {
	const oversampling = 4
	for _, side := range []int{oversampling * min(longer(a.size), longer(b.size)), max(longer(a.size), longer(b.size))} {
		viewA, errA := a.firstFrame(side)
		viewB, errB := b.firstFrame(side)
		if err := errors.Join(errA, errB); err != nil {
			return verdict, nil, err
		}
		verdict, failure = compareViews(viewA, viewB)
		whole := viewA.isWhole() && viewB.isWhole()
		if whole || verdict.AHoldsB || verdict.BHoldsA || (failure != nil && failure.recoloured) {
			break
		}
	}
	return verdict, failure, nil
}

// compareLaterFrames amends the verdict on the first frames.
func compareLaterFrames(a, b *file, verdict Verdict) Verdict {
	if verdict.Relation == Copy && a.Frames == b.Frames {
		if all, same := compareEveryFrame(a, b, verdict); same {
			return all
		}
	} else if a.Frames == b.Frames {
		return verdict
	}
	verdict.AHoldsB, verdict.BHoldsA = false, false
	verdict.Differences = append(without(verdict.Differences, Resaved), Frames)
	switch {
	case a.Frames == 1:
		verdict.Relation = min(verdict.Relation, Edited)
		verdict.Better = B
	case b.Frames == 1:
		verdict.Relation = min(verdict.Relation, Edited)
		verdict.Better = A
	default:
		verdict.Relation = Similar
	}
	return verdict
}

// compareEveryFrame reports whether each frame is a copy of its counterpart, and shown
// as long. A frame that cannot be decoded is not.
func compareEveryFrame(a, b *file, verdict Verdict) (Verdict, bool) {
	const timing = 10 * time.Millisecond // a GIF's unit
	a.first, b.first = nil, nil
	nextOfB, stop := iter.Pull2(b.source.Frames(0))
	defer stop()
	seen := 0
	for frameA, errA := range a.source.Frames(0) {
		frameB, errB, more := nextOfB()
		if errA != nil || errB != nil || !more || (frameA.Delay-frameB.Delay).Abs() >= timing || !haveOneShape(frameA.Native, frameB.Native) {
			return verdict, false
		}
		seen++
		if seen == 1 {
			continue
		}
		frame, failure := compareViews(view{a, frameA}, view{b, frameB})
		if failure != nil {
			return verdict, false
		}
		verdict.AHoldsB = verdict.AHoldsB && frame.AHoldsB
		verdict.BHoldsA = verdict.BHoldsA && frame.BHoldsA
		if !frame.has(Resaved) {
			verdict.Differences = without(verdict.Differences, Resaved)
		}
		if verdict.Better == Neither {
			verdict.Better = frame.Better
		}
	}
	return verdict, seen == a.Frames
}

// haveOneShape reports whether one size is the other scaled evenly, and rounded.
func haveOneShape(a, b image.Point) bool {
	if a.X*a.Y < b.X*b.Y {
		a, b = b, a
	}
	const rounding = 1.5 // pixels
	skew := float64(b.X*a.Y - b.Y*a.X)
	return a.X >= b.X && a.Y >= b.Y && max(skew, -skew) <= rounding*float64(longer(a))
}

func longer(size image.Point) int { return max(size.X, size.Y) }
