package granular

import (
	"math"

	"github.com/nearset-search/nearset/internal/method"
)

// colourReach is the distance of mean colours at which they are wholly unlike.
const colourReach = 64

// measure scores pairs of granules.
type measure struct {
	inColour bool
	weight   float32 // α of eq. 9, or λ of eq. 17
	reach    float32
}

// nearness stands in for the paper's "same expected value": 1 for equal Ex, and
// 0 or less from reach on.
func (m *measure) nearness(a, b *granule) float32 {
	return 1 - float32(math.Abs(float64(a.ex-b.ex)))/m.reach
}

// terms returns how alike two granules are in their members (eq. 6 or 13) and in
// their looks (eq. 7 or 15), each from 0 to 1.
func (m *measure) terms(a, b *granule) (members, looks float32) {
	if m.inColour {
		common := a.extension.common(&b.extension)
		squared := min(a.colour.squaredDistance(b.colour), colourReach*colourReach)
		return float32(common) / float32(a.area+b.area-common), 1 - sqrt(float32(squared))/colourReach
	}
	// The 1 keeps faint noise in two smooth granules from counting as texture.
	scale := 1 + squaredGreyDistance(max(a.en, b.en), max(a.he, b.he))
	return min(a.size, b.size) / max(a.size, b.size), 1 - sqrt(squaredGreyDistance(a.en-b.en, a.he-b.he)/scale)
}

// squaredGreyDistance is the square of eq. 7, whose weight for Ex is 0. Here and
// below, a conversion keeps a product from being fused on some processors only.
func squaredGreyDistance(en, he float32) float32 { return float32(0.7*en*en) + float32(0.3*he*he) }

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// match is a granule's counterpart in the same layer of the other picture.
type match struct {
	likeness float32 // 0 when it has none
	with     int32
}

// pairUp finds the best match for each granule of a, and for each of b.
func (m *measure) pairUp(a, b []granule) (matches [2][maxBands]match) {
	for i := range a {
		for j := range b {
			ofA, ofB := &matches[0][i], &matches[1][j]
			near := m.nearness(&a[i], &b[j])
			if near <= ofA.likeness && near <= ofB.likeness {
				continue
			}
			members, looks := m.terms(&a[i], &b[j])
			likeness := near * (looks + float32(m.weight*(members-looks)))
			if likeness > ofA.likeness {
				*ofA = match{likeness, int32(j)}
			}
			if likeness > ofB.likeness {
				*ofB = match{likeness, int32(i)}
			}
		}
	}
	return matches
}

type signature struct {
	*measure
	layers [maxLayers][]granule
}

// Compare implements method.Signature. The score is the mean, over the granules
// of both pictures, of the likeness to their counterparts.
func (s *signature) Compare(other method.Signature) method.Score {
	var sums [2]float32
	granules := 0
	for depth, a := range s.layers {
		b := other.(*signature).layers[depth]
		matches := s.pairUp(a, b)
		for _, found := range matches[0][:len(a)] {
			sums[0] += found.likeness
		}
		for _, found := range matches[1][:len(b)] {
			sums[1] += found.likeness
		}
		granules += len(a) + len(b)
	}
	return method.Score{Value: (sums[0] + sums[1]) / float32(max(granules, 1))}
}
