package picture

import (
	"image"
	"iter"

	"github.com/nearset-search/nearset/internal/imaging/jpegscale"
	"github.com/nearset-search/nearset/internal/imaging/vp8"
)

// LumaSteps returns a JPEG's luma quantisation table, row by row for the upright image,
// and an upright pixel at which a block starts. It reports false for other files.
func (f *File) LumaSteps() (steps [64]uint16, origin image.Point, ok bool) {
	source, ok := f.source.(*reduced)
	if !ok || source.file.Model != jpegscale.YCbCr && source.file.Model != jpegscale.Grey {
		return steps, origin, false
	}
	for i, step := range source.file.Steps() {
		at := f.orientation.size(image.Pt(i%8, i/8))
		steps[8*at.Y+at.X] = step
	}
	if f.orientation.mirrorX {
		origin.X = f.stored.X % 8
	}
	if f.orientation.mirrorY {
		origin.Y = f.stored.Y % 8
	}
	return steps, f.orientation.size(origin), true
}

// Rounding is the luma of a lossy WebP as its encoder rounded it, before it is smoothed.
type Rounding struct {
	stored      *vp8.Rounding
	orientation orientation
}

// RoundedSide is the side of a RoundedSquare.
const RoundedSide = vp8.MacroblockSide

// A RoundedSquare is an upright part of a Rounding. It has 4×4 blocks, each with 4×4 cosine terms.
type RoundedSquare struct {
	Bounds image.Rectangle
	Luma   [RoundedSide * RoundedSide]float32 // from 0 to 255, row by row

	// Coded has, by block, a bit for each term after the first that is a multiple of Step other than zero.
	Coded [16]uint16
	Step  float32

	// SharesMeans says that the first terms were rounded together, after a Walsh–Hadamard transform.
	SharesMeans bool
}

// Rounding returns nil unless the file is a still, lossy WebP that decodes.
func (f *File) Rounding() *Rounding {
	stored, err := vp8.ReadRounding(f.vp8)
	if err != nil {
		return nil
	}
	return &Rounding{stored, f.orientation}
}

// Squares yields the whole squares that lie in a part of the upright picture.
func (r *Rounding) Squares(part image.Rectangle) iter.Seq[*RoundedSquare] {
	return func(yield func(*RoundedSquare) bool) {
		stored := r.orientation.stored(part, r.stored.Luma.Rect.Max)
		first := samplesOver(stored.Min, image.Pt(RoundedSide, RoundedSide))
		var square RoundedSquare
		for y := first.Y; y < stored.Max.Y/RoundedSide; y++ {
			for x := first.X; x < stored.Max.X/RoundedSide; x++ {
				r.fill(&square, image.Pt(x, y))
				if !yield(&square) {
					return
				}
			}
		}
	}
}

func (r *Rounding) fill(square *RoundedSquare, macroblock image.Point) {
	luma := r.stored.Luma
	o := r.orientation
	size := image.Pt(RoundedSide, RoundedSide)
	corner := macroblock.Mul(RoundedSide)
	square.Bounds = o.upright(image.Rectangle{corner, corner.Add(size)}, luma.Rect.Max)

	var levels [RoundedSide * RoundedSide]uint8
	for y := range RoundedSide {
		copy(levels[y*RoundedSide:][:RoundedSide], luma.Pix[luma.PixOffset(corner.X, corner.Y+y):])
	}
	gain := float32(video601.y) / (1 << 16)
	for i, level := range o.turn(levels[:], size) {
		square.Luma[i] = gain * float32(int32(level)-video601.black)
	}

	stored := &r.stored.Macroblocks[macroblock.Y*r.stored.Columns+macroblock.X]
	square.Step = gain * float32(stored.Step) / 2
	square.SharesMeans = stored.SharesMeans
	for i, from := range o.turn(sixteenPlaces[:], image.Pt(4, 4)) {
		square.Coded[i] = stored.Coded[from]
		if o.transpose { // mirroring changes only the signs of terms
			square.Coded[i] = transposeBits(square.Coded[i])
		}
	}
}

var sixteenPlaces = [...]uint8{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}

// transposeBits takes them as 4×4.
func transposeBits(bits uint16) (transposed uint16) {
	for i := range 16 {
		transposed |= bits >> i & 1 << (i%4*4 + i/4)
	}
	return transposed
}
