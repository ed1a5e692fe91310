package histogram

import (
	"fmt"
	"image/color"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/methodtest"
)

func TestEveryDistanceConforms(t *testing.T) {
	for _, name := range CCH.Params[0].Choices {
		t.Run(name, func(t *testing.T) {
			given := map[string]string{"distance": name}
			methodtest.Conform(t, CCH, given)
			methodtest.SurviveDamage(t, CCH, given)
		})
	}
}

func TestFindsThemes(t *testing.T) { methodtest.FindThemes(t, CCH) }

// hsvBin is the textbook conversion, in floating point.
func hsvBin(red, green, blue int) uint8 {
	const slack = 1e-9 // keeps a value that lies on a boundary in the upper bin
	r, g, b := float64(red), float64(green), float64(blue)
	high := max(r, g, b)
	chroma := high - min(r, g, b)
	var sixths float64
	switch {
	case chroma == 0:
	case high == r:
		sixths = math.Mod((g-b)/chroma+6, 6)
	case high == g:
		sixths = (b-r)/chroma + 2
	default:
		sixths = (r-g)/chroma + 4
	}
	saturation := min(int(saturations*chroma/max(high, 1)+slack), saturations-1)
	return uint8((int(hues*sixths/6+slack)*saturations+saturation)*values + int(high*values/256))
}

func TestEveryColourFallsInItsHSVBin(t *testing.T) {
	for c := range 1 << 24 {
		r, g, b := c>>16, c>>8&255, c&255
		if got, want := binOf(r, g, b), hsvBin(r, g, b); got != want {
			t.Fatalf("#%06x is in bin %d, want %d", c, got, want)
		}
	}
}

func TestTheColourShownForABinLiesInIt(t *testing.T) {
	for bin := range bins {
		var r, g, b int
		if _, err := fmt.Sscanf(middleOf(bin), "#%02x%02x%02x", &r, &g, &b); err != nil {
			t.Fatal(err)
		}
		if got := binOf(r, g, b); int(got) != bin {
			t.Errorf("%s stands for bin %d, but lies in %d", middleOf(bin), bin, got)
		}
	}
}

func TestOverlapMatchesItsPlainTwin(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	a := histogram(slices.Repeat([]byte{255}, bins))
	b := a
	for range 1000 {
		lesser, greater := overlap(&a, &b)
		if wantLesser, wantGreater := overlapPlain(&a, &b); lesser != wantLesser || greater != wantGreater {
			t.Fatalf("got %d and %d, want %d and %d", lesser, greater, wantLesser, wantGreater)
		}
		b = a
		_, _ = random.Read(a[:])
	}
}

var (
	red  = color.RGBA{R: 255}
	blue = color.RGBA{B: 255}
	lime = color.RGBA{G: 255}
)

func signatureOf(m method.Method, pixels ...color.RGBA) method.Signature {
	pic := &picture.Picture{Width: len(pixels), Height: 1}
	for _, p := range pixels {
		pic.R, pic.G, pic.B = append(pic.R, p.R), append(pic.G, p.G), append(pic.B, p.B)
	}
	return m.Load(methodtest.Sign(m, pic))
}

func TestDistancesFollowTheirFormulas(t *testing.T) {
	// The shares of red, blue and lime are (¾, ¼, 0) and (¼, ¼, ½).
	for name, want := range map[string]float64{
		"intersection": 0.25 + 0.25,
		"manhattan":    1 - (0.5+0.5)/2,
		"euclidean":    1 - math.Sqrt((0.25+0.25)/2),
		"chi-square":   1 - (0.25/1+0.25/0.5)/2,
	} {
		m := methodtest.Build(t, CCH, map[string]string{"distance": name}, methodtest.Sample{})
		got := signatureOf(m, red, red, red, blue).Compare(signatureOf(m, red, blue, lime, lime)).Value
		if math.Abs(float64(got)-want) > 0.005 {
			t.Errorf("%s scores %v, want %v", name, got, want)
		}
		if got := signatureOf(m, red).Compare(signatureOf(m, blue)).Value; got != 0 {
			t.Errorf("%s scores %v for no colour in common", name, got)
		}
	}
}

func TestDescribeAndExplainPutTheHeaviestColourFirst(t *testing.T) {
	m := methodtest.Build(t, CCH, nil, methodtest.Sample{})
	mostlyBlue := signatureOf(m, red, blue, blue, blue)
	colours := mostlyBlue.Describe().(description).Colours
	if len(colours) != 2 || colours[0].Bin != int(binOf(0, 0, 255)) || math.Abs(float64(colours[0].Share)-0.75) > 0.005 {
		t.Fatalf("described as %+v", colours)
	}
	want := []method.ColourShare{
		{Colour: colours[1].Colour, Shares: [2]float32{colours[1].Share, 1}},
		{Colour: colours[0].Colour, Shares: [2]float32{colours[0].Share, 0}},
	}
	if got := mostlyBlue.Explain(signatureOf(m, red)).Histograms; !slices.Equal(got, want) {
		t.Errorf("explained by %+v, want %+v", got, want)
	}
}

func TestAScanAllocatesNothing(t *testing.T) {
	m := methodtest.Build(t, CCH, nil, methodtest.Sample{})
	query, stored := signatureOf(m, red), methodtest.Sign(m, methodtest.Scenes(CCH, 1)[0])
	if allocations := testing.AllocsPerRun(10, func() { query.Compare(m.Load(stored)) }); allocations != 0 {
		t.Errorf("Load and Compare allocate %v times", allocations)
	}
}

func BenchmarkCCH(b *testing.B) { methodtest.Benchmark(b, CCH, nil) }

func BenchmarkScanOfAMillion(b *testing.B) {
	for _, name := range CCH.Params[0].Choices {
		b.Run(name, func(b *testing.B) {
			m := methodtest.Build(b, CCH, map[string]string{"distance": name}, methodtest.Sample{})
			var stored []byte
			for _, pic := range methodtest.Scenes(CCH, 20) {
				stored = append(stored, methodtest.Sign(m, pic)...)
			}
			stored = slices.Repeat(stored, 1_000_000/20)
			query := m.Load(stored[:bins])
			for b.Loop() {
				for one := range slices.Chunk(stored, bins) {
					query.Compare(m.Load(one))
				}
			}
		})
	}
}
