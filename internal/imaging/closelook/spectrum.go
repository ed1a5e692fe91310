package closelook

import (
	"image"
	"math"

	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/imaging/plane"
)

const (
	blockSide = 8
	blockArea = blockSide * blockSide

	// sampledBlocks is about how many blocks of a picture the spectrum is taken from.
	sampledBlocks = 1000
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

// A spectrum compares the cosine terms of a parent and a child.
type spectrum struct {
	// The energy of the finer terms, in which no strong edge counts for more than texture.
	parentDetail, childDetail float32

	// Over the middle terms, which compression keeps and sharpening raises: the sums of squares by side, and of products.
	middleSquares  [3]float32
	middleProducts float32

	parentRounding, childRounding rounding
}

// gain is how much stronger the other picture's outlines are in one side. A is the parent.
func (s *spectrum) gain(side Side) float32 {
	return s.middleProducts / (s.middleSquares[side.other()] + 1)
}

func (s *spectrum) addMiddle(parent, child *block) {
	const lowest, highest = 2, 5
	for i := range blockArea {
		if order := i/blockSide + i%blockSide; order >= lowest && order <= highest {
			s.middleSquares[A] += parent[i] * parent[i]
			s.middleSquares[B] += child[i] * child[i]
			s.middleProducts += parent[i] * child[i]
		}
	}
}

// detailRatio is above 1 if the child has more fine detail than the parent.
func (s *spectrum) detailRatio() float32 {
	const negligible = 500
	return (s.childDetail + negligible) / (s.parentDetail + negligible)
}

// add samples the blocks that start in part. The planes start at origin.
func (s *spectrum) add(o *overlay, parent, child plane.Plane, part image.Rectangle, origin image.Point) {
	// An odd stride visits different columns in each row.
	stride := len(o.cells)/sampledBlocks | 1
	blocks := func(g grid, visit func(parent, child *block)) {
		for y := part.Min.Y + g.origin.Y; y < part.Max.Y; y += blockSide {
			for x := part.Min.X + g.origin.X; x < part.Max.X; x += blockSide {
				at := image.Pt(x, y).Sub(origin)
				if (y/blockSide*(o.columns|1)+x/blockSide)%stride == 0 && at.X+blockSide <= child.Width && at.Y+blockSide <= child.Height {
					p, c := transform(parent, at), transform(child, at)
					visit(&p, &c)
				}
			}
		}
	}
	childGrid, parentGrid := o.child.file.grid, o.parent.file.grid
	parentGrid.known = parentGrid.known && !o.isResized()
	together := parentGrid.origin == childGrid.origin
	blocks(childGrid, func(p, c *block) {
		s.parentDetail += p.detail()
		s.childDetail += c.detail()
		s.addMiddle(p, c)
		if childGrid.known {
			s.childRounding.add(childGrid, c, p)
		}
		if parentGrid.known && together {
			s.parentRounding.add(parentGrid, p, c)
		}
	})
	if parentGrid.known && !together {
		blocks(parentGrid, func(p, c *block) { s.parentRounding.add(parentGrid, p, c) })
	}
}

// A block is the cosine terms of 8×8 samples, scaled as in JPEG.
type block [blockArea]float32

// cosines[x·8+u] is the uth cosine at sample x.
var cosines, cosinesByOrder = func() (bySample, byOrder block) {
	for i := range bySample {
		x, u := i/blockSide, i%blockSide
		value := math.Cos(math.Pi*float64(u)*(float64(x)+0.5)/blockSide) / 2
		if u == 0 {
			value /= math.Sqrt2
		}
		bySample[i], byOrder[u*blockSide+x] = float32(value), float32(value)
	}
	return bySample, byOrder
}()

func transform(p plane.Plane, at image.Point) (terms block) {
	var row [blockSide]float32
	for v := range blockSide {
		plane.Mix(row[:], p.Pix[at.Y*p.Width+at.X:], cosinesByOrder[v*blockSide:][:blockSide], p.Width)
		plane.Mix(terms[v*blockSide:][:blockSide], cosines[:], row[:], blockSide)
	}
	return terms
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

func (b *block) detail() (energy float32) {
	const coarsest, strongest = 3, 16
	for i, term := range b {
		if i/blockSide+i%blockSide >= coarsest {
			if square := term * term; square < strongest*strongest {
				energy += square
			} else {
				energy += strongest * strongest
			}
		}
	}
	return energy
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
}

func (r *rounding) add(g grid, own, other *block) {
	const decoding = 1 // the error that rounding to bytes gives a term
	own = g.unclipped(own, other)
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
			band := min((i/blockSide+i%blockSide-1)/2, 3)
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

// isTrimmedChild is isChild for an encoder that rounds towards zero, as video tools do.
func (r rounding) isTrimmedChild() bool {
	return r.active >= enoughTerms && r.outside*5 <= r.active && r.farOutside*200 <= r.active && r.leastSpread() > 0.62
}

// isSibling reports whether the other picture is so like this JPEG's parent that it can stand for it.
func (r rounding) isSibling() bool {
	return r.active > 0 && r.outside*8 <= r.active && r.leastSpread() > 0.75
}

// isNear reports whether this JPEG's own compression accounts for most of how the other picture differs.
func (r rounding) isNear() bool { return r.active > 0 && r.farOutside*12 <= r.active }
