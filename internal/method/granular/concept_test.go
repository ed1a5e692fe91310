package granular

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func (c concept) within(tolerance float64, of concept) bool {
	return max(math.Abs(c.ex-of.ex), math.Abs(c.en-of.en), math.Abs(c.he-of.he)) <= tolerance
}

// rain is the forward cloud generator: it adds drops of c to a histogram.
func rain(histogram []int, c concept, drops int) {
	random := rand.New(rand.NewPCG(uint64(c.ex), 1))
	for range drops {
		en := c.en + c.he*random.NormFloat64()
		histogram[int(math.Round(c.ex+en*random.NormFloat64()))]++
	}
}

func TestBackwardFollowsItsFormula(t *testing.T) {
	for _, test := range []struct {
		name   string
		counts []int
		want   concept
	}{
		{"one drop", []int{0, 0, 1}, concept{ex: 2}},
		{"equal drops", []int{0, 9}, concept{ex: 1}},
		// Drops 0, 0, 0, 4: the mean deviation is 1.5 and S² is 4.
		{"heavy tail", []int{3, 0, 0, 0, 1}, concept{1, 1.5 * math.Sqrt(math.Pi/2), math.Sqrt(4 - 2.25*math.Pi/2)}},
		// Five drops at 0 and five at 2: the mean deviation is 1 and S² is 10/9.
		{"S² below En²", []int{5, 0, 5}, concept{1, math.Sqrt(math.Pi / 2), math.Sqrt(math.Pi/2 - 10.0/9)}},
	} {
		if got := backward(test.counts); !got.within(1e-12, test.want) {
			t.Errorf("%s: got %+v, want %+v", test.name, got, test.want)
		}
	}
}

func TestBackwardRecoversTheCloudOfFigure1(t *testing.T) {
	// The figure's En = 5 and He = 0.3, in twentieths, so that rounding the drops is harmless.
	const scale = 20
	want := concept{ex: 50 * scale, en: 5 * scale, he: 0.3 * scale}
	histogram := make([]int, 100*scale)
	rain(histogram, want, 2_000_000)
	if got := backward(histogram); !got.within(0.05*scale, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestSoftOrIsEquation2(t *testing.T) {
	want := concept{ex: 30 + 1, en: 10 + 3, he: 0.5}
	if got := softOr(concept{20, 4, 0.5}, concept{40, 8, 0.2}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestCoarsenJoinsTheClosestFirst(t *testing.T) {
	dark, grey, greyer, light := concept{10, 2, 0}, concept{100, 2, 0}, concept{110, 2, 0}, concept{200, 2, 0}
	for count, want := range map[int][]concept{
		5: {dark, grey, greyer, light},
		3: {dark, softOr(grey, greyer), light},
	} {
		if got := coarsen([]concept{greyer, light, dark, grey}, count); !slices.Equal(got, want) {
			t.Errorf("down to %d: got %+v, want %+v", count, got, want)
		}
	}
}

func TestTransformTakesAMixtureApart(t *testing.T) {
	highestFirst := []concept{{ex: 60, en: 6}, {ex: 190, en: 12}, {ex: 120, en: 8}}
	histogram := make([]int, greyLevels)
	for i, drops := range []int{200_000, 200_000, 50_000} {
		rain(histogram, highestFirst[i], drops)
	}
	got := transform(histogram)
	if !slices.EqualFunc(got, highestFirst, func(a, b concept) bool { return a.within(1.5, b) }) {
		t.Errorf("got %+v, want %+v", got, highestFirst)
	}
}

func TestTransformFindsALoneGreyAtAnyLevel(t *testing.T) {
	for grey := range greyLevels {
		histogram := make([]int, greyLevels)
		histogram[grey] = 1 + grey%7*100
		if got := transform(histogram)[0].ex; got != float64(grey) {
			t.Errorf("grey %d gives Ex %v", grey, got)
		}
	}
}
