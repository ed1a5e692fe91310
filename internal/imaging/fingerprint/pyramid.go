package fingerprint

import (
	"image"
	"math"

	"github.com/nearset-search/nearset/internal/imaging/plane"
)

// Keypoints are the extrema of differences of Gaussians (Lowe, 2004).
const (
	steps     = 3         // scales in an octave
	levels    = steps + 3 // blurred planes in an octave, so that each scale has neighbours
	baseSigma = 1.3       // the blur of an octave's first level, in its samples

	smallestOctave = 12 // samples along the shorter side
)

func sigmaOf(level float64) float64 { return baseSigma * math.Exp2(level/steps) }

// blurs[i] makes level i from the one before it. blurs[0] starts from a picture, whose own blur is half a pixel.
var blurs = func() (all [levels]plane.Blur) {
	before := 0.5
	for level := range all {
		sigma := sigmaOf(float64(level))
		all[level] = plane.Gaussian(math.Sqrt(sigma*sigma - before*before))
		before = sigma
	}
	return all
}()

// An octave is a picture at one size, blurred more and more.
type octave struct {
	size image.Point
	pix  []float32 // the levels and then their differences, end to end

	// Sample (x, y) is at pixel origin + (x, y)·spacing of the picture.
	origin, spacing float32
}

const octavePlanes = 2*levels - 1

func (o octave) level(i int) plane.Plane {
	area := o.size.X * o.size.Y
	return plane.Plane{Width: o.size.X, Height: o.size.Y, Pix: o.pix[i*area:][:area]}
}

func (o octave) difference(i int) plane.Plane { return o.level(levels + i) }

// fill makes everything else from the first level.
func (o octave) fill() {
	area := o.size.X * o.size.Y
	for i := 1; i < levels; i++ {
		o.level(i-1).SmoothInto(o.level(i), blurs[i])
		plane.Mix(o.difference(i-1).Pix, o.pix[(i-1)*area:], []float32{1, -1}, area)
	}
}

// buildPyramid returns the octaves of luma, whose samples are spacing pixels wide.
// They are kept in room, which it returns, since it may have had to grow.
func buildPyramid(luma plane.Plane, spacing float32, room []float32) ([]octave, []float32) {
	if needed := (octavePlanes*4/3 + 2) * len(luma.Pix); len(room) < needed {
		room = make([]float32, needed)
	}
	var octaves []octave
	free := room
	o := octave{size: luma.Size(), origin: spacing / 2, spacing: spacing}
	for min(o.size.X, o.size.Y) >= smallestOctave {
		used := octavePlanes * o.size.X * o.size.Y
		o.pix, free = free[:used], free[used:]
		if len(octaves) == 0 {
			luma.SmoothInto(o.level(0), blurs[0])
		} else {
			decimate(o.level(0), octaves[len(octaves)-1].level(steps))
		}
		o.fill()
		octaves = append(octaves, o)
		o.size = o.size.Div(2)
		o.spacing *= 2
	}
	return octaves, room
}

// decimate keeps every second sample of every second row.
func decimate(out, in plane.Plane) {
	for y := range out.Height {
		from := in.Row(2 * y)
		row := out.Row(y)
		for x := range row {
			row[x] = from[2*x]
		}
	}
}

// halve returns the means of squares of 2×2 bytes.
func halve(pix []uint8, size image.Point) plane.Plane {
	out := plane.New(size.Div(2))
	for y := range out.Height {
		upper, lower := pix[2*y*size.X:][:size.X], pix[(2*y+1)*size.X:][:size.X]
		row := out.Row(y)
		for x := range row {
			row[x] = float32(int32(upper[2*x])+int32(upper[2*x+1])+int32(lower[2*x])+int32(lower[2*x+1])) / 4
		}
	}
	return out
}
