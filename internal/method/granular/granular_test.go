package granular

import (
	"math"
	"slices"
	"testing"

	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/methodtest"
)

var definitions = []method.Definition{ITRCTS, CIRCTS}

// Conform covers Properties 3.1 and 3.2.
func TestConformsAtEveryExtreme(t *testing.T) {
	for _, def := range definitions {
		t.Run(def.Name, func(t *testing.T) {
			methodtest.Conform(t, def, nil)
			methodtest.SurviveDamage(t, def, nil)
			methodtest.FindThemes(t, def)
			for _, param := range def.Params {
				for _, value := range methodtest.Extremes(param) {
					t.Run(param.Name+"="+value, func(t *testing.T) {
						methodtest.Conform(t, def, map[string]string{param.Name: value})
					})
				}
			}
		})
	}
}

func paint(m method.Method, at func(x, y int) colour) method.Signature {
	pic := &picture.Picture{Width: side, Height: side}
	for i := range side * side {
		c := at(i%side, i/side)
		pic.R, pic.G, pic.B = append(pic.R, c.r), append(pic.G, c.g), append(pic.B, c.b)
	}
	return m.Load(methodtest.Sign(m, pic))
}

// split paints left up to column edge, and right from there on.
func split(edge int, left, right colour) func(x, y int) colour {
	return func(x, _ int) colour {
		if x < edge {
			return left
		}
		return right
	}
}

// stripes alternates two greys in columns of the given width.
func stripes(width int) func(x, y int) colour {
	return func(x, _ int) colour { return grey(uint8(110 + 30*(x/width%2))) }
}

func grey(level uint8) colour { return colour{level, level, level} }

var black, white = grey(0), grey(255)

func TestScoresWorkedByHand(t *testing.T) {
	for _, test := range []struct {
		name  string
		def   method.Definition
		given map[string]string
		a, b  func(x, y int) colour
		want  float64
	}{
		{"eq. 6", ITRCTS, map[string]string{"alpha": "1"}, split(48, black, white), split(96, black, white), (1.0/2 + 2.0/3) / 2},
		{"eq. 13", CIRCTS, map[string]string{"lambda": "1"}, split(48, black, white), split(144, black, white), 1.0 / 3},
		{"itrcts ignores place", ITRCTS, nil, split(96, black, white), split(96, white, black), 1},
		{"circts weighs place by λ", CIRCTS, nil, split(96, black, white), split(96, white, black), 0.4},
		{"tones a quarter of the reach apart", ITRCTS, nil, split(0, black, grey(100)), split(0, black, grey(132)), 0.75},
		{"tones out of reach", CIRCTS, nil, split(0, black, black), split(0, white, white), 0},
		// Both colours have the grey 100, and lie √(24² + 12²) apart.
		{"eq. 15", CIRCTS, map[string]string{"lambda": "0"}, split(0, black, grey(100)), split(0, black, colour{124, 88, 100}), 1 - math.Hypot(24, 12)/colourReach},
		{"greys cannot see texture", ITRCTS, map[string]string{"drops": "greys"}, stripes(2), stripes(96), 1},
	} {
		m := methodtest.Build(t, test.def, test.given, methodtest.Sample{})
		if got := paint(m, test.a).Compare(paint(m, test.b)).Value; math.Abs(float64(got)-test.want) > 1e-6 {
			t.Errorf("%s: got %v, want %v", test.name, got, test.want)
		}
	}
}

func TestGreyDistanceIsEquation7(t *testing.T) {
	a, b := granule{size: 1, en: 10, he: 2}, granule{size: 1, en: 6, he: 5}
	want := 1 - math.Sqrt((0.7*4*4+0.3*3*3)/(1+0.7*10*10+0.3*5*5))
	if _, got := new(measure).terms(&a, &b); math.Abs(float64(got)-want) > 1e-6 {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestStepsTellFineTextureFromCoarse(t *testing.T) {
	m := methodtest.Build(t, ITRCTS, nil, methodtest.Sample{})
	// The sizes agree, and are worth α = 0.3; the textures should add next to nothing.
	if got := paint(m, stripes(2)).Compare(paint(m, stripes(96))).Value; got < 0.3 || got > 0.31 {
		t.Errorf("fine stripes score %v against coarse ones of the same greys", got)
	}
}

// plainScore tries every counterpart of every granule.
func plainScore(s, other *signature) float64 {
	var sum, granules float64
	for _, pair := range [][2]*signature{{s, other}, {other, s}} {
		for depth, layer := range pair[0].layers {
			for _, a := range layer {
				var best float32
				for _, b := range pair[1].layers[depth] {
					members, looks := s.terms(&a, &b)
					best = max(best, s.nearness(&a, &b)*(s.weight*members+(1-s.weight)*looks))
				}
				sum += float64(best)
				granules++
			}
		}
	}
	return sum / granules
}

func TestCompareAndExplainAgreeWithThePlainScore(t *testing.T) {
	for _, def := range definitions {
		m := methodtest.Build(t, def, nil, methodtest.Sample{})
		var earlier []*signature
		for _, pic := range methodtest.Scenes(def, 15) {
			a := m.Load(methodtest.Sign(m, pic)).(*signature)
			for _, b := range earlier {
				want, parts := plainScore(a, b), a.Explain(b).Parts
				for _, got := range []float32{a.Compare(b).Value, a.weight*parts[0].Score + (1-a.weight)*parts[1].Score} {
					if math.Abs(float64(got)-want) > 1e-5 {
						t.Fatalf("%s: got %v, want %v", def.Name, got, want)
					}
				}
			}
			earlier = append(earlier, a)
		}
	}
}

func TestDescribeAndExplainShowWhereGranulesLie(t *testing.T) {
	m := methodtest.Build(t, CIRCTS, map[string]string{"layers": "2"}, methodtest.Sample{})
	navy := colour{0, 0, 128}
	flag := paint(m, split(48, navy, white))

	want := granuleDescription{Share: 0.25, Colour: "#000080", Ex: 15, Extension: [cells]string(slices.Repeat([]string{"####............"}, cells))}
	if layers := flag.Describe().(description).Layers; len(layers) != 2 || len(layers[1]) != 2 || layers[1][0] != want {
		t.Errorf("described as %+v", layers)
	}

	overlays := flag.Explain(paint(m, split(0, white, white))).Overlays
	if len(overlays) != 2 {
		t.Fatalf("%d overlays for 2 layers", len(overlays))
	}
	own, theirs := overlays[1].Grids[0], overlays[1].Grids[1]
	const whiteLikeness = 0.6*0.75 + 0.4
	if own.Colours[3] != "#000080" || own.Shared[3] != 0 || theirs.Colours[3] != "#ffffff" ||
		own.Colours[4] != "#ffffff" || math.Abs(float64(own.Shared[4])-whiteLikeness) > 1e-6 {
		t.Errorf("the first row is %v, sharing %v", own.Colours[:cells], own.Shared[:cells])
	}
}

func BenchmarkITRCTS(b *testing.B) { methodtest.Benchmark(b, ITRCTS, nil) }
func BenchmarkCIRCTS(b *testing.B) { methodtest.Benchmark(b, CIRCTS, nil) }
