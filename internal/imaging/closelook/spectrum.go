package closelook

import (
	"image"
	"math"

	"github.com/nearset-search/nearset/internal/imaging/plane"
)

const (
	blockSide = 8
	blockArea = blockSide * blockSide

	// sampledBlocks is about how many blocks of a picture the spectrum is taken from.
	sampledBlocks = 1000
)

// A spectrum compares the cosine terms of a parent and a child.
type spectrum struct {
	// The energy of the finer terms, in which no strong edge counts for more than texture.
	parentDetail, childDetail float32

	// Over the middle terms, which compression keeps and sharpening raises: the sums of squares by side, and of products.
	middleSquares  [3]float32
	middleProducts float32

	parentRounding, childRounding rounding
	webp                          [3]webpRounding // by side

	samples [3][]block // by side, in the same places
}

// gain is how much stronger the other picture's outlines are in one side. A is the parent.
func (s *spectrum) gain(side Side) float32 {
	return s.middleProducts / (s.middleSquares[side.other()] + 1)
}

func (s *spectrum) addMiddle(parent, child *block) {
	const lowest, highest = 2, 5
	for i := range blockArea {
		if order := orderOf(i); order >= lowest && order <= highest {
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

// sharesZeros reports whether the other picture lacks nearly every coarse term that one side
// has rounded to zero. A source has faint detail there, unless it was a JPEG itself.
func (s *spectrum) sharesZeros(side Side) bool {
	const highest, nothing = 5, 1
	zeros, shared := 0, 0
	for i := range s.samples[side] {
		for term := 1; term < blockArea; term++ {
			if orderOf(term) <= highest && plane.Abs(s.samples[side][i][term]) < nothing {
				zeros++
				if plane.Abs(s.samples[side.other()][i][term]) < nothing {
					shared++
				}
			}
		}
	}
	return shared*10 > zeros*9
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
	s.webp[A].add(child, part, origin)
	s.webp[B].add(parent, part, origin)
	childGrid, parentGrid := o.child.file.grid, o.parent.file.grid
	parentGrid.known = parentGrid.known && !o.isResized()
	together := parentGrid.origin == childGrid.origin
	blocks(childGrid, func(p, c *block) {
		s.parentDetail += p.detail()
		s.childDetail += c.detail()
		s.addMiddle(p, c)
		s.samples[A] = append(s.samples[A], *p)
		s.samples[B] = append(s.samples[B], *c)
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

// orderOf is the sum of a term's two frequencies.
func orderOf(term int) int { return term/blockSide + term%blockSide }

// cosines[x·8+u] is the uth cosine at sample x.
var cosines, cosinesByOrder = func() (bySample, byOrder block) {
	for i := range bySample {
		x, u := i/blockSide, i%blockSide
		bySample[i] = float32(math.Cos(math.Pi*float64(u)*(float64(x)+0.5)/blockSide) / 2)
		if u == 0 {
			bySample[i] /= math.Sqrt2
		}
		byOrder[u*blockSide+x] = bySample[i]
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
		if orderOf(i) >= coarsest {
			if square := term * term; square < strongest*strongest {
				energy += square
			} else {
				energy += strongest * strongest
			}
		}
	}
	return energy
}
