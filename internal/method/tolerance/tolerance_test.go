package tolerance

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/blockfeature"
	"github.com/nearset-search/nearset/internal/method/methodtest"
)

func TestConformance(t *testing.T) {
	for _, def := range definitions {
		t.Run(def.Name, func(t *testing.T) { methodtest.Conform(t, def, nil) })
	}
	t.Run("estimating", func(t *testing.T) {
		methodtest.Conform(t, BFNM, map[string]string{"budget": "1000"})
	})
}

// inRow stores a row of blocks that differ only in homogeneity, whose weight is 1.
func inRow(values ...uint8) []byte {
	stored := []byte{byte(len(values)), 1}
	for _, value := range values {
		block := [blockfeature.Count]uint8{blockfeature.Homogeneity: value}
		stored = append(stored, block[:]...)
	}
	return stored
}

func near(got, want float64) bool { return math.Abs(got-want) < 1e-6 }

// With ε = 0.1, which is 25.5 stored levels, X = {0, 20, 100, 200} and Y = {10, 40, 110}
// have the classes {0, 20 | 10}, {20 | 40}, {100 | 110} and {200 | }.
func TestClassesAreMaximalCliques(t *testing.T) {
	m := build(t, TNM, map[string]string{"epsilon": "0.1"})
	x, y := m.Load(inRow(0, 20, 100, 200)), m.Load(inRow(10, 40, 110))
	if got, want := x.Compare(y), (3*0.5+2+2+0)/8; got.Estimated || !near(float64(got.Value), want) {
		t.Errorf("got %v, want %v", got, want)
	}
	grids := y.Explain(x).Overlays[0].Grids
	if !slices.Equal(grids[0].Shared, []float32{0.5, 1, 1}) || !slices.Equal(grids[1].Shared, []float32{0.5, 1, 1, 0}) || grids[1].Columns != 4 {
		t.Errorf("overlay %+v", grids)
	}
}

func TestBalances(t *testing.T) {
	for _, test := range []struct{ a, b, ratio, twoSided, relative float64 }{
		{0.6, 0.2, 1.0 / 3, 1 - (0.5+1.0/3)/2, 0.5},
		{1, 1, 1, 1, 1},
		{1, 0, 0, 0, 0},
		{0, 0.5, 0, 1.0 / 3, 0},
	} {
		ratio, twoSided, relative := shareRatio(test.a, test.b), twoSidedDifference(test.a, test.b), relativeDifference(test.a, test.b)
		if !near(ratio, test.ratio) || !near(twoSided, test.twoSided) || !near(relative, test.relative) {
			t.Errorf("%+v: got %v, %v and %v", test, ratio, twoSided, relative)
		}
	}
}

func TestBetaMemberships(t *testing.T) {
	// The support runs from c − σp/(p+q) to c + σq/(p+q), here 0.25 to 1.25.
	shape := beta{width: 1, p: 1, q: 3, uncertainty: 0.1}
	for x, want := range map[float64]float64{0.2: 0, 0.25: 0, 0.5: 1, 0.875: 2.5 / 8, 1.25: 0, 1.3: 0} {
		if got := shape.membership(x, 0.5); !near(got, want) {
			t.Errorf("β(%v) = %v, want %v", x, got, want)
		}
	}
	for i := range 101 {
		x := float64(i) / 100
		least, most := 1.0, 0.0
		for centre := 40; centre <= 60; centre++ {
			grade := shape.membership(x, float64(centre)/100)
			least, most = min(least, grade), max(most, grade)
		}
		if lower, upper := shape.lower(x, 0.5), shape.upper(x, 0.5); !near(lower, least) || !near(upper, most) {
			t.Errorf("at %v the footprint is %v–%v, want %v–%v", x, lower, upper, least, most)
		}
	}
}

func TestType2WithoutUncertaintyIsType1(t *testing.T) {
	type1, type2 := build(t, BFNM, nil), build(t, IT2FNM1, map[string]string{"uncertainty": "0"})
	x, y := inRow(0, 20, 50, 100, 200), inRow(10, 40, 110)
	if a, b := type1.Load(x).Compare(type1.Load(y)), type2.Load(x).Compare(type2.Load(y)); a != b || a.Value == 0 {
		t.Errorf("bfnm gives %v and it2fnm1 %v", a, b)
	}
}

// Ghozzi et al.'s properties P1 to P4; the conformance test has P2, symmetry.
func TestStatedProperties(t *testing.T) {
	for _, def := range definitions {
		m := build(t, def, nil)
		score := func(x, y []byte) float32 { return m.Load(x).Compare(m.Load(y)).Value }
		if got := score(inRow(0, 30, 60, 200), inRow(200, 60, 0, 30)); !near(float64(got), 1) {
			t.Errorf("%s: the same blocks in another order score %v", def.Name, got)
		}
		a, b, c := inRow(0, 0, 0, 255), inRow(0, 0, 255, 255), inRow(0, 255, 255, 255)
		if far := score(a, c); far >= score(a, b) || far >= score(b, c) {
			t.Errorf("%s: what lies between two sets is no nearer to them than they are to each other", def.Name)
		}
		if apart, overlapping := score(inRow(0), inRow(255)), score(inRow(0), inRow(0, 255)); apart != 0 || overlapping <= 0 {
			t.Errorf("%s: sets score %v apart and %v overlapping", def.Name, apart, overlapping)
		}
	}
}

func TestEstimateIsMarkedAndClose(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, def := range []method.Definition{TNM, BFNM} {
		full, hurried := build(t, def, map[string]string{"budget": "10000000"}), build(t, def, map[string]string{"budget": "50000"})
		centre := [][blockfeature.Count]uint8{[blockfeature.Count]uint8(slices.Repeat([]uint8{110}, blockfeature.Count))}
		x, y := scatter(random, 10, 10, centre, 36), scatter(random, 10, 6, centre, 36)
		exact, estimate := full.Load(x).Compare(full.Load(y)), hurried.Load(x).Compare(hurried.Load(y))
		if exact.Estimated || !estimate.Estimated || math.Abs(float64(exact.Value-estimate.Value)) > 0.05 {
			t.Errorf("%s: exact %v, estimate %v", def.Name, exact, estimate)
		}
		for _, grid := range hurried.Load(x).Explain(hurried.Load(y)).Overlays[0].Grids {
			if slices.Contains(grid.Shared, 0) {
				t.Errorf("%s: the overlay misses blocks that the search did not reach", def.Name)
			}
		}
	}
}

func TestFlatPicturesAreExact(t *testing.T) {
	m := build(t, TNM, nil)
	flat := func(rows int) method.Signature {
		return m.Load(append([]byte{maxCells, byte(rows)}, make([]byte, maxCells*rows*blockfeature.Count)...))
	}
	if got := flat(maxCells).Compare(flat(12)); got != (method.Score{Value: 12.0 / maxCells}) {
		t.Errorf("got %v", got)
	}
}

func TestExtremeParametersAndDamageStayInRange(t *testing.T) {
	stored := [][]byte{
		inRow(0, 20, 100, 200), inRow(10, 40, 255), inRow(255),
		nil, {0, 0}, {0, 5, 1}, inRow(1, 2)[:20], append([]byte{20, 20}, make([]byte, 400*blockfeature.Count)...),
	}
	for _, def := range definitions {
		for _, param := range def.Params {
			for _, value := range []float64{param.Min, param.Max} {
				m := build(t, def, map[string]string{param.Name: strconv.FormatFloat(value, 'f', -1, 64)})
				for _, other := range stored {
					if score := m.Load(stored[0]).Compare(m.Load(other)); !(score.Value >= 0 && score.Value <= 1) {
						t.Errorf("%s with %s=%v scores %v", def.Name, param.Name, value, score)
					}
				}
			}
		}
	}
}
