package fingerprint

import (
	"math"

	"github.com/nearset-search/nearset/internal/base/vector"
	"github.com/nearset-search/nearset/internal/imaging/plane"
)

// terms is the length of a descriptor.
const terms = 48

// A descriptor is a patch's harmonics once its slope is turned to point right, at unit
// contrast. Each term is an odd number from −15 to 15, so it takes four bits.
type descriptor [terms]int8

// sines has a bit for each term that mirroring negates: the second of each harmonic whose order is not 0.
const sines uint64 = 0x5555555554a8

// termScale is the stored value of a term of one standard deviation.
const termScale = 6

// describe returns the descriptor of the patch around a blob, the angle of its
// slope, and the steepness of that slope in standard deviations.
func describe(level plane.Plane, x, y, sigma float32) (d descriptor, angle, steepness float32) {
	var patch [patchArea]float32
	samplePatch(&patch, level, x, y, sigma)
	basis := harmonics()
	var products [2 + terms]float32
	vector.MatVec(basis.matrix, patch[:], products[:])
	slopeX, slopeY, values := products[0], products[1], products[2:]

	slope := plane.Sqrt(slopeX*slopeX+slopeY*slopeY) + 1e-9
	turns := [len(ringCounts)]complex64{1}
	for order := 1; order < len(turns); order++ {
		turns[order] = turns[order-1] * complex(slopeX/slope, -slopeY/slope)
	}
	at := 0
	for _, order := range basis.orders {
		if order > 0 {
			turned := complex(values[at], values[at+1]) * turns[order]
			values[at], values[at+1] = real(turned), imag(turned)
			at++
		}
		at++
	}

	energy := float32(1e-9)
	for _, v := range values {
		energy += v * v
	}
	deviation := plane.Sqrt(energy / terms)
	for i, v := range values {
		step := min(max(int(v*termScale/2/deviation+8), 0), 15)
		d[i] = int8(2*step - 15)
	}
	return d, float32(math.Atan2(float64(slopeY), float64(slopeX))), slope / deviation
}

// samplePatch interpolates an upright square of samples around (x, y).
func samplePatch(patch *[patchArea]float32, level plane.Plane, x, y, sigma float32) {
	between := func(centre float32, i, count int) (int, float32) {
		position := centre + sigma*float32(patchOffset(i))
		if position <= 0 {
			return 0, 0
		}
		if position >= float32(count-1) {
			return count - 2, 1
		}
		return int(position), position - float32(int(position))
	}
	var columns [patchSide]int
	var across [patchSide]float32
	for i := range columns {
		columns[i], across[i] = between(x, i, level.Width)
	}
	left := columns[0]
	var room [64]float32
	line := room[:columns[patchSide-1]+2-left]
	for j := range patchSide {
		top, down := between(y, j, level.Height)
		plane.Mix(line, level.Pix[top*level.Width+left:], []float32{1 - down, down}, level.Width)
		row := patch[j*patchSide:][:patchSide]
		for i := range row {
			at := columns[i] - left
			row[i] = line[at] + across[i]*(line[at+1]-line[at])
		}
	}
}

// signs returns a bit for each term, which is set if it is negative.
func (d *descriptor) signs() (signs uint64) {
	for i, v := range d {
		signs |= uint64(uint8(v)>>7) << i
	}
	return signs
}

// asymmetry is the share of the patch's energy that mirroring negates.
func (d *descriptor) asymmetry() float32 {
	var odd, all int
	for i, v := range d {
		all += int(v) * int(v)
		odd += int(v) * int(v) * int(sines>>i&1)
	}
	return float32(odd) / float32(all)
}
