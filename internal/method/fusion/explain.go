package fusion

import (
	"gonum.org/v1/gonum/floats"

	"github.com/nearset-search/nearset/internal/method"
)

// description is a signature as numbers.
type description struct {
	// Look places the picture along the collection's axes.
	Look []int8 `json:"look"`

	// Outline holds the lowest spatial frequencies of its luma.
	Outline []int8 `json:"outline"`
}

// Describe implements method.Signature.
func (s *signature) Describe() method.Description {
	values := make([]int8, len(s.stored))
	for i, value := range s.stored {
		values[i] = int8(value)
	}
	split := len(values) - outlineSize
	return description{Look: values[:split], Outline: values[split:]}
}

// Explain implements method.Signature. Colour and texture are estimates: they compare
// the features that the signatures imply, not those that the pictures had.
func (s *signature) Explain(other method.Signature) method.Explanation {
	o := other.(*signature)
	a, b := s.impliedFeatures(), o.impliedFeatures()
	var e method.Explanation
	for i, kind := range kinds {
		x, y := part(a, i), part(b, i)
		// Colour that is switched off implies no features.
		if lengths := floats.Norm(x, 2) * floats.Norm(y, 2); lengths > 0 {
			e.Parts = append(e.Parts, method.Part{Name: kind.name, Score: float32(chance(floats.Dot(x, y) / lengths))})
		}
	}
	e.Parts = append(e.Parts, method.Part{Name: "shape", Score: float32(chance(outlineCosine(s.stored, o.stored)))})
	e.Plain = method.PartsInWords(s.Compare(o).Value, e.Parts)
	e.Summary = "The pictures were placed along axes that were learnt from the collection, and their outlines compared."
	return e
}

func (s *signature) impliedFeatures() []float64 {
	features := make([]int32, featureCount)
	for d, value := range s.stored[:len(s.stored)-outlineSize] {
		for i, weight := range s.method.reconstruction[d*featureCount:][:featureCount] {
			features[i] += int32(int8(value)) * int32(int8(weight))
		}
	}
	return converted[float64](features)
}
