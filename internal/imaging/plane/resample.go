package plane

import (
	"image"
	"math"
)

// A Kernel is a way of resampling. These are the ones that image tools offer.
type Kernel struct {
	reach  float64
	weight func(offset float64) float64

	// aliased kernels are not widened to shrink a picture, so they skip samples.
	aliased bool
	// corner makes an output's position its corner instead of its centre.
	corner bool
}

// The kernels, with the tools that use each by default.
var (
	Area     = Kernel{} // OpenCV's INTER_AREA
	Box      = Kernel{reach: 0.5, weight: box}
	Bilinear = Kernel{reach: 1, weight: triangle}
	Bicubic  = Kernel{reach: 2, weight: cubic(0, 0.5)} // Pillow, Photoshop
	Mitchell = Kernel{reach: 2, weight: cubic(1.0/3, 1.0/3)}
	Hamming  = Kernel{reach: 1, weight: hamming}
	Lanczos  = Kernel{reach: 3, weight: lanczos} // ImageMagick, libvips

	Nearest         = Kernel{reach: 0.5, weight: box, aliased: true}
	NearestCorner   = Kernel{reach: 0.5, weight: box, aliased: true, corner: true} // OpenCV's
	AliasedBilinear = Kernel{reach: 1, weight: triangle, aliased: true}            // OpenCV, a browser's canvas
	AliasedBicubic  = Kernel{reach: 2, weight: cubic(0, 0.75), aliased: true}
)

// IsBlocky reports whether enlarging with k repeats samples.
func (k Kernel) IsBlocky() bool { return k.reach == 0.5 }

// IsAliased reports whether shrinking with k skips samples.
func (k Kernel) IsAliased() bool { return k.aliased }

func box(offset float64) float64 {
	if offset > -0.5 && offset <= 0.5 {
		return 1
	}
	return 0
}

func triangle(offset float64) float64 { return max(0, 1-math.Abs(offset)) }

// cubic is the two-parameter family of Mitchell and Netravali.
func cubic(b, c float64) func(float64) float64 {
	return func(offset float64) float64 {
		switch x := math.Abs(offset); {
		case x < 1:
			return ((12-9*b-6*c)*x*x*x + (12*b+6*c-18)*x*x + 6 - 2*b) / 6
		case x < 2:
			return ((-b-6*c)*x*x*x + (6*b+30*c)*x*x - (12*b+48*c)*x + 8*b + 24*c) / 6
		default:
			return 0
		}
	}
}

func hamming(offset float64) float64 {
	x := math.Pi * max(math.Abs(offset), 1e-9)
	return max(0, math.Sin(x)/x*(0.54+0.46*math.Cos(x)))
}

func lanczos(offset float64) float64 {
	x := math.Pi * math.Abs(offset)
	switch {
	case x < 1e-9:
		return 1
	case x >= 3*math.Pi:
		return 0
	default:
		return 3 * math.Sin(x) * math.Sin(x/3) / (x * x)
	}
}

// taps makes one output from a run of samples.
type taps struct {
	first   int
	weights []float32
}

// A Span is a part of an axis, in shares of its length. It may reach past either end.
type Span struct{ Start, Length float64 }

// Whole is the span of all of an axis.
var Whole = Span{Length: 1}

// filter spreads outputs evenly over a span of the samples of an axis.
func (k Kernel) filter(samples, outputs int, span Span) []taps {
	origin := span.Start * float64(samples)
	step := span.Length * float64(samples) / float64(outputs)
	widening := max(step, 1)
	if k.aliased {
		widening = 1
	}
	reach := k.reach * widening
	weight := func(offset float64) float64 { return k.weight(offset / widening) }
	if k.weight == nil { // the length that a sample and an output share
		reach = (widening + 1) / 2
		weight = func(offset float64) float64 { return min(max(reach-math.Abs(offset), 0), 1) }
	}

	filter := make([]taps, outputs)
	all := make([]float32, 0, outputs*int(2*reach+2))
	for i := range filter {
		centre := origin + (float64(i)+0.5)*step - 0.5
		if k.corner {
			centre = origin + float64(i)*(span.Length/(float64(outputs)/float64(samples))) - 0.5 // rounded as OpenCV does
		}
		first := min(max(int(math.Floor(centre-reach))+1, 0), samples-1)
		last := max(min(int(math.Floor(centre+reach)), samples-1), first)
		start := len(all)
		var sum float32
		for at := first; at <= last; at++ {
			w := float32(weight(float64(at)-centre)) + 1e-12 // so that the sum is never zero
			all = append(all, w)
			sum += w
		}
		filter[i] = taps{first, all[start:]}
		for j := range filter[i].weights {
			filter[i].weights[j] /= sum
		}
	}
	return filter
}

// A Scaler resamples grids of one size to another.
type Scaler struct {
	from         image.Point
	across, down []taps // nil if it only copies
}

// Scaler returns a scaler between two sizes.
func (k Kernel) Scaler(from, to image.Point) Scaler { return k.ScalerOver(from, to, Whole, Whole) }

// ScalerOver returns a scaler that fills its output from a span of each axis.
func (k Kernel) ScalerOver(from, to image.Point, across, down Span) Scaler {
	if from == to && across == Whole && down == Whole {
		return Scaler{from: from}
	}
	return Scaler{from, k.filter(from.X, to.X, across), k.filter(from.Y, to.Y, down)}
}

// PartInto sets out to part of a grid of bytes as it is once resampled, within the
// range of a byte. It reads no more than that part needs.
func (s Scaler) PartInto(out []float32, pix []uint8, part image.Rectangle) {
	if s.across == nil {
		for y := range part.Dy() {
			Widen(out[y*part.Dx():][:part.Dx()], pix[(part.Min.Y+y)*s.from.X+part.Min.X:])
		}
		return
	}
	across, down := s.across[part.Min.X:part.Max.X], s.down[part.Min.Y:part.Max.Y]
	left := across[0].first
	width := end(across) - across[0].first

	// Each row is widened once, into a ring that holds one output's rows twice over, so
	// that those rows are always in order somewhere in it.
	depth := 0
	for _, t := range down {
		depth = max(depth, len(t.weights))
	}
	ring, columns := New(image.Pt(width, 2*depth)), New(image.Pt(width, len(down)))
	next := 0
	for y, t := range down {
		for next = max(next, t.first); next < t.first+len(t.weights); next++ {
			Widen(ring.Row(next%depth), pix[next*s.from.X+left:])
			copy(ring.Row(next%depth+depth), ring.Row(next%depth))
		}
		Mix(columns.Row(y), ring.Pix[t.first%depth*width:], t.weights, width)
	}
	turned := columns.Transposed().filterColumns(across, left)
	transpose(out, turned.Pix, turned.Width, turned.Height)
	for i, v := range out {
		if v < 0 {
			out[i] = 0
		} else if v > 255 {
			out[i] = 255
		}
	}
}

// Scaled resamples the whole plane.
func (p Plane) Scaled(size image.Point, k Kernel) Plane {
	turned := p.filterColumns(k.filter(p.Height, size.Y, Whole), 0).Transposed()
	return turned.filterColumns(k.filter(p.Width, size.X, Whole), 0).Transposed()
}

func end(filter []taps) int {
	last := filter[len(filter)-1]
	return last.first + len(last.weights)
}

// filterColumns resamples a plane whose first row is top in the filter's grid.
func (p Plane) filterColumns(filter []taps, top int) Plane {
	out := New(image.Pt(p.Width, len(filter)))
	for y, t := range filter {
		Mix(out.Row(y), p.Pix[(t.first-top)*p.Width:], t.weights, p.Width)
	}
	return out
}
