package fusion

import (
	"math"

	"github.com/nearset-search/nearset/internal/method"
)

//go:generate go run -C ../../dev/asm ./fusion -out ../../method/fusion/avo_amd64.s -stubs ../../method/fusion/avo_amd64.go -pkg fusion

// The plain twins of the assembly kernels. No kernel checks its arguments.

// splitOpponentsPlain turns pixels into BT.601 luma, R − G and (R + G)/2 − B.
func splitOpponentsPlain(red, green, blue []uint8, lumas, redGreens, yellowBlues []int16) {
	for i := range red {
		r, g, b := int(red[i]), int(green[i]), int(blue[i])
		lumas[i], redGreens[i], yellowBlues[i] = int16((77*r+150*g+29*b+128)>>8), int16(r-g), int16((r+g)>>1-b)
	}
}

// sumEdgesPlain sums a band's cells. A gradient is shared between the two
// directions that it lies between, which takes no angle and no root.
func sumEdgesPlain(band []int16, stride int, out []cellSums) {
	for i := range out {
		var s cellSums
		for y := 1; y <= cellSide; y++ {
			for x := 1; x <= cellSide; x++ {
				at := y*stride + i*cellSide + x
				dx, dy := band[at+1]-band[at-1], band[at+stride]-band[at-stride]
				s[east] += max(0, dx-abs(dy))
				s[west] += max(0, -dx-abs(dy))
				s[south] += max(0, dy-abs(dx))
				s[north] += max(0, -dy-abs(dx))
				s[southEast] += max(0, min(dx, dy))
				s[southWest] += max(0, min(-dx, dy))
				s[northEast] += max(0, min(dx, -dy))
				s[northWest] += max(0, min(-dx, -dy))
			}
		}
		for _, diagonal := range [...]int{southEast, southWest, northEast, northWest} {
			s[diagonal] += s[diagonal] >> 1 // about √2
		}
		out[i] = s
	}
}

// sumColoursPlain sums the cells of a band of each opponent channel.
func sumColoursPlain(lumas, redGreens, yellowBlues []int16, stride int, out []cellSums) {
	for i := range out {
		var s cellSums
		for channel, band := range [...][]int16{lumas, redGreens, yellowBlues} {
			for y := 1; y <= cellSide; y++ {
				for x := 1; x <= cellSide; x++ {
					at := y*stride + i*cellSide + x
					s[luma+channel] += band[at]
					s[lumaChange+channel] += abs(band[at+1]-band[at-1]) + abs(band[at+stride]-band[at-stride])
				}
			}
		}
		out[i] = s
	}
}

func abs(n int16) int16 { return max(n, -n) }

// narrowPlain makes a point of each run of dots, as gain·dot − centre. The
// conversion forbids the fused multiply-add, which rounds differently.
func narrowPlain(dots []int32, gains []float32, centre *[pointSize]float32, points []byte) {
	for i, gain := range gains {
		for d, dot := range dots[i*pointSize:][:pointSize] {
			points[i*pointSize+d] = method.SignedByte(float32(gain*float32(dot)) - centre[d])
		}
	}
}

// tallyPlain adds each point, times its weight, to the tally of its nearest word:
// the one with the largest dot·256 + key, whose low byte is the word's number.
func tallyPlain(dots, keys []int32, points []byte, weights []int32, tallies []tally) {
	for i, weight := range weights {
		best := int32(math.MinInt32)
		for word, dot := range dots[i*len(keys):][:len(keys)] {
			best = max(best, dot<<8+keys[word])
		}
		t := &tallies[uint8(best)]
		t.weight += weight
		for d, value := range points[i*pointSize:][:pointSize] {
			t.sum[d] += weight * int32(int8(value))
		}
	}
}
