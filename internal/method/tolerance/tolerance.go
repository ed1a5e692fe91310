// Package tolerance compares pictures as near sets: by how evenly the tolerance
// classes of their blocks are divided between them. It holds Henry and Peters's
// tolerance nearness measure and the beta fuzzy measures of Ghozzi et al.
package tolerance

import (
	"slices"
	"time"

	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/blockfeature"
)

const revision = 1

// TNM is the tolerance nearness measure.
var TNM = method.Definition{
	Name:     "tnm",
	Summary:  "Tolerance nearness: how evenly classes of look-alike blocks are divided between two images.",
	Side:     blockfeature.Side,
	Revision: revision,
	PairCost: 70 * time.Microsecond,
	Params: []method.Param{
		{Name: "epsilon", Summary: "The greatest distance between blocks of one class.", Default: "0.24", Max: 2},
		budgetParam,
	},
	New: func(params method.Params, _ []byte) (method.Method, error) {
		return newComparer(params, 0, countRatio, crispDescription()), nil
	},
}

// BFNM is the type-1 beta fuzzy nearness measure.
var BFNM = method.Definition{
	Name:     "bfnm",
	Summary:  "Beta fuzzy nearness: tnm with fuzzy descriptions and graded classes.",
	Side:     blockfeature.Side,
	Revision: revision,
	PairCost: 80 * time.Microsecond,
	Params:   fuzzyParams,
	New: func(params method.Params, _ []byte) (method.Method, error) {
		description := fuzzyDescription("matching patches", betaOf(params).membership)
		return newComparer(params, params.Number("ramp"), ofShares(shareRatio), description), nil
	},
}

// The interval type-2 fuzzy nearness measures differ in how they score a class.
var (
	IT2FNM1 = intervalType2("it2fnm1", "the ratio of its shares of the two images", shareRatio)
	IT2FNM2 = intervalType2("it2fnm2", "the differences in what it holds and leaves of each image", twoSidedDifference)
	IT2FNM3 = intervalType2("it2fnm3", "the relative difference of its shares of the two images", relativeDifference)
)

func intervalType2(name, scoredBy string, score func(a, b float64) float64) method.Definition {
	return method.Definition{
		Name:     name,
		Summary:  "Interval type-2 fuzzy nearness, scoring a class by " + scoredBy + ".",
		Side:     blockfeature.Side,
		Revision: revision,
		PairCost: 190 * time.Microsecond,
		Params: append(slices.Clip(fuzzyParams), method.Param{
			Name: "uncertainty", Summary: "How far a term's centre may lie to either side.", Default: "0.03", Max: 0.2,
		}),
		New: func(params method.Params, _ []byte) (method.Method, error) {
			shape := betaOf(params)
			shape.uncertainty = params.Number("uncertainty")
			upper := fuzzyDescription("matching patches, by the upper grades", shape.upper)
			lower := fuzzyDescription("matching patches, by the lower grades", shape.lower)
			return newComparer(params, params.Number("ramp"), ofShares(score), upper, lower), nil
		},
	}
}

var budgetParam = method.Param{
	Name: "budget", Summary: "The steps a search for classes may take before the score is estimated.",
	Default: "500000", Min: 1000, Max: 10_000_000, Whole: true,
}

var fuzzyParams = []method.Param{
	{Name: "epsilon", Summary: "The distance up to which blocks are fully tolerant.", Default: "0.1", Max: 2},
	{Name: "ramp", Summary: "The further distance over which their tolerance falls to nothing.", Default: "0.25", Min: 0.01, Max: 2},
	{Name: "width", Summary: "The width of the terms low, middle and high, on probes that run from 0 to 1.", Default: "2", Min: 0.5, Max: 4},
	{Name: "p", Summary: "The exponent of a term's rising side.", Default: "1", Min: 0.5, Max: 10},
	{Name: "q", Summary: "The exponent of a term's falling side.", Default: "1", Min: 0.5, Max: 10},
	budgetParam,
}

func betaOf(params method.Params) beta {
	return beta{width: params.Number("width"), p: params.Number("p"), q: params.Number("q")}
}
