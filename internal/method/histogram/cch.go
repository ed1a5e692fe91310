// Package histogram is the conventional colour histogram of Swain and Ballard,
// the baseline that the papers measure themselves against.
package histogram

import (
	"context"
	"fmt"
	"time"

	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/method"
)

// CCH compares the shares of 256 HSV colours in two pictures.
var CCH = method.Definition{
	Name:     "cch",
	Summary:  "Colour histogram: how much of each colour, wherever it lies.",
	Side:     192,
	Revision: 1,
	PairCost: 30 * time.Nanosecond,
	Params: []method.Param{{
		Name:    "distance",
		Summary: "How two histograms are compared.",
		Default: "intersection",
		Choices: []string{"intersection", "manhattan", "euclidean", "chi-square"},
	}},
	New: newCCH,
}

func newCCH(params method.Params, _ []byte) (method.Method, error) {
	switch name := params["distance"]; name {
	case "intersection", "manhattan":
		return cch[intersection]{}, nil
	case "euclidean":
		return cch[euclidean]{}, nil
	case "chi-square":
		return cch[chiSquare]{}, nil
	default:
		return nil, fmt.Errorf("cch has no distance %q", name)
	}
}

type cch[D distance] struct{}

// Sign implements method.Method.
func (m cch[D]) Sign(ctx context.Context, pictures []*picture.Picture) ([][]byte, error) {
	return method.SignEach(ctx, pictures, m.sign)
}

func (cch[D]) sign(pic *picture.Picture) []byte { return histogramOf(pic)[:] }

// Load implements method.Method. Bytes of the wrong length are an empty histogram.
func (cch[D]) Load(stored []byte) method.Signature {
	if len(stored) != bins {
		return new(signature[D])
	}
	return (*signature[D])(stored)
}

// signature carries its distance in its type, so that it is no more than a
// pointer to the stored bytes and a scan allocates nothing.
type signature[D distance] histogram

// Compare implements method.Signature.
func (s *signature[D]) Compare(other method.Signature) method.Score {
	var d D
	return method.Score{Value: d.score((*histogram)(s), (*histogram)(other.(*signature[D])))}
}

// Explain implements method.Signature.
func (s *signature[D]) Explain(other method.Signature) method.Explanation {
	return explain((*histogram)(s), (*histogram)(other.(*signature[D])))
}

// Describe implements method.Signature.
func (s *signature[D]) Describe() method.Description { return describe((*histogram)(s)) }
