package histogram

import "math"

//go:generate go run -C ../../dev/asm ./histogram -pkg histogram -out ../../method/histogram/avo_amd64.s -stubs ../../method/histogram/avo_amd64.go

// distance scores two histograms from 0, for no colour in common, to 1.
type distance interface {
	score(a, b *histogram) float32
}

// intersection is Σ min(a, b). As both histograms sum to 1, it is also the score
// of the Manhattan distance, 1 − ½ Σ|a − b|.
type intersection struct{}

func (intersection) score(a, b *histogram) float32 {
	// Rounding leaves each sum slightly off whole, so divide by their mean.
	lesser, greater := overlap(a, b)
	return float32(2*lesser) / float32(max(lesser+greater, 1))
}

// overlapPlain sums, over the bins, the lesser and the greater of the two masses.
func overlapPlain(a, b *histogram) (lesser, greater uint32) {
	for bin := range a {
		x, y := uint32(a.mass(bin)), uint32(b.mass(bin))
		lesser += min(x, y)
		greater += max(x, y)
	}
	return lesser, greater
}

// euclidean is 1 − √(½ Σ(a − b)²).
type euclidean struct{}

func (euclidean) score(a, b *histogram) float32 {
	var sum int64
	for bin := range a {
		gap := int64(a.mass(bin) - b.mass(bin))
		sum += gap * gap
	}
	return float32(max(0, 1-math.Sqrt(float64(sum)/2)/whole))
}

// chiSquare is 1 − ½ Σ (a − b)²/(a + b).
type chiSquare struct{}

func (chiSquare) score(a, b *histogram) float32 {
	var sum float64
	total := 0
	for bin := range a {
		x, y := a.mass(bin), b.mass(bin)
		gap := float64(x - y)
		sum += gap * gap / float64(max(x+y, 1))
		total += x + y
	}
	return float32(1 - sum/float64(max(total, 1)))
}
