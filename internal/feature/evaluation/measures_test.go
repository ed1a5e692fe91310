package evaluation

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestMeasuresOfWorkedRankings(t *testing.T) {
	depths := cutoffsWith(3)
	if !slices.Equal(depths, cutoffs{1, 3, 5, 10, 20, 50, 100}) {
		t.Fatal(depths)
	}
	// The precisions at the relevant ranks are 1/2, 2/3, 3/10 and 4/12.
	r := depths.mean(depths.measure([]int{2, 3, 10, 12}, 40))
	got := []float64{r.MAP, r.PrecisionAt20}
	for _, at := range r.AtK {
		got = append(got, at.Precision, at.Recall)
	}
	want := []float64{0.45, 0.2, 0, 0, 2. / 3, 0.5, 0.4, 0.5, 0.3, 0.75, 0.2, 1, 0.1, 1, 0.1, 1}
	if !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("got %v, want %v", got, want)
	}
	curve := slices.Concat(slices.Repeat([]float64{2. / 3}, 6), slices.Repeat([]float64{1. / 3}, 5))
	if !floats.EqualApprox(r.Curve, curve, 1e-12) {
		t.Errorf("the curve is %v, want %v", r.Curve, curve)
	}
	if lone := depths.mean(depths.measure([]int{4}, 9)); lone.MAP != 0.25 || slices.Min(lone.Curve) != 0.25 {
		t.Errorf("one relevant image at rank 4 gives %+v", lone)
	}
}
