package closelook

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/nearset-search/nearset/internal/imaging/plane"
)

// A toneMap predicts one picture's luma and chroma from another's.
type toneMap [opacity][toneTerms]float32

const toneTerms = 7

// toneFeatures are enough for a colour matrix after a smooth curve.
func toneFeatures(t *tile, i int) [toneTerms]float32 {
	y, b, r := t[luma].Pix[i]/128-1, t[blue].Pix[i]/128, t[red].Pix[i]/128
	return [toneTerms]float32{1, y, b, r, y * y, y * y * y, b*b + r*r}
}

func (m *toneMap) at(features *[toneTerms]float32, channel int) (value float32) {
	for k, weight := range &m[channel] {
		value += weight * features[k]
	}
	return value
}

// fitTones maps from to to by least squares at the given pixels, of which those that
// fit badly lose their weight. It also returns the typical error that is left.
func fitTones(from, to *tile, pixels []int) (m toneMap, typical float32) {
	misses := make([]float32, len(pixels))
	for n, i := range pixels {
		misses[n] = colourDistance(from, i, to, i)
	}
	for range 3 {
		typical = percentile(append([]float32{}, misses...), 0.5)
		var normal [toneTerms * toneTerms]float64
		var right [toneTerms * opacity]float64
		for n, i := range pixels {
			relative := misses[n] / (2*typical + 2)
			weight := 1 / ((1 + relative*relative) * (1 + relative*relative))
			features := toneFeatures(from, i)
			for j, f := range features {
				for k := j; k < toneTerms; k++ {
					normal[j*toneTerms+k] += float64(weight * f * features[k])
				}
				for c := range opacity {
					right[j*opacity+c] += float64(weight * f * (to[c].Pix[i] - from[c].Pix[i]))
				}
			}
		}
		// What the pictures do not show is left unchanged.
		for j := range toneTerms {
			normal[j*toneTerms+j] += 1e-4*normal[0] + 1e-6
		}
		var factors mat.Cholesky
		var solution mat.Dense
		if factors.Factorize(mat.NewSymDense(toneTerms, normal[:])) && factors.SolveTo(&solution, mat.NewDense(toneTerms, opacity, right[:])) == nil {
			for c := range m {
				for j := range toneTerms {
					m[c][j] = float32(solution.At(j, c))
				}
			}
		}
		for n, i := range pixels {
			features := toneFeatures(from, i)
			misses[n] = 0
			for c := range opacity {
				misses[n] += plane.Abs(from[c].Pix[i] + m.at(&features, c) - to[c].Pix[i])
			}
		}
	}
	return m, percentile(misses, 0.6)
}

func (m *toneMap) apply(from *tile) (to tile) {
	for c := range opacity {
		to[c] = plane.New(from[c].Size())
	}
	for i := range from[luma].Pix {
		features := toneFeatures(from, i)
		for c := range opacity {
			to[c].Pix[i] = from[c].Pix[i] + m.at(&features, c)
		}
	}
	return to
}

func colourDistance(a *tile, i int, b *tile, j int) float32 {
	return plane.Abs(a[luma].Pix[i]-b[luma].Pix[j]) + plane.Abs(a[blue].Pix[i]-b[blue].Pix[j]) + plane.Abs(a[red].Pix[i]-b[red].Pix[j])
}

// toneChanges names how b's colours differ from a's at the given pixels, and says which has the fuller range of them.
func toneChanges(a, b *tile, pixels []int) (changes []Difference, fuller Side) {
	if len(pixels) == 0 {
		return nil, Neither
	}
	var vividA, vividB, turn float64
	var product, sumA, sumB complex128
	var brighter [5]float64 // by band of luma, so that noise cancels and a change of contrast does not
	for _, i := range pixels {
		chromaA := complex128(complex(a[blue].Pix[i], a[red].Pix[i]))
		chromaB := complex128(complex(b[blue].Pix[i], b[red].Pix[i]))
		band := int(a[luma].Pix[i]+b[luma].Pix[i]) * len(brighter) / 512
		brighter[min(max(band, 0), len(brighter)-1)] += float64(b[luma].Pix[i] - a[luma].Pix[i])
		vividA += cmplx.Abs(chromaA)
		vividB += cmplx.Abs(chromaB)
		product += chromaB * cmplx.Conj(chromaA)
		sumA += chromaA
		sumB += chromaB
	}
	count := float64(len(pixels))
	vividA, vividB = vividA/count, vividB/count
	gain := complex((vividB+0.1)/(vividA+0.1), 0)
	turn = math.Abs(cmplx.Phase(product)) * min(vividA, vividB)
	tint := cmplx.Abs(sumB-gain*sumA) / count

	if floats.Norm(brighter[:], 1)/count > 2.2 {
		changes = append(changes, Brightness)
	}
	const colourless = 0.8
	switch {
	case vividB < colourless && vividA > 2*colourless:
		return append(changes, Grey), A
	case vividA < colourless && vividB > 2*colourless:
		return append(changes, Colour), B
	case turn > 1.2 || tint > 2:
		changes = append(changes, Hue)
	case math.Abs(vividB-vividA) > 1+0.1*min(vividA, vividB):
		changes = append(changes, Saturation)
	}
	if len(changes) == 0 {
		return nil, Neither
	}
	// A tint leaves few hues, and a strong curve pushes tones off the ends.
	clippedA, clippedB := clipped(a, b, pixels), clipped(b, a, pixels)
	switch varietyA, varietyB := hueVariety(a, pixels), hueVariety(b, pixels); {
	case varietyA > 3*varietyB+0.3:
		return changes, A
	case varietyB > 3*varietyA+0.3:
		return changes, B
	case clippedB > 2*clippedA+len(pixels)/200:
		return changes, A
	case clippedA > 2*clippedB+len(pixels)/200:
		return changes, B
	default:
		return changes, Neither
	}
}

// clipped counts the pixels that t has pushed to black or white, where the other still has a range of tones.
func clipped(t, other *tile, pixels []int) (count int) {
	const leastRange = 10
	for _, end := range []float32{0, 255} {
		var levels []float32
		for _, i := range pixels {
			if plane.Abs(t[luma].Pix[i]-end) < 4 {
				levels = append(levels, other[luma].Pix[i])
			}
		}
		if percentile(levels, 0.85)-percentile(levels, 0.15) > leastRange {
			count += len(levels)
		}
	}
	return count
}

// hueVariety is how far the chroma typically strays from the line of its mean hue.
func hueVariety(t *tile, pixels []int) (variety float64) {
	var mean complex128
	for _, i := range pixels {
		mean += complex128(complex(t[blue].Pix[i], t[red].Pix[i]))
	}
	unturn := cmplx.Rect(1, -cmplx.Phase(mean))
	for _, i := range pixels {
		variety += math.Abs(imag(complex128(complex(t[blue].Pix[i], t[red].Pix[i])) * unturn))
	}
	return variety / float64(len(pixels))
}
