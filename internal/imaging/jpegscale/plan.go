package jpegscale

import (
	"image"
	"unsafe"
)

// A Plan says how much of a file to decode. Equal plans give equal images.
type Plan struct {
	// Rect is the part decoded, in pixels.
	Rect image.Rectangle

	scales [4]image.Point // samples made from one block of each component
}

// Plan picks, for each component, the smallest scale that leaves at least side
// samples along the longer side of part, or else the full size.
func (f *File) Plan(part image.Rectangle, side int) Plan { return f.PlanChroma(part, side, side) }

// PlanChroma is Plan with another side for the chroma, if the file has any.
func (f *File) PlanChroma(part image.Rectangle, side, chromaSide int) Plan {
	// One more MCU all round gives interpolation its neighbours.
	mcu, one := f.mcu.Mul(8), image.Pt(1, 1)
	margin := image.Rectangle{mul(floorDiv(part.Min, mcu).Sub(one), mcu), mul(ceilDiv(part.Max, mcu).Add(one), mcu)}
	p := Plan{Rect: margin.Intersect(image.Rectangle{Max: f.Size})}

	longer := max(part.Dx(), part.Dy())
	scale := func(blocks, pixels, side int) int {
		n := 1
		for n < 8 && longer*blocks*n < side*pixels {
			n *= 2
		}
		return n
	}
	for i, c := range f.components {
		if i > 0 && f.Model == YCbCr {
			side = chromaSide
		}
		p.scales[i] = image.Pt(scale(c.sampling.X, mcu.X, side), scale(c.sampling.Y, mcu.Y, side))
	}
	return p
}

// A layout is the shape of one component's buffers under a plan.
type layout struct {
	blocks image.Point     // in the whole component
	window image.Rectangle // the blocks that the plan wants
	scale  image.Point
	depth  int // coefficients kept of a block: 1 or 64
	rows   int // rows of blocks whose coefficients are held at once
	masks  int // blocks whose nonzero coefficients must be remembered
}

func (f *File) layout(p Plan, i int) layout {
	l := layout{blocks: f.blocks(i), scale: p.scales[i], depth: 1, rows: f.components[i].sampling.Y}
	l.window = image.Rectangle{f.samples(i, p.Rect.Min).Div(8), ceilDiv(f.samples(i, p.Rect.Max), blockSize)}
	if area(l.scale) > 1 {
		l.depth = 64
	}
	if f.progressive {
		l.rows = l.window.Dy()
		if l.depth == 64 {
			l.masks = area(l.blocks)
		}
	}
	return l
}

func (l layout) coefficientCount() int { return l.rows * l.window.Dx() * l.depth }

// stride leaves room for the inverse transform, which writes 8 samples at a time.
func (l layout) stride() int { return l.window.Dx()*l.scale.X + 8 }

func (l layout) sampleCount() int { return l.stride() * l.window.Dy() * l.scale.Y }

// needs reports whether any coefficient of s is kept.
func (f *File) needs(p Plan, s *scan) bool {
	return s.first == 0 || area(p.scales[s.members[0].component]) > 1
}

// Memory is an upper estimate of the bytes that Decode(p) allocates.
func (f *File) Memory(p Plan) int64 {
	total := int64(unsafe.Sizeof(decoder{})) + 64<<10
	for i := range f.components {
		l := f.layout(p, i)
		total += int64(l.sampleCount()) + 2*int64(l.coefficientCount()) + 8*int64(l.masks)
	}
	for i := range f.scans {
		if s := &f.scans[i]; f.needs(p, s) {
			total += int64(len(s.data)) + 2*overshoot + 4*int64(f.intervals(s))
		}
	}
	return total
}
