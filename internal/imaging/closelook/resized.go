package closelook

import (
	"image"

	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/imaging/plane"
)

// judgeResized tells a reduced copy from an enlarged one. A is the larger, the overlay's parent.
func (o *overlay) judgeResized() Verdict {
	reproduced := o.childIsReproduced()
	if o.spectrum.webp[B].isChild() || reproduced && (o.child.file.grid.known || o.isDrawing()) {
		return copyOf(A, true, Resized)
	}
	suspect := o.parentLooksEnlarged()
	if reproduced && !suspect {
		return copyOf(A, true, Resized)
	}
	small := o.spectrum.childRounding
	if !o.parent.isWhole() && !suspect {
		// Several times larger, and as sharp at this size: enlarging does not do that.
		return copyOf(A, o.childIsExplained() && !small.isAncestor() && o.spectrum.detailRatio() < 1, Resized)
	}
	// Skipping samples gives back the original of any enlargement, so that proves nothing.
	reduced := reproduced && !o.kernel.IsAliased() && !o.kernel.IsBlocky()
	if !o.parent.isWhole() {
		if reduced {
			return copyOf(A, true, Resized)
		}
		return copyOf(Neither, false, Resized)
	}

	enlarged := newOverlay(o.child, o.parent)
	// Enlarging a reduced copy brings back neither what reducing lost nor what saving did.
	lossOnReturn := enlarged.lumaError() / max(o.lumaError(), byteError)
	switch {
	case reduced && enlarged.lumaError() > 0.85*o.lumaError():
		return copyOf(A, true, Resized)
	case enlarged.childIsReproduced() && enlarged.check() == nil:
		// In a very smooth picture, each is reproduced from the other.
		return copyOf(B, o.parent.file.grid.known || lossOnReturn < 0.75, Resized)
	case small.isAncestor(), enlarged.kernel.IsBlocky() && !o.isDrawing(), lossOnReturn < 0.9:
		return copyOf(B, false, Resized)
	case lossOnReturn < 1.15 && o.lumaError() > 2 && o.child.file.grid.known && !o.parent.file.grid.known:
		return copyOf(B, false, Resized)
	case suspect:
		return copyOf(Neither, false, Resized)
	default:
		return copyOf(A, o.childIsExplained() && o.showsReduction(enlarged, lossOnReturn), Resized)
	}
}

// parentIsSharpened reports whether the larger picture has stronger outlines than any kernel explains.
// Sharpening an enlargement gives it what passes for detail of its own.
func (o *overlay) parentIsSharpened() bool { return o.spectrum.gain(A) > sharpenedGain }

// isTooSoftToTell reports whether the smaller picture has the more detail, and enlarging it
// gives the larger as nearly as the reverse. In a soft picture, each reproduces the other.
func (o *overlay) isTooSoftToTell() bool {
	if o.lumaError() > 1 || o.spectrum.detailRatio() < 1.05 || !o.parent.isWhole() {
		return false
	}
	return newOverlay(o.child, o.parent).lumaError() < 1.15*o.lumaError()
}

// showsReduction looks for a sign that the larger picture is not just the smaller one enlarged, with grain
// or the flaws of another saving: detail that the smaller one has no room for, or the smaller one's own rounding.
func (o *overlay) showsReduction(enlarged *overlay, lossOnReturn float32) bool {
	small := o.spectrum.childRounding
	switch {
	case lossOnReturn > 1.4:
		return enlarged.errorFollowsDetail()
	case lossOnReturn > 1.25 && small.roundsMeans(6.5, 4) && enlarged.errorFollowsDetail():
		return true
	default:
		return lossOnReturn > 1.05 && small.roundsMeans(2.5, 3.3)
	}
}

// errorFollowsDetail reports whether the pictures differ far more where they are busy than where they are plain.
func (o *overlay) errorFollowsDetail() bool {
	const floor = 0.1
	factor := float32(2.2)
	if o.isDrawing() {
		factor = 15 // its paper is white, which cuts off half of any grain
	}
	var inPlain, inBusy float32
	plain, busy := extremeQuarters(len(o.cells), func(i int) float32 { return o.cells[i].contrast[luma] })
	for i := range plain {
		inPlain += o.cells[plain[i]].squares + floor
		inBusy += o.cells[busy[i]].squares + floor
	}
	return inBusy > factor*inPlain
}

// hidesPrint reports whether the child is a page whose strokes were reduced to less than a
// pixel. Its ink has then faded so far that the noise could hide another figure.
func (o *overlay) hidesPrint() bool {
	const leastPrint, legible = 200, 0.7 // cells, and a share of the ink's contrast
	var contrasts []float32
	for i := range o.cells {
		if contrast := o.cells[i].contrast[luma]; contrast > 24 {
			contrasts = append(contrasts, contrast)
		}
	}
	halved := o.parent.Native.X >= 2*o.child.Native.X
	if !halved || len(contrasts) < leastPrint || o.worst(luma) < roundingNoise || !o.isDrawing() || !o.isColourless() {
		return false
	}
	var ink float32
	for _, patch := range busiestPatches(o.parent) {
		p := plane.FromBytes(o.parent.shape(), o.parent.Width, patch)
		levels := p.Summarise(p.Bounds())
		ink = max(ink, levels.High-levels.Low)
	}
	return percentile(contrasts, 0.5) < legible*ink
}

// isColourless reports whether most of the picture's detail is in shades of grey.
func (o *overlay) isColourless() bool {
	grey, all := 0, 0
	for i := range o.cells {
		if c := &o.cells[i]; c.contrast[luma] > 24 {
			all++
			if max(c.contrast[blue], c.contrast[red]) < c.contrast[luma]/16 {
				grey++
			}
		}
	}
	return 2*grey > all
}

// childIsReproduced reports whether resampling the parent and saving it gives the child, to its last rounding.
func (o *overlay) childIsReproduced() bool {
	if o.child.file.grid.known {
		return o.spectrum.childRounding.isChild()
	}
	return o.child.file.Coding != picture.Lossy && o.lumaError() < byteError
}

// childIsExplained reports whether a reduced copy has no detail that its parent lacks.
func (o *overlay) childIsExplained() bool {
	child := o.child.file
	if o.spectrum.childRounding.isNear() || child.Coding == picture.Palette || (o.isDrawing() && child.Coding == picture.Lossy) {
		return true
	}
	// Sharpening and noise add some, but so does coming from a better file than a coarse parent.
	const coarse = 10 // as a JPEG's steps at quality 70
	if o.parent.file.grid.coarseness()*float32(o.child.Native.X)/float32(o.parent.Native.X) > coarse {
		return o.spectrum.detailRatio() < 1.08
	}
	return o.spectrum.detailRatio() < 1.3
}

// parentLooksEnlarged reports whether the larger picture only repeats the smaller one's
// pixels, or has little detail that is too fine for it. A scene has detail at every
// scale: reducing a photo loses about as much as reducing it again does.
func (o *overlay) parentLooksEnlarged() bool {
	const (
		leastFactor = 1.3 // below which compression has emptied the band in question
		leastLoss   = 1.5 // levels; a smoother picture shows nothing
	)
	if o.spectrum.detailRatio() < 0.9 || o.spectrum.childRounding.isSibling() {
		return false // the smaller one has lost detail, or is rounded from the larger
	}
	if o.childIsReproduced() {
		if back := bestResampling(o.child, o.parent); back.kernel.IsBlocky() && back.misfit < 1+2*o.misfit {
			return true
		}
	}
	factor := float64(o.parent.Width) / float64(o.child.Width)
	if factor < leastFactor {
		return false
	}
	var first, second float32
	patches := busiestPatches(o.child)
	for _, patch := range patches {
		patch = patch.Inset(-2 * cellSide).Intersect(image.Rectangle{Max: o.child.size()})
		inParent := image.Rectangle{Min: patch.Min.Mul(o.parent.Width).Div(o.child.Width), Max: patch.Max.Mul(o.parent.Width).Div(o.child.Width)}
		first += o.parent.lossOnReducing(inParent, factor) / float32(len(patches))
		second += o.child.lossOnReducing(patch, factor) / float32(len(patches))
	}
	share := 0.74 / float32(max(factor, 2)) // a soft photo falls further behind over more octaves
	return plane.Sqrt(second) > leastLoss && plane.Sqrt(first) < share*plane.Sqrt(second)
}

// lossOnReducing is the mean squared error in a part of the view once it is reduced and enlarged again.
func (v view) lossOnReducing(part image.Rectangle, factor float64) float32 {
	const rim = 2 * cellSide
	part = part.Intersect(image.Rectangle{Max: v.size()})
	if min(part.Dx(), part.Dy()) <= rim {
		return 0
	}
	p := plane.FromBytes(v.shape(), v.Width, part)
	reduced := image.Pt(max(int(float64(part.Dx())/factor+0.5), 1), max(int(float64(part.Dy())/factor+0.5), 1))
	returned := p.Scaled(reduced, plane.Lanczos).Scaled(p.Size(), plane.Lanczos)
	return returned.Minus(p).Summarise(image.Rectangle{Max: p.Size()}.Inset(rim / 2)).MeanSquare
}
