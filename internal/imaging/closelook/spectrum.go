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
	sampledBlocks = 1500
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

	parentRounding, childRounding rounding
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

	// Of the JPEG's terms that are not zero, low and high: how many, and the sum of (error/step)².
	kept    [2]int
	squares [2]float32
}

func (r *rounding) add(g grid, own, other *block) {
	const decoding = 1 // the error that rounding to bytes gives a term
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
			band := min((i/blockSide+i%blockSide)/4, 1)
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
			spread = min(spread, 12*r.squares[band]/float32(count))
		}
	}
	if spread == math.MaxFloat32 {
		return 1
	}
	return spread
}

// isAncestor reports whether the other picture was made from this JPEG.
func (r rounding) isAncestor() bool { return r.leastSpread() < 0.55 }

// isChild reports whether saving the other picture would give this JPEG.
func (r rounding) isChild() bool {
	return r.active >= enoughTerms && r.outside*40 <= r.active && r.leastSpread() > 0.75
}

// explains reports whether this JPEG's own compression accounts for most of how the other picture differs.
func (r rounding) explains() bool {
	return r.active > 0 && r.farOutside*12 <= r.active && !r.isAncestor()
}
