package fusion

import (
	"bytes"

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

// nearlyOne is the best score of signatures that differ.
const nearlyOne = 0.999

func (m *model) directScore(a, b []byte) float32 {
	if bytes.Equal(a, b) {
		return 1
	}
	cosine, baseline := float64(vector.Dot(a, b))/float64(energy(len(a))), float64(m.baseline[0])
	// This divides the odds by those that the baseline alone would earn.
	return nearlyOne * chance((cosine-baseline)/(1-float64(min(cosine, 1)*baseline)))
}

// chance turns a cosine c into about the share of such pairs that show the same
// kind of thing. The odds are ((1+c) / (1−c))² / 9.
func chance(cosine float64) float32 {
	cosine = max(-1, min(1, cosine))
	alike, unlike := float64((1+cosine)*(1+cosine)), float64(9*(1-cosine)*(1-cosine))
	return float32(alike / (alike + unlike))
}
