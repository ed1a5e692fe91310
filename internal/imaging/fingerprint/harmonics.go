package fingerprint

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A patch is described by its circular harmonics: its products with the functions
// Jₘ(kr)·cos mθ and Jₘ(kr)·sin mθ. Turning the patch by φ turns each such pair by mφ,
// and mirroring it negates the sines, so one sampling of it serves for every pose.
const (
	patchSide   = 16
	patchArea   = patchSide * patchSide
	patchRadius = 7 // in units of the blob's σ
)

// ringCounts says how many harmonics of each order m the descriptor has.
var ringCounts = [...]int{4, 3, 4, 4, 3, 3, 2, 2, 1}

// A harmonic has one term if its order is 0, and otherwise two.
type harmonic struct {
	order    int
	cos, sin []float64

	// frailty grows with the frequency, and with the order, by which an error in the angle is multiplied.
	frailty float64
}

// basis holds the functions that a patch is multiplied with.
type basis struct {
	orders []int     // of the descriptor's harmonics, the most robust first
	matrix []float32 // a row for the slope across, one for the slope down, and one for each term
}

// harmonics are made uncorrelated, and of equal variance, for pictures with the 1/f²
// spectrum of nature. The sign of each term is then worth a whole bit.
var harmonics = sync.OnceValue(func() basis {
	covariance := naturalCovariance()
	var all []harmonic
	var slope harmonic
	for order, count := range ringCounts {
		ring := ringOf(order, count)
		decorrelate(ring, covariance)
		switch order {
		case 0:
			ring = ring[1:]
			// The detector picks patches in which the first is large, and the second then leans the other way.
			floats.Scale(0.4, ring[0].cos)
			ring[1].frailty = math.Inf(1)
		case 1:
			slope, ring = ring[1], ring[2:]
		}
		all = append(all, ring...)
	}
	slices.SortStableFunc(all, func(a, b harmonic) int { return cmp.Compare(a.frailty, b.frailty) })

	var b basis
	for i, h := range slices.Insert(all, 0, slope) {
		if i > 0 {
			b.orders = append(b.orders, h.order)
		}
		for _, v := range slices.Concat(h.cos, h.sin) {
			// Rounding hides the last digits, in which processors differ.
			b.matrix = append(b.matrix, float32(math.Round(v*(1<<16))/(1<<16)))
		}
	}
	return b
})

// ringOf returns count harmonics of an order. Orders 0 and 1 begin with one that the
// detector makes zero at an extremum, so that the others can be cleared of it.
func ringOf(order, count int) []harmonic {
	// The detector's Laplacian, for a patch that is already blurred by most of σ.
	const width = 0.8
	bell := func(r, width float64) float64 { return math.Exp(-r * r / (2 * width * width)) }
	var ring []harmonic
	switch order {
	case 0:
		laplacian := func(r, width float64) float64 { return (2 - r*r/(width*width)) * bell(r, width) / math.Pow(width, 4) }
		ring = []harmonic{
			sampled(0, 0, func(r float64) float64 {
				return (0.63+0.9*0.9)*laplacian(r, 0.9) - (0.63+0.7*0.7)*laplacian(r, 0.7)
			}),
			sampled(0, 0, func(r float64) float64 { return laplacian(r, width) }),
		}
		count--
	case 1:
		ring = []harmonic{
			sampled(1, 0, func(r float64) float64 { return r * (4 - r*r/(width*width)) * bell(r, width) }),
			sampled(1, 0, func(r float64) float64 { return r * bell(r, 2.5) * max(0, 1-r*r/(patchRadius*patchRadius)) }),
		}
	}
	for n := range count {
		if order == 1 {
			n++ // the slope stands for the first
		}
		frequency := besselZero(order, n)
		ring = append(ring, sampled(order, frequency+0.5*float64(order), func(r float64) float64 {
			return math.Jn(order, frequency*min(r/patchRadius, 1))
		}))
	}
	return ring
}

// besselZero returns the zero of Jₘ that has n others between it and the origin.
func besselZero(order, n int) float64 {
	const step = 1.0 / 32
	for x := float64(order) + 1; ; x += step {
		if math.Jn(order, x)*math.Jn(order, x+step) < 0 {
			if n == 0 {
				return x + step/2
			}
			n--
		}
	}
}

// patchOffset is the distance of a row or column of a patch from its centre, in units of σ.
func patchOffset(i int) float64 {
	return (float64(i) - (patchSide-1)/2.0) * 2 * patchRadius / patchSide
}

// sampled returns a harmonic with the given radial profile, blind to a patch's brightness.
func sampled(order int, frailty float64, profile func(r float64) float64) harmonic {
	h := harmonic{order: order, frailty: frailty, cos: make([]float64, patchArea), sin: make([]float64, patchArea)}
	window := make([]float64, patchArea)
	for i := range patchArea {
		x, y := patchOffset(i%patchSide), patchOffset(i/patchSide)
		r := math.Hypot(x, y)
		if r < patchRadius {
			sin, cos := math.Sincos(float64(order) * math.Atan2(y, x))
			h.cos[i], h.sin[i] = profile(r)*cos, profile(r)*sin
			window[i] = 1 - r*r/(patchRadius*patchRadius)
		}
	}
	floats.AddScaled(h.cos, -floats.Sum(h.cos)/floats.Sum(window), window)
	if order == 0 {
		h.sin = nil
	}
	return h
}

// naturalCovariance is that of a patch's samples: −log(distance² + blur²).
func naturalCovariance() *mat.SymDense {
	const blur = 1.6
	var byOffset [patchSide][patchSide]float64
	for i := range patchArea {
		x, y := patchOffset(i%patchSide)-patchOffset(0), patchOffset(i/patchSide)-patchOffset(0)
		byOffset[i/patchSide][i%patchSide] = -math.Log(x*x + y*y + blur*blur)
	}
	distance := func(a, b int) int { return max(a-b, b-a) }
	covariance := mat.NewSymDense(patchArea, nil)
	for i := range patchArea {
		for j := i; j < patchArea; j++ {
			covariance.SetSym(i, j, byOffset[distance(i/patchSide, j/patchSide)][distance(i%patchSide, j%patchSide)])
		}
	}
	return covariance
}

// decorrelate is Gram–Schmidt under a covariance. Harmonics of different orders are uncorrelated already.
func decorrelate(ring []harmonic, covariance *mat.SymDense) {
	product := func(a, b harmonic) float64 {
		return mat.Inner(mat.NewVecDense(patchArea, a.cos), covariance, mat.NewVecDense(patchArea, b.cos))
	}
	for i, h := range ring {
		for _, earlier := range ring[:i] {
			shared := product(h, earlier)
			floats.AddScaled(h.cos, -shared, earlier.cos)
			floats.AddScaled(h.sin, -shared, earlier.sin)
		}
		scale := 1 / math.Sqrt(product(h, h))
		floats.Scale(scale, h.cos)
		floats.Scale(scale, h.sin)
	}
}
