package closelook

import (
	"image"

	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/imaging/plane"
)

// webpRounding gathers how another picture's terms lie around those of a lossy WebP. Errors are measured in steps.
type webpRounding struct {
	source *picture.Rounding // nil for any other file

	coded errorShape // of the terms that are not zero

	// The greatest error in the means of each square, and where the worst of all is.
	meanErrors []float32
	worst      float32
	worstPlace image.Point
}

func (v view) webpRounding() (r webpRounding) {
	if v.isWhole() && v.file.source != nil {
		r.source = v.file.source.Rounding()
	}
	return r
}

// add takes the squares that lie in part. The other picture's luma starts at origin.
func (r *webpRounding) add(other plane.Plane, part image.Rectangle, origin image.Point) {
	if r.source == nil {
		return
	}
	for square := range r.source.Squares(part) {
		corner := square.Bounds.Min.Sub(origin)
		var means smallBlock
		for b, coded := range square.Coded {
			var errors smallBlock
			for i := range errors {
				x, y := b%4*4+i%4, b/4*4+i/4
				level := other.Pix[(corner.Y+y)*other.Width+corner.X+x]
				if level < 0 || level > 255 { // a kernel overshot
					level = min(max(level, 0), 255)
				}
				errors[i] = level - square.Luma[y*picture.RoundedSide+x]
				means[b] += errors[i] / 4
			}
			if coded != 0 {
				r.addCoded(errors.cosines(), coded, square.Step)
			}
		}
		r.addMeans(means, square)
	}
}

func (r *webpRounding) addCoded(errors smallBlock, coded uint16, step float32) {
	for term, miss := range errors {
		if coded>>term&1 != 0 {
			r.coded.add(miss / step)
		}
	}
}

func (r *webpRounding) addMeans(errors smallBlock, square *picture.RoundedSquare) {
	conversion := float32(4 * byteError) // what rounding a plain area to bytes gives its term
	if square.SharesMeans {
		errors = errors.hadamard()
		conversion *= 4
	}
	var greatest float32
	for _, miss := range errors {
		greatest = max(greatest, (plane.Abs(miss)-conversion)/square.Step)
	}
	r.meanErrors = append(r.meanErrors, greatest)
	if greatest > r.worst {
		r.worst = greatest
		r.worstPlace = square.Bounds.Min.Add(square.Bounds.Max).Div(2)
	}
}

// isChild reports whether the WebP was rounded from the other picture: the errors are then even over one step.
func (r *webpRounding) isChild() bool {
	const fewest, flat = 120, 2.4
	isEven := r.coded.count >= fewest && r.coded.kurtosis() < flat && r.coded.spread() > 0.8 && r.coded.spread() < 1.5
	return isEven && percentile(r.meanErrors, 0.95) < 0.55
}

// excess is how far the worst error in a mean lies beyond what rounding can do, in steps.
func (r *webpRounding) excess() float32 {
	if !r.isChild() {
		return 0
	}
	return r.worst - 1
}

// A smallBlock is 4×4 samples or terms.
type smallBlock [16]float32

func (b smallBlock) cosines() smallBlock { return b.transformed(0.65328, 0.27060) } // cos and sin of π/8, over √2

func (b smallBlock) hadamard() smallBlock { return b.transformed(0.5, 0.5) }

// transformed applies an orthonormal transform along both axes, given the weights of its odd terms.
func (b smallBlock) transformed(outer, inner float32) (terms smallBlock) {
	for range 2 {
		for y := range 4 {
			p, q, r, s := b[4*y], b[4*y+1], b[4*y+2], b[4*y+3]
			terms[y] = (p + q + r + s) / 2
			terms[4+y] = outer*(p-s) + inner*(q-r)
			terms[8+y] = (p - q - r + s) / 2
			terms[12+y] = inner*(p-s) - outer*(q-r)
		}
		b = terms
	}
	return terms
}
