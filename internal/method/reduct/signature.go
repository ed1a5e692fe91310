package reduct

import (
	"fmt"
	"slices"

	"github.com/nearset-search/nearset/internal/base/vector"
	"github.com/nearset-search/nearset/internal/method"
)

// signature is a picture's values for the attributes of the reduct.
type signature struct {
	reduct []int
	values []byte
	energy int32
}

func (s *signature) Compare(other method.Signature) method.Score {
	return method.Score{Value: scoreOf(s.likeness(other.(*signature)))}
}

func (s *signature) likeness(other *signature) float32 {
	return likeness(vector.Dot(s.values, other.values), s.energy+other.energy)
}

// scoreOf puts a likeness on the scale that vector methods share. Unrelated pictures stay
// under 0.5 even when re-ranking takes them halfway from ½ to 1.
func scoreOf(likeness float32) float32 {
	const steepness = 2.6
	if likeness == 1 {
		return 1
	}
	return method.ScoreAt(steepness * float64(1-likeness))
}

// likeness is 1 − Δ²/2(‖a‖² + ‖b‖²): 1 for equal vectors, ½ for unrelated ones and 0 for opposites.
func likeness(dot, energies int32) float32 {
	if energies == 0 {
		return 1
	}
	return min(max(0.5+float32(dot)/float32(energies), 0), 1)
}

// share returns the range of the signature that belongs to a family.
func (s *signature) share(f family) (from, to int) {
	from, _ = slices.BinarySearch(s.reduct, f.start)
	to, _ = slices.BinarySearch(s.reduct, f.end)
	return from, to
}

func (s *signature) Explain(other method.Signature) method.Explanation {
	o := other.(*signature)
	explanation := method.Explanation{
		Summary: fmt.Sprintf("The pictures were compared on the %d of %d features that the collection's reduct keeps.", len(s.reduct), featureCount),
	}
	for _, f := range families {
		from, to := s.share(f)
		if from == to {
			continue
		}
		a, b := make([]byte, len(s.values)), make([]byte, len(s.values))
		copy(a, s.values[from:to])
		copy(b, o.values[from:to])
		explanation.Parts = append(explanation.Parts, method.Part{Name: f.name, Score: likeness(vector.Dot(a, b), energy(a)+energy(b))})
	}
	explanation.Plain = method.PartsInWords(s.Compare(o).Value, explanation.Parts)
	return explanation
}

type description struct {
	Families []familyDescription `json:"families"`
}

type familyDescription struct {
	Name     string `json:"name"`
	Measured int    `json:"measured"`
	Kept     int    `json:"kept"`

	// Values runs from −127 to 127, with 0 at the collection's mean.
	Values map[string]int8 `json:"values"`
}

func (s *signature) Describe() method.Description {
	var d description
	for _, f := range families {
		from, to := s.share(f)
		values := make(map[string]int8, to-from)
		for i := from; i < to; i++ {
			values[f.label(s.reduct[i]-f.start)] = int8(s.values[i])
		}
		d.Families = append(d.Families, familyDescription{Name: f.name, Measured: f.end - f.start, Kept: to - from, Values: values})
	}
	return d
}
