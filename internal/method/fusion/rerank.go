package fusion

import "math"

const (
	// A rough similarity above usualSupport raises a score's odds, and one below
	// lowers them, by the factor e^(supportGain·difference).
	supportGain, usualSupport = 3.0, 0.35

	// Outlines count once they are closer than this, which those of different
	// pictures hardly ever are.
	copyDistance = 0.08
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
	floor := f.directScore(query, f.Whole(pool[len(pool)-1]))
	scores := f.Similarities(query, pool)
	for i, member := range pool {
		member = f.Whole(member)
		direct, support := f.directScore(query, member), gain*(float64(scores[i])-usualSupport)
		// Even a query like nothing else has neighbours, so they can only confirm a likeness.
		support = min(support, support*float64(min(1, 2*direct)))
		closeness := max(1, copyDistance/(1.003-outlineCosine(query, member)))
		scores[i] = withOdds(direct, math.Exp(support)*closeness*closeness*closeness, floor)
	}
	return scores
}

// withOdds multiplies the odds of a score. It falls towards floor, and not past it.
func withOdds(score float32, factor float64, floor float32) float32 {
	if score >= nearlyOne || (factor < 1 && score <= floor) {
		return score
	}
	base := 0.0
	if factor < 1 {
		base = float64(floor)
	}
	above, below := float64(factor*(float64(score)-base)), nearlyOne-float64(score)
	return max(floor, float32(base+(nearlyOne-base)*above/(above+below)))
}
