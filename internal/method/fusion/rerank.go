package fusion

import (
	"bytes"
	"math"
)

const (
	// A rough similarity above usualSupport raises a score's odds, and one below
	// lowers them, by the factor e^(supportGain·difference).
	supportGain, usualSupport = 3.0, 0.35

	// Outlines count once they are closer than this, which those of different
	// pictures hardly ever are, unless they are products shot alike.
	copyDistance = 0.08

	// Closer than this, they put a copy first even if its texture has changed, as by dithering.
	sureCopyDistance = 0.02

	// Shrinking or compressing a picture moves its look far more than its outline. These
	// weigh the two distances in that from being the same picture.
	lookWeight, outlineWeight = 0.03, 1.5
)

// Rerank implements method.Reranker. Shared neighbours move the odds of each
// direct score by a few times, and a shared outline by thousands.
func (f *fusion) Rerank(query []byte, pool [][]byte) []float32 {
	if len(pool) == 0 {
		return nil
	}
	query = f.Whole(query)
	// A pool too small for whole neighbourhoods is weaker evidence.
	gain := f.rerank * supportGain * min(1, float64(len(pool))/float64(4*f.Neighbours))
	last := f.Whole(pool[len(pool)-1])
	floorLikeness := f.likeness(cosineOf(query, last))
	floor := f.directScore(query, last)
	scores := f.Similarities(query, pool)
	for i, member := range pool {
		member = f.Whole(member)
		if bytes.Equal(query, member) {
			scores[i] = 1
			continue
		}
		cosine := cosineOf(query, member)
		outline := outlineCosine(query, member)
		direct := f.likeness(cosine)
		support := gain * (float64(scores[i]) - usualSupport)
		// Even a query like nothing else has neighbours, so they can only confirm a likeness.
		support = min(support, support*min(1, 2*direct))
		likeness := withOdds(direct, math.Exp(support)*outlineFactor(outline), floorLikeness)
		distance := min(1-cosine, float64(lookWeight*(1-cosine))+float64(outlineWeight*(1-outline)))
		scores[i] = max(floor, scoreOf(likeness, distance))
	}
	return scores
}

// outlineFactor is what the cosine of two outlines multiplies the odds of a likeness by.
func outlineFactor(cosine float64) float64 {
	const rounding = 0.003
	distance := 1 - cosine + rounding
	near, nearer := max(1, copyDistance/distance), max(1, sureCopyDistance/distance)
	return near * near * near * nearer * nearer
}

// withOdds multiplies the odds of a likeness. It falls towards floor, and not past it.
func withOdds(likeness, factor, floor float64) float64 {
	if likeness >= nearlyOne || (factor < 1 && likeness <= floor) {
		return likeness
	}
	base := 0.0
	if factor < 1 {
		base = floor
	}
	above := float64(factor * (likeness - base))
	below := nearlyOne - likeness
	return base + (nearlyOne-base)*above/(above+below)
}
