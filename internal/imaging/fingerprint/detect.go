package fingerprint

import (
	"cmp"
	"image"
	"math/bits"
	"slices"
	"sync"

	"github.com/nearset-search/nearset/internal/imaging/plane"
)

const (
	faintestBlob = 0.35 // grey levels between two blurs

	// longestBlob is the greatest ratio of a blob's two curvatures. A longer one is an edge, and slides along itself.
	longestBlob = 12
)

// A keypoint is a patch of a picture that can be found again in its copies.
type keypoint struct {
	x, y  float32 // in fractions of the picture's longer side
	scale float32 // the blob's σ, likewise
	angle float32 // of the patch's slope, in radians

	descriptor descriptor
}

// A blob is a possible keypoint, in the samples of its octave.
type blob struct {
	octave      *octave
	level       int
	x, y, sigma float32
	merit       float32
}

var pyramidRooms = sync.Pool{New: func() any { return new([]float32) }}

// findKeypoints returns up to count keypoints of luma, the best first. Its samples
// are spacing pixels wide, in a picture of the given size.
func findKeypoints(luma plane.Plane, spacing float32, size image.Point, count int) []keypoint {
	room := pyramidRooms.Get().(*[]float32)
	defer pyramidRooms.Put(room)
	var octaves []octave
	octaves, *room = buildPyramid(luma, spacing, *room)

	var blobs []blob
	for i := range octaves {
		for level := 1; level <= steps; level++ {
			blobs = octaves[i].appendBlobs(blobs, level)
		}
	}
	return choose(blobs, size, count)
}

// appendBlobs finds the samples of one difference that are beyond all 26 of their neighbours.
func (o *octave) appendBlobs(blobs []blob, level int) []blob {
	const margin = 2
	width, area := o.size.X, o.size.X*o.size.Y
	stack := o.pix[(levels+level-1)*area:][:3*area]
	var neighbours [27]int
	for i := range neighbours {
		neighbours[i] = (i/9-1)*area + (i/3%3-1)*width + i%3 - 1
	}
	first := area + margin*width
	marks := make([]uint8, (area-2*margin*width)/8)
	plane.MarkExtrema(marks, stack, first, neighbours[:], faintestBlob)
	for i, marked := range marks {
		for ; marked != 0; marked &= marked - 1 {
			at := first + 8*i + bits.TrailingZeros8(marked)
			if x := at % width; x < margin || x >= width-margin {
				continue
			}
			if b, ok := o.locate(stack, at, level); ok {
				blobs = append(blobs, b)
			}
		}
	}
	return blobs
}

// locate finds an extremum between the samples, from the parabolas through them.
func (o *octave) locate(stack []float32, at, level int) (blob, bool) {
	width, area := o.size.X, o.size.X*o.size.Y
	v := stack[at]
	slope := func(step int) float32 { return (stack[at+step] - stack[at-step]) / 2 }
	curvature := func(step int) float32 { return stack[at+step] + stack[at-step] - 2*v }
	xx, yy := curvature(1), curvature(width)
	xy := (curvature(width+1) - curvature(width-1)) / 4
	determinant, trace := xx*yy-xy*xy, xx+yy
	if determinant*(longestBlob+1)*(longestBlob+1) <= trace*trace*longestBlob || curvature(area) == 0 {
		return blob{}, false
	}
	dx := (xy*slope(width) - yy*slope(1)) / determinant
	dy := (xy*slope(1) - xx*slope(width)) / determinant
	if max(plane.Abs(dx), plane.Abs(dy)) > 1.5 {
		return blob{}, false
	}
	b := blob{
		octave: o, level: level,
		x:     float32(at%width) + dx,
		y:     float32((at-area)/width) + dy,
		sigma: float32(sigmaOf(float64(level) - float64(slope(area)/curvature(area)))),
	}

	// A patch that the frame cuts is not the same in a cropped or an embedded copy.
	clearance := min(b.x, b.y, float32(width-1)-b.x, float32(o.size.Y-1)-b.y) / (patchRadius * b.sigma)
	roundness := 4 * determinant / (trace * trace)
	b.merit = plane.Sqrt(plane.Abs(v)*roundness) * min(clearance, 1)
	// A larger blob survives more shrinking and blurring.
	b.merit *= plane.Sqrt(plane.Sqrt(b.sigma * o.spacing))
	return b, clearance > 0.3
}

// choose describes the best blobs. It spreads them out, so that no caption or texture takes them all.
func choose(blobs []blob, size image.Point, count int) []keypoint {
	const (
		cells    = 6  // along the longer side
		crowding = 22 // a cell that has 1/22 of the keypoints halves the merit of the next
	)
	side := float32(max(size.X, size.Y))
	byMerit := func(a, b blob) int { return cmp.Compare(b.merit, a.merit) }
	slices.SortStableFunc(blobs, byMerit)
	var crowds [cells + 1][cells + 1]float32
	for i := range blobs {
		x, y := blobs[i].pixel()
		crowd := &crowds[int(y*cells/side)][int(x*cells/side)]
		blobs[i].merit /= 1 + crowding**crowd/float32(count)
		*crowd++
	}
	slices.SortStableFunc(blobs, byMerit)
	blobs = blobs[:min(len(blobs), count*3/2)]

	keypoints, order := make([]keypoint, len(blobs)), make([]int, len(blobs))
	for i := range blobs {
		b := &blobs[i]
		x, y := b.pixel()
		k := keypoint{x: x / side, y: y / side, scale: b.sigma * b.octave.spacing / side}
		var steepness float32
		k.descriptor, k.angle, steepness = describe(b.octave.level(b.level-1), b.x, b.y, b.sigma)
		// A patch with little slope has no sure angle.
		b.merit *= plane.Sqrt(plane.Sqrt(min(steepness, 1.5)))
		// A symmetric one is mostly a plain edge or line, which every picture has.
		asymmetry := min(k.descriptor.asymmetry()/0.35, 1)
		b.merit *= asymmetry * asymmetry
		keypoints[i], order[i] = k, i
	}
	slices.SortStableFunc(order, func(i, j int) int { return byMerit(blobs[i], blobs[j]) })
	chosen := make([]keypoint, min(len(order), count))
	for i := range chosen {
		chosen[i] = keypoints[order[i]]
	}
	return chosen
}

func (b blob) pixel() (x, y float32) {
	return b.octave.origin + b.x*b.octave.spacing, b.octave.origin + b.y*b.octave.spacing
}
