package fusion

import (
	"bytes"
	"math"

	"github.com/nearset-search/nearset/internal/base/vector"
	"github.com/nearset-search/nearset/internal/method"
)

type signature struct {
	method *fusion
	stored []byte
}

// Compare implements method.Signature.
func (s *signature) Compare(other method.Signature) method.Score {
	return method.Score{Value: s.method.directScore(s.stored, other.(*signature).stored)}
}

func (m *model) directScore(a, b []byte) float32 {
	if bytes.Equal(a, b) {
		return 1
	}
	cosine := cosineOf(a, b)
	return scoreOf(m.likeness(cosine), 1-cosine)
}

// cosineOf takes the signatures' lengths for granted, but near 1, where their rounding matters.
func cosineOf(a, b []byte) float64 {
	const near = 0.9
	dot := float64(vector.Dot(a, b))
	if cosine := dot / float64(energy(len(a))); cosine < near {
		return cosine
	}
	return min(1, dot/math.Sqrt(float64(vector.Dot(a, a))*float64(vector.Dot(b, b))))
}

// nearlyOne is the highest likeness, and the best score of signatures that differ.
const nearlyOne = 0.999

// likeness is the chance of a cosine, with its odds divided by those that the baseline alone would earn.
func (m *model) likeness(cosine float64) float64 {
	baseline := float64(m.baseline[0])
	return nearlyOne * chance((cosine-baseline)/(1-float64(cosine*baseline)))
}

// chance turns a cosine c into about the share of such pairs that show the same
// kind of thing. The odds are ((1+c) / (1−c))² / 9.
func chance(cosine float64) float64 {
	cosine = max(-1, min(1, cosine))
	alike, unlike := float64((1+cosine)*(1+cosine)), float64(9*(1-cosine)*(1-cosine))
	return alike / (alike + unlike)
}

const (
	// Up to knee, a score is the likeness. From there it nears bestLookAlike only with the
	// logarithm of the odds, so that even the closest look-alikes differ in print.
	knee, bestLookAlike = 0.8, 0.985

	// Nearer than sameDistance, a score starts from there towards nearlyOne. It passes 0.99
	// at about a quarter of that distance.
	sameDistance = 0.02
)

// scoreOf rises with the likeness, and falls with the distance from being the same picture.
func scoreOf(likeness, distance float64) float32 {
	score := likeness
	if likeness > knee {
		const room, slope = bestLookAlike - knee, knee * (1 - knee) // the slope leaves no corner
		excess := math.Log(likeness/max(nearlyOne-likeness, 1e-15)) - math.Log(knee/(nearlyOne-knee))
		score = bestLookAlike - room/(1+excess*slope/room)
	}
	sameness := max(0, 1-distance/sameDistance)
	return float32(score + float64(sameness*(nearlyOne-score)))
}
