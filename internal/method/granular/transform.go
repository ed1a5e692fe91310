package granular

import (
	"math"
	"slices"
)

const (
	greyLevels = 256

	// The transform stops when this share of the histogram, in percent, is left.
	residue = 3

	// smoothing is how many grey levels to either side a count is spread over.
	// Without it every ripple of a small histogram would be a peak.
	smoothing = 4
)

// transform is the cloud transform (eq. 1): it writes a histogram as a sum of
// normal clouds, by taking a Gaussian off the highest peak until little is left.
func transform(histogram []int) []concept {
	darkest := slices.IndexFunc(histogram, func(count int) bool { return count > 0 })
	rest, total := smooth(histogram[darkest:])
	concepts := make([]concept, 0, 32)
	for left := total; 100*left > residue*total; {
		c, mass := peel(rest)
		c.ex += float64(darkest - smoothing)
		concepts = append(concepts, c)
		left -= mass
	}
	return concepts
}

// smooth spreads each count over a triangle that starts at the count's place.
func smooth(counts []int) (spread []int, total int) {
	spread = make([]int, len(counts)+2*smoothing)
	used := 0
	for x, count := range counts {
		if count == 0 {
			continue
		}
		used = x + 2*smoothing + 1
		for i := range spread[x:used] {
			part := count * (smoothing + 1 - abs(i-smoothing))
			spread[x+i] += part
			total += part
		}
	}
	return spread[:used], total
}

// peel takes from f a Gaussian as high and as wide as its highest peak. The concept
// has the peak as Ex, and the En and He of the mass that was taken.
func peel(f []int) (c concept, mass int) {
	height := slices.Max(f)
	peak := slices.Index(f, height)
	width := max(halfWidth(f, peak, -1), halfWidth(f, peak, +1))
	from, to := max(peak-gaussianReach*width, 0), min(peak+gaussianReach*width+1, len(f))
	var room [greyLevels + 2*smoothing]int
	taken := room[from:to]
	for x := from; x < to; x++ {
		part := min(f[x], (height*gaussian[abs(x-peak)*gaussianSteps/width]+gaussianTop/2)/gaussianTop)
		room[x] = part
		f[x] -= part
		mass += part
	}
	c = backward(taken)
	c.ex = float64(peak)
	return c, mass
}

// halfWidth is how many steps from the peak f falls to half its height.
func halfWidth(f []int, peak, step int) int {
	x := peak + step
	for x >= 0 && x < len(f) && 2*f[x] > f[peak] {
		x += step
	}
	return abs(x - peak)
}

const (
	gaussianSteps = 32 // to a half-width
	gaussianReach = 3  // half-widths, where the Gaussian is down to 0.2%
	gaussianTop   = 1 << 12
)

// gaussian is 2^(−x²), in whole numbers so that every processor peels
// the same mass.
var gaussian = func() (table [gaussianReach*gaussianSteps + 1]int) {
	for i := range table {
		x := float64(i) / gaussianSteps
		table[i] = int(math.Round(gaussianTop * math.Exp2(-x*x)))
	}
	return table
}()
