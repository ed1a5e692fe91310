// Package quality measures a picture's exposure and sharpness in a few bytes, from
// which an audit calls it blurry, dark, bright or blank. The measures are stored
// and the verdicts are not, so a threshold can change without indexing again.
package quality

import (
	"math"

	"github.com/nearset-search/nearset/internal/imaging/picture"
)

const (
	// Side is the longer side of the picture that Make takes.
	Side = 192
	// Revision changes whenever Make's bytes do.
	Revision = 1
	// Size is how many bytes Make returns.
	Size = 8
)

// Measures describes a picture, in levels from 0 to 255.
type Measures struct {
	Darkest  uint8 // the luma of the darkest half percent
	Lightest uint8 // the strongest channel of the lightest half percent
	Mean     uint8 // the mean luma
	Spread   uint8 // the widest range of one channel
	Colour   uint8 // the mean of |R−G| + |B−G|
	Border   uint8 // the range of luma along the frame, which is 0 on a plain backdrop

	// Edges is the luma's curvature over one pixel, in quarter levels, where it is
	// greatest, along the direction in which that is least. So a sharp subject
	// outweighs a soft backdrop, and camera shake shows although it spares one direction.
	Edges uint8

	// Detail is the luma's curvature over three pixels, in quarter levels, where it is greatest.
	Detail uint8
}

// Make measures a picture whose longer side is Side.
func Make(pic *picture.Picture) []byte {
	m := tones(pic)
	m.Border = borderRange(pic)
	m.Edges, m.Detail = curvatures(pic)
	return []byte{m.Darkest, m.Lightest, m.Mean, m.Spread, m.Colour, m.Border, m.Edges, m.Detail}
}

// Read reports false for bytes that Make cannot have written.
func Read(stored []byte) (Measures, bool) {
	if len(stored) != Size {
		return Measures{}, false
	}
	return Measures{
		Darkest: stored[0], Lightest: stored[1], Mean: stored[2], Spread: stored[3],
		Colour: stored[4], Border: stored[5], Edges: stored[6], Detail: stored[7],
	}, true
}

// One pixel in sampleStep is looked at. Each row starts two further on than the one
// above, so that every row, column and diagonal is sampled.
const sampleStep = 5

func firstSample(y int) int { return 2 * y % sampleStep }

// histogram counts the pixels of each level.
type histogram [256]int32

// ends returns the levels that have a share of the pixels below, and above, them.
func (h *histogram) ends(share float64) (low, high uint8) {
	var total int32
	for _, count := range h {
		total += count
	}
	outside := int32(share * float64(total))
	for below := h[0]; below <= outside && low < 255; below += h[low] {
		low++
	}
	high = 255
	for above := h[255]; above <= outside && high > 0; above += h[high] {
		high--
	}
	return low, high
}

func tones(pic *picture.Picture) Measures {
	const extremes = 0.005
	var luma, red, green, blue histogram
	grey := pic.Grey()
	var lumaSum, colourSum, count int
	for y := range pic.Height {
		for i := y*pic.Width + firstSample(y); i < (y+1)*pic.Width; i += sampleStep {
			luma[grey[i]]++
			red[pic.R[i]]++
			green[pic.G[i]]++
			blue[pic.B[i]]++
			lumaSum += int(grey[i])
			colourSum += distance(pic.R[i], pic.G[i]) + distance(pic.B[i], pic.G[i])
			count++
		}
	}
	m := Measures{Mean: uint8(lumaSum / count), Colour: uint8(min(colourSum/count, 255))}
	m.Darkest, _ = luma.ends(extremes)
	for _, channel := range []*histogram{&red, &green, &blue} {
		low, high := channel.ends(extremes)
		m.Lightest = max(m.Lightest, high)
		m.Spread = max(m.Spread, high-low)
	}
	return m
}

func distance(a, b uint8) int { return max(int(a)-int(b), int(b)-int(a)) }

func borderRange(pic *picture.Picture) uint8 {
	const stray = 0.01
	var luma histogram
	grey := pic.Grey()
	for x := range pic.Width {
		luma[grey[x]]++
		luma[grey[len(grey)-1-x]]++
	}
	for y := range pic.Height {
		luma[grey[y*pic.Width]]++
		luma[grey[(y+1)*pic.Width-1]]++
	}
	low, high := luma.ends(stray)
	return high - low
}

// quarters turns a sum of squares over a number of samples into a stored root mean square.
func quarters(squares float64, samples int) uint8 {
	return uint8(min(4*math.Sqrt(squares/float64(samples))+0.5, 255))
}
