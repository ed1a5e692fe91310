package closelook

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/imaging/plane"
)

// compareViews judges two frames of one shape as plain copies, or returns why they are not.
func compareViews(a, b view) (Verdict, *mismatch) {
	if b.Native.X*b.Native.Y > a.Native.X*a.Native.Y {
		verdict, failure := compareViews(b, a)
		failure.reverse()
		return verdict.Reversed(), failure
	}
	if a.isWhole() && haveEqualPixels(a, b) {
		verdict := equalCopies(a.file, b.file)
		verdict.Differences = []Difference{Resaved}
		return verdict, nil
	}
	switch {
	case a.Alpha != nil && b.Alpha == nil:
		return compareFlattened(a, b)
	case a.Alpha == nil && b.Alpha != nil:
		verdict, failure := compareFlattened(b, a)
		failure.reverse()
		return verdict.Reversed(), failure
	}

	o := newOverlay(a, b)
	if failure := o.check(); failure != nil {
		return Verdict{}, failure
	}
	if o.isResized() {
		verdict := o.judgeResized()
		if verdict.AHoldsB && (o.parentIsSharpened() || o.isTooSoftToTell()) {
			return copyOf(Neither, false, Resized), nil
		}
		verdict.AHoldsB = verdict.AHoldsB && !o.hidesPrint()
		return verdict, nil
	}
	return o.judgeSameSize(), nil
}

func haveEqualPixels(a, b view) bool {
	return a.size() == b.size() && bytes.Equal(a.R, b.R) && bytes.Equal(a.G, b.G) && bytes.Equal(a.B, b.B) && bytes.Equal(a.Alpha, b.Alpha)
}

// equalCopies is the verdict on pictures that are equal, but for the habits of decoders.
func equalCopies(a, b *file) Verdict {
	verdict := Verdict{Relation: Copy, Score: 1, AHoldsB: true, BHoldsA: true}
	switch lossyA, lossyB := a.Coding == picture.Lossy, b.Coding == picture.Lossy; {
	case lossyA && !lossyB:
		verdict.Earlier = A
	case lossyB && !lossyA:
		verdict.Earlier = B
	case a.grid.known && b.grid.known && a.grid.coarseness() > b.grid.coarseness(): // coarser steps would have shown
		verdict.Earlier = A
	case a.grid.known && b.grid.known && a.grid.coarseness() < b.grid.coarseness():
		verdict.Earlier = B
	}
	return verdict
}

// compareFlattened judges an opaque view as a copy of one with transparency.
func compareFlattened(transparent, opaque view) (Verdict, *mismatch) {
	backdrop := backdropOf(transparent, opaque, plane.Identity)
	verdict, failure := compareViews(transparent.flattened(backdrop), opaque)
	if failure != nil {
		return verdict, failure
	}
	verdict.Differences = append(verdict.Differences, Flattened)
	verdict.BHoldsA = false
	if verdict.AHoldsB {
		verdict.Better = A
	}
	if backdrop != white && backdrop != black { // someone chose that colour
		verdict.Relation, verdict.AHoldsB = Edited, false
	}
	return verdict, nil
}

// copyOf is the verdict on a copy that has lost something.
func copyOf(better Side, holds bool, differences ...Difference) Verdict {
	return Verdict{
		Relation: Copy, Score: 1, Differences: differences, Better: better, Earlier: better,
		AHoldsB: holds && better == A, BHoldsA: holds && better == B,
	}
}

const (
	// byteError is the most that rounding to bytes, once on each side, gives the luma.
	byteError = 0.6

	// A picture has clearly lost detail if it has this share of the other's, and is ruined at the second.
	lostDetail   = 0.8
	ruinedDetail = 0.6

	// A picture has been sharpened if its outlines are this much stronger than the other's.
	sharpenedGain = 1.06
)

// judgeSameSize finds which of two pictures of one size was made from the other. A is the overlay's parent.
func (o *overlay) judgeSameSize() Verdict {
	files := [...]*file{A: o.parent.file, B: o.child.file}
	roundings := [...]rounding{A: o.spectrum.parentRounding, B: o.spectrum.childRounding}
	detail := [...]float32{A: 1 / o.spectrum.detailRatio(), B: o.spectrum.detailRatio()} // as a share of the other's
	find := func(test func(own, other Side) bool) Side {
		switch a, b := test(A, B), test(B, A); {
		case a && !b:
			return A
		case b && !a:
			return B
		default:
			return Neither
		}
	}
	isLossy := func(side Side) bool { return files[side].Coding == picture.Lossy }
	mayBeTrimmed := func(side Side) bool { return roundings[side].isTrimmedChild() && detail[side] < 0.95 && !o.isDrawing() }

	if !isLossy(A) && !isLossy(B) {
		deep := find(func(own, other Side) bool { return files[own].Depth > seenDepth && files[other].Depth == seenDepth })
		if deep != Neither && o.differsByLowBits() {
			return copyOf(deep, true, Recompressed)
		}
		// Nothing but a palette makes lossless files differ, unless someone did.
		full := find(func(own, other Side) bool {
			return files[own].Coding == picture.Lossless && files[other].Coding == picture.Palette
		})
		if full == Neither {
			return Verdict{Relation: Edited, Score: 1, Differences: []Difference{Content}, Better: find(func(_, other Side) bool { return detail[other] < lostDetail })}
		}
		return copyOf(full, true, Recompressed)
	}
	if o.isEqualButForDecoders() {
		return equalCopies(files[A], files[B])
	}
	if verdict, applies := o.judgeLikeSteps(); applies {
		return verdict
	}
	if decoded := find(func(own, other Side) bool {
		// A lossless file may be the decoding of a later, coarser JPEG.
		return files[own].Coding == picture.Lossless && roundings[other].missesMeans() && o.spectrum.sharesZeros(other)
	}); decoded != Neither {
		return copyOf(decoded.other(), false, Recompressed)
	}
	if parent := find(func(own, other Side) bool {
		leaning := roundings[other].leansYetRounds(detail[other])
		rounded := roundings[other].isChild() || o.spectrum.webp[other].isChild()
		// Other codecs can add detail to a JPEG, and stay as near to it.
		trimmed := mayBeTrimmed(other) && (files[own].grid.known || !isLossy(own))
		return rounded || leaning || trimmed
	}); parent != Neither {
		return copyOf(parent, true, Recompressed)
	}
	if ancestor := find(func(own, other Side) bool {
		return roundings[own].isAncestor() && roundings[own].leastSpread() < 0.7*roundings[other].leastSpread()
	}); ancestor != Neither {
		// Its descendant may have gained noise, or a faint retouching.
		descendant := ancestor.other()
		holds := detail[ancestor] > 0.7
		switch {
		case files[descendant].grid.known:
			holds = holds && roundings[descendant].isNear() && !(roundings[ancestor].isWithin() && roundings[ancestor].roundsMeans(1.4, 2.7))
		case files[descendant].Coding == picture.Lossless: // from a hasty decoder, such as a video tool's
			holds = holds && o.lumaError() < 1 && o.worst(luma) < 5
		case isLossy(descendant):
			holds = holds && (roundings[ancestor].isSureAncestor() || o.showsMadeFromOther(descendant))
		}
		return copyOf(ancestor, holds, Recompressed)
	}
	if roundings[A].isWithin() && roundings[B].isWithin() {
		// Saving either would give the other.
		return copyOf(find(func(own, other Side) bool { return roundings[own].leastSpread() < roundings[other].leastSpread() }), true, Recompressed)
	}
	if full := find(func(_, other Side) bool { return files[other].Coding == picture.Palette }); full != Neither {
		// A drawing in few colours is as likely the original as its lossy copy is.
		return copyOf(full, !o.isDrawing(), Recompressed)
	}
	richer := find(func(own, other Side) bool {
		// A JPEG of a drawing has more detail than the drawing, but only as much as its steps allow.
		mayBeRinging := !isLossy(other) && o.isDrawing() && (!files[own].grid.known || roundings[own].isNear())
		return detail[other] < lostDetail && !mayBeRinging
	})
	finer := find(func(own, other Side) bool { return files[own].isFinerThan(files[other]) })
	if better := cmp.Or(richer, finer); better != Neither {
		worse := better.other()
		if !files[worse].grid.known {
			// Only a JPEG shows what it was made from. Any other file may be the original of a poor or sharpened export.
			poorer := mayBeTrimmed(better) || (detail[worse] > 1.1 && !roundings[better].isNear())
			sharpened := o.spectrum.gain(better) > sharpenedGain
			if poorer || sharpened || files[worse].mayBeFromCamera() {
				return copyOf(worse, false, Recompressed)
			}
			return copyOf(better, o.showsMadeFromOther(worse), Recompressed)
		}
		if roundings[worse].isSibling() || detail[worse] < ruinedDetail {
			return copyOf(better, roundings[worse].isSibling() && !roundings[better].isWithin(), Recompressed)
		}
	}
	// Each has fine detail of its own, as two shots from a tripod have.
	return copyOf(Neither, false, Recompressed)
}

// judgeLikeSteps is for a JPEG that was saved again at nearly its own quality. Each file then crowds at the
// other's values. Only the means, which are many steps from zero, show whose steps rounded them.
func (o *overlay) judgeLikeSteps() (verdict Verdict, applies bool) {
	const alike = 1.5
	finer, fine, coarse := A, o.spectrum.parentRounding, o.spectrum.childRounding
	ratio := o.child.file.grid.coarseness() / o.parent.file.grid.coarseness()
	if ratio < 1 {
		finer, fine, coarse = B, coarse, fine
		ratio = 1 / ratio
	}
	if !(ratio > 1 && ratio < alike) || !coarse.isWithin() {
		return verdict, false
	}
	fineSpread, coarseSpread := fine.means.spread(), coarse.means.spread()
	missesOften := fine.outside > 2*coarse.outside+fine.active/125
	missesSeldom := fine.outside <= coarse.outside+fine.active/250
	switch {
	case missesOften, coarseSpread > 1 && fineSpread > 1.2 && fine.means.kurtosis() < 2.7 && fine.outside >= coarse.outside:
		return copyOf(finer, true, Recompressed), true
	case missesSeldom && coarseSpread < 0.9 && fineSpread > 0.8 && fineSpread < 1.4:
		return copyOf(finer.other(), true, Recompressed), true
	default:
		return copyOf(Neither, false, Recompressed), true
	}
}

// isEqualButForDecoders tells a lossless re-save, or one with the same steps, from a very fine compression.
func (o *overlay) isEqualButForDecoders() bool {
	for side, r := range map[*file]rounding{o.parent.file: o.spectrum.parentRounding, o.child.file: o.spectrum.childRounding} {
		if side.grid.known && !r.isAncestor() {
			return false
		}
	}
	return o.lumaError() < byteError && o.worst(luma) < 4
}

// differsByLowBits reports whether no sample differs by more than one, as when deep samples are rounded and not cut.
func (o *overlay) differsByLowBits() bool {
	a, b := o.parent, o.child
	near := func(x, y uint8) bool { return max(x, y)-min(x, y) <= 1 }
	return slices.EqualFunc(a.R, b.R, near) && slices.EqualFunc(a.G, b.G, near) && slices.EqualFunc(a.B, b.B, near) &&
		slices.EqualFunc(a.Alpha, b.Alpha, near)
}

// isFinerThan reports whether f's encoding is the likelier to be the original's.
func (f *file) isFinerThan(other *file) bool {
	switch {
	case f.grid.known && other.grid.known:
		return f.grid.coarseness() < other.grid.coarseness()
	case f.Coding == picture.Lossless:
		return true
	default:
		// A JPEG that was not made from the other lossy file is its source, or a sibling.
		return f.grid.known && other.Coding == picture.Lossy
	}
}

// mayBeFromCamera reports whether f is a HEIC with a camera's metadata, which its exports have too.
func (f *file) mayBeFromCamera() bool {
	return f.Format == "heic" && f.Carries&picture.CaptureData != 0
}

// isDrawing reports whether much of the picture is quite flat. Compression adds detail to a drawing, and takes it from a photo.
func (o *overlay) isDrawing() bool {
	flat := 0
	for i := range o.cells {
		if o.cells[i].boldest < 2 {
			flat++
		}
	}
	return flat*3 > len(o.cells)
}
