package histogram

import (
	"math"

	"github.com/nearset-search/nearset/internal/imaging/picture"
)

// A bin's number is (hue·saturations + saturation)·values + value.
const (
	hues        = 16
	saturations = 4
	values      = 4
	bins        = hues * saturations * values
)

// whole is the mass of a bin that holds every pixel.
const whole = 255 * 255

// histogram holds 255·√share for each bin. The root spends a byte's precision on
// the small shares, which most are: one pixel in 100,000 still counts.
type histogram [bins]uint8

func histogramOf(pic *picture.Picture) *histogram {
	var counts [bins]uint32
	green, blue := pic.G[:len(pic.R)], pic.B[:len(pic.R)]
	for i, red := range pic.R {
		counts[binOf(int(red), int(green[i]), int(blue[i]))]++
	}
	var h histogram
	for bin, count := range counts {
		h[bin] = uint8(math.Round(math.Sqrt(whole * float64(count) / float64(len(pic.R)))))
	}
	return &h
}

// mass is a bin's share of the pixels, out of whole.
func (h *histogram) mass(bin int) int { return int(h[bin]) * int(h[bin]) }

func (h *histogram) share(bin int) float32 { return float32(h.mass(bin)) / whole }

func binOf(r, g, b int) uint8 {
	high := max(r, g, b)
	chroma := high - min(r, g, b)

	// The hue in sixths of a turn, times chroma, plus a turn to keep it positive.
	angle := 4*chroma + r - g
	if high == g {
		angle = 2*chroma + b - r
	}
	if high == r {
		angle = 6*chroma + g - b
	}
	hue := divide(hues*angle/6, chroma) % hues
	saturation := min(divide(saturations*chroma, high), saturations-1)
	return uint8((hue*saturations+saturation)*values + high*values/256)
}

// divide is n/d, or 0 when d is 0, for n below 2¹⁶ and d below 256.
func divide(n, d int) int { return int(uint64(n) * reciprocals[uint8(d)] >> 32) }

var reciprocals = func() (table [256]uint64) {
	for d := 1; d < len(table); d++ {
		table[d] = 1<<32/uint64(d) + 1
	}
	return table
}()
