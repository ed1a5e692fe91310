package closelook

import (
	"image"
	"math"

	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/imaging/plane"
)

// A grid is how a JPEG rounds the cosine terms of its blocks of luma.
type grid struct {
	known  bool
	steps  [blockArea]uint16
	origin image.Point
}

func gridOf(f *picture.File) (g grid) {
	g.steps, g.origin, g.known = f.LumaSteps()
	return g
}

// coarseness is the mean step of the low terms, whose errors are what a blur leaves. It is 0 without a grid.
func (g grid) coarseness() float32 {
	const low = 4
	var sum float32
	for i := range low * low {
		sum += float32(g.steps[i/low*blockSide+i%low])
	}
	return sum / (low * low)
}

// clipped returns the terms of a block once its samples are kept within a byte, and whether any was not.
func (b *block) clipped() (terms block, changed bool) {
	var samples block
	var row [blockSide]float32
	for y := range blockSide {
		plane.Mix(row[:], b[:], cosines[y*blockSide:][:blockSide], blockSide)
		plane.Mix(samples[y*blockSide:][:blockSide], cosinesByOrder[:], row[:], blockSide)
	}
	for i, v := range samples {
		if v < 0 || v > 255 {
			samples[i], changed = min(max(v, 0), 255), true
		}
	}
	if !changed {
		return terms, false
	}
	return transform(plane.Plane{Width: blockSide, Height: blockSide, Pix: samples[:]}, image.Point{}), true
}

// unclipped estimates the terms that a JPEG stored, from those that it decodes to. Around
// black print on white paper, decoding clips much of the ringing, as it would for a block like it.
func (g grid) unclipped(decoded, like *block) *block {
	const midGrey = 128 * blockSide
	rounded := *like
	rounded[0] -= midGrey
	for i, term := range rounded {
		step := float32(max(g.steps[i], 1))
		rounded[i] = step * float32(math.RoundToEven(float64(term/step)))
	}
	rounded[0] += midGrey
	clipped, changed := rounded.clipped()
	if !changed {
		return decoded
	}
	for i := range rounded {
		rounded[i] += decoded[i] - clipped[i]
	}
	return &rounded
}

// rounding gathers how another picture's terms lie around those of a JPEG.
//
// If the JPEG was made from that picture, they are spread evenly over each step, and
// none is outside. If that picture was made from the JPEG, they crowd at the JPEG's values.
type rounding struct {
	// active terms are those of which either picture has over half a step.
	active, outside, farOutside int

	// Of the JPEG's terms that are not zero, in four bands of frequency: how many, and the sum of (error/step)².
	kept    [4]int
	squares [4]float32

	means errorShape
}

func (r *rounding) add(g grid, own, other *block) {
	const decoding = 1 // the error that rounding to bytes gives a term
	own = g.unclipped(own, other)
	r.means.add((own[0] - other[0]) / float32(max(g.steps[0], 1)))
	for i := 1; i < blockArea; i++ {
		step := float32(g.steps[i])
		isKept := plane.Abs(own[i]) > step/2+decoding/2.0
		if !isKept && plane.Abs(other[i]) <= step/2+decoding/2.0 {
			continue
		}
		miss := plane.Abs(own[i] - other[i])
		r.active++
		if miss > step/2+decoding {
			r.outside++
		}
		if miss > step+2*decoding {
			r.farOutside++
		}
		if isKept && step > 2*decoding {
			band := min((orderOf(i)-1)/2, 3)
			r.kept[band]++
			r.squares[band] += min(miss*miss/(step*step), 1)
		}
	}
}

const enoughTerms = 40

// leastSpread is the variance of the errors in the band where it is less, as a
// multiple of that of rounding. It is 1 if there are too few terms to tell.
func (r rounding) leastSpread() float32 {
	spread := float32(math.MaxFloat32)
	for band, count := range r.kept {
		if count >= enoughTerms {
			chance := 1.5 / plane.Sqrt(float32(count))
			spread = min(spread, 12*r.squares[band]/float32(count)*(1+chance))
		}
	}
	if spread == math.MaxFloat32 {
		return 1
	}
	return spread
}

// isAncestor reports whether the other picture was made from this JPEG.
func (r rounding) isAncestor() bool { return r.leastSpread() < 0.55 }

// isWithin reports whether the other picture's terms round to this JPEG's.
func (r rounding) isWithin() bool { return r.active >= enoughTerms && r.outside*40 <= r.active }

// isChild reports whether saving the other picture would give this JPEG.
func (r rounding) isChild() bool {
	return r.isWithin() && r.leastSpread() > 0.62
}

// leansYetRounds is isChild for a picture that was once saved coarsely, and leans to such
// steps for good. Its child has still lost detail, or has had its means rounded.
func (r rounding) leansYetRounds(detail float32) bool {
	if detail < 0.7 {
		return r.isWithin() && (r.leastSpread() > 0.4 || r.roundsMeans(1.25, 2.1))
	}
	return r.isWithin() && r.leastSpread() > 0.45 && r.roundsMeans(1.25, 2.7)
}

// isSureAncestor rules out that the other picture only leans to these steps because it began
// as some JPEG. If this one was made from it, its coarse terms are spread as rounding spreads them.
func (r rounding) isSureAncestor() bool {
	mayBeRoundedAgain := r.outside*100 <= r.active && 12*r.squares[0] > 0.75*float32(r.kept[0])
	return r.leastSpread() < 0.35 && !mayBeRoundedAgain
}

// isTrimmedChild is isChild for an encoder that rounds towards zero, as video tools do.
func (r rounding) isTrimmedChild() bool {
	return r.active >= enoughTerms && r.outside*5 <= r.active && r.farOutside*200 <= r.active && r.leastSpread() > 0.62
}

// missesMeans reports whether the other picture lies further from this JPEG, in the means
// too, than rounding leaves a source. Vivid colours that are clipped can do that as well.
func (r rounding) missesMeans() bool {
	return r.outside*80 > r.active && r.leastSpread() > 1 && r.means.spread() > 1.5
}

// isSibling reports whether the other picture is so like this JPEG's parent that it can stand for it.
func (r rounding) isSibling() bool {
	return r.active > 0 && r.outside*8 <= r.active && r.leastSpread() > 0.75
}

// isNear reports whether this JPEG's own compression accounts for most of how the other picture differs.
func (r rounding) isNear() bool { return r.active > 0 && r.farOutside*12 <= r.active }

// roundsMeans reports whether the means of the blocks differ about as this JPEG's steps would make
// them, within a factor of their variance. This outlasts an unknown kernel, and an earlier saving.
func (r rounding) roundsMeans(factor, kurtosis float32) bool {
	return r.means.count >= enoughTerms && r.means.spread() > 0.8 && r.means.spread() < factor && r.means.kurtosis() < kurtosis
}

// An errorShape gathers the moments of errors that are measured in steps.
type errorShape struct{ count, squares, fourths float32 }

func (s *errorShape) add(miss float32) {
	s.count++
	s.squares += miss * miss
	s.fourths += miss * miss * miss * miss
}

// spread is their variance, as a multiple of that of rounding.
func (s errorShape) spread() float32 { return 12 * s.squares / s.count }

// kurtosis is 1.8 for rounding, 3 for even noise, and more for errors that gather at edges.
func (s errorShape) kurtosis() float32 { return s.fourths * s.count / (s.squares * s.squares) }
