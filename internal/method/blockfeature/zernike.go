package blockfeature

import (
	"math"
	"math/cmplx"
	"sync"
)

const (
	moments   = Zernike44 - Zernike11 + 1
	basisUnit = 1 << 19 // fixed point of the basis
)

// zernikeBasis holds the real and imaginary parts of (n+1)/π · Rₙₘ(ρ)·e^(imθ) · dA
// over the disc inside a block, each less its mean, so that a flat block has no moments.
var zernikeBasis = sync.OnceValue(func() *[2 * moments][blockArea]int16 {
	polynomials := [moments]struct {
		n, m   float64
		radial [3]float64 // Rₙₘ(ρ) ÷ ρᵐ, by rising powers of ρ²
	}{
		{1, 1, [3]float64{1}}, {2, 0, [3]float64{-1, 2}}, {2, 2, [3]float64{1}}, {3, 1, [3]float64{-2, 3}},
		{3, 3, [3]float64{1}}, {4, 0, [3]float64{1, -6, 6}}, {4, 2, [3]float64{-3, 4}}, {4, 4, [3]float64{1}},
	}
	const radius = blockSide / 2
	var basis [2 * moments][blockArea]int16
	for k, p := range polynomials {
		var disc []int
		var weights [blockArea]complex128
		var sum complex128
		for i := range blockArea {
			rho, theta := cmplx.Polar(complex(float64(i%blockSide)+0.5-radius, float64(i/blockSide)+0.5-radius) / radius)
			if rho <= 1 {
				radial := math.Pow(rho, p.m) * (p.radial[0] + rho*rho*(p.radial[1]+rho*rho*p.radial[2]))
				weights[i] = cmplx.Rect((p.n+1)/math.Pi*radial*basisUnit/(radius*radius), p.m*theta)
				sum += weights[i]
				disc = append(disc, i)
			}
		}
		for _, i := range disc {
			weight := weights[i] - sum/complex(float64(len(disc)), 0)
			basis[2*k][i], basis[2*k+1][i] = int16(math.Round(real(weight))), int16(math.Round(imag(weight)))
		}
	}
	return &basis
})

// zernike fills in the magnitudes of the grey block's Zernike moments to order 4, without A₀₀.
func (b *block) zernike(values *[Count]float32) {
	var sums [2 * moments]int32
	project(&sums, &b.grey, zernikeBasis())
	for k := range moments {
		re, im := int64(sums[2*k]), int64(sums[2*k+1])
		values[Zernike11+k] = unit(math.Sqrt(float64(re*re+im*im))/(255*basisUnit), 0, 0.4)
	}
}

func projectPlain(sums *[2 * moments]int32, grey *[blockArea]uint8, basis *[2 * moments][blockArea]int16) {
	for k := range basis {
		var sum int32
		for i, level := range grey {
			sum += int32(level) * int32(basis[k][i])
		}
		sums[k] = sum
	}
}
