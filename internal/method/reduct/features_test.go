package reduct

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/nearset-search/nearset/internal/base/kmeans"
	"github.com/nearset-search/nearset/internal/base/vector"
	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/method/methodtest"
)

func painted(side int, colour func(x, y int) [3]uint8) *picture.Picture {
	pic := &picture.Picture{Width: side, Height: side}
	for i := range side * side {
		c := colour(i%side, i/side)
		pic.R, pic.G, pic.B = append(pic.R, c[0]), append(pic.G, c[1]), append(pic.B, c[2])
	}
	return pic
}

func grey(level int) [3]uint8 { return [3]uint8{uint8(level), uint8(level), uint8(level)} }

func largest(values []float32) int { return slices.Index(values, slices.Max(values)) }

func TestFamiliesHaveThePapersSizes(t *testing.T) {
	labels := map[string]bool{}
	for i, want := range []int{64, 36, 256, 30} {
		f := families[i]
		if f.end-f.start != want {
			t.Errorf("%s has %d values, want %d", f.name, f.end-f.start, want)
		}
		for value := range want {
			labels[f.label(value)] = true
		}
	}
	if len(labels) != 386 {
		t.Errorf("%d distinct labels, want 386", len(labels))
	}
}

func TestColoursFireTheirRules(t *testing.T) {
	for want, colour := range map[string][3]uint8{
		"black, neutral, neutral": {0, 0, 0},
		"white, neutral, neutral": {255, 255, 255},
		"dark, red, yellow":       {255, 0, 0},
		"light, green, yellow":    {0, 255, 0},
		"black, neutral, blue":    {0, 0, 255},
	} {
		bins := measure(painted(8, func(int, int) [3]uint8 { return colour })).raw[colourStart:locationStart]
		var total float32
		for _, strength := range bins {
			total += strength
		}
		if got := colourLabel(largest(bins)); got != want || total != 4*4*16*16*16 {
			t.Errorf("%v fires %q, %v in all; want %q and grades that sum to 1", colour, got, total, want)
		}
	}
}

func TestTextureFollowsTheSlope(t *testing.T) {
	const side = 40
	ramp := measure(painted(side, func(x, y int) [3]uint8 { return grey(3*x + 2*y) }))
	for i, got := range ramp.raw[textureStart:][:orientations] {
		sin, cos := math.Sincos(float64(i) * math.Pi / orientations)
		if want := 2 * math.Abs(3*cos+2*sin); math.Abs(float64(got)-want) > 0.25 {
			t.Errorf("%s: got %v, want %v", textureLabel(i), got, want)
		}
	}
}

func TestLocationFindsTheDetail(t *testing.T) {
	spot := measure(painted(96, func(x, y int) [3]uint8 {
		if x/4 == 17 && y/4 == 5 {
			return grey(255)
		}
		return grey(0)
	}))
	bins := make([]float32, gridSide*gridSide)
	locationHistogram(orientationCells(spot.grey), bins)
	if got := locationLabel(largest(bins)); got != "row 2, column 5" {
		t.Errorf("the spot is in %s", got)
	}
}

// plainSIFT describes one patch in floating point, with directions found by their angles.
func plainSIFT(p plane, left, top, cellSide int) []float64 {
	// The place in a cell of each direction, by eighths of a turn from the x axis.
	places := [8]int{0, 1, 4, 3, 2, 7, 6, 5}
	side := patchSide * cellSide
	bins, total := make([]float64, descriptorSize), faintSlope*float64(side*side)
	at := func(x, y int) float64 { return float64(p.row(y)[min(max(x, 0), p.width-1)]) }
	for i := range side * side {
		x, y := left+i%side, top+i/side
		dx, dy := at(x+1, y)-at(x-1, y), at(x, y+1)-at(x, y-1)
		eighths, part := math.Modf(math.Atan2(dy, dx)*4/math.Pi + 8)
		for next, share := range []float64{1 - part, part} {
			slope := math.Hypot(dx, dy) * math.Sin(share*math.Pi/4) * math.Sqrt2
			bins[(i/side/cellSide*patchSide+i%side/cellSide)*8+places[(int(eighths)+next)%8]] += slope
			total += slope
		}
	}
	for i, bin := range bins {
		bins[i] = min(127, 255*math.Sqrt(bin/total))
	}
	return bins
}

func TestSIFTMatchesThePlainVersion(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for name, pic := range map[string]*picture.Picture{
		"noise":   painted(48, func(int, int) [3]uint8 { return grey(255 * random.IntN(2)) }),
		"corner":  painted(48, func(x, y int) [3]uint8 { return grey(200 * (x / 45) * (y / 46)) }),
		"stripes": painted(48, func(x, _ int) [3]uint8 { return grey(255 * (x / 2 % 2)) }),
	} {
		p := measure(pic).grey
		for _, merge := range []int{2, 3} {
			cellSide := merge * baseCell
			across := p.width/cellSide - patchSide + 1
			descriptors := describePatches(nil, orientationCells(p), merge, 1)
			for patch := range across * across {
				for i, want := range plainSIFT(p, patch%across*cellSide, patch/across*cellSide, cellSide) {
					if got := float64(descriptors[patch*descriptorSize+i]); math.Abs(got-want) > 1.5+0.04*want {
						t.Fatalf("%s, cells of %d, patch %d, bin %d: got %v, want %.1f", name, cellSide, patch, i, got, want)
					}
				}
			}
		}
	}
}

func TestCodingMatchesThePlainVersion(t *testing.T) {
	m := measure(methodtest.Scenes(NRS, 1)[0])
	descriptors := denseSIFT(orientationCells(m.grey), orientationCells(m.halfGrey))
	book := newCodebook(kmeans.Seed(descriptors, descriptorSize, codewords, rand.New(rand.NewPCG(7, 8))).Rows)
	word := func(i int) []byte { return book.rows[i*descriptorSize:][:descriptorSize] }
	book.eachRow(descriptors, func(x []byte, dots []int32) {
		order := make([]int, codewords)
		distances := make([]int32, codewords)
		for i := range order {
			order[i], distances[i] = i, energy(x)+energy(word(i))-2*vector.Dot(x, word(i))
		}
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(distances[a], distances[b]) })
		words := book.nearestWords((*[codewords]int32)(dots))
		if !slices.Equal(words[:], order[:locality]) {
			t.Fatalf("nearest words %v, want %v", words, order[:locality])
		}

		shifted := mat.NewDense(locality, descriptorSize, nil)
		shifted.Apply(func(i, j int, _ float64) float64 { return float64(word(words[i])[j]) - float64(x[j]) }, shifted)
		var system mat.Dense
		system.Mul(shifted, shifted.T())
		lambda := ridge*mat.Trace(&system)/locality + 1
		for i := range locality {
			system.Set(i, i, system.At(i, i)+lambda)
		}
		var want mat.VecDense
		if err := want.SolveVec(&system, mat.NewVecDense(locality, slices.Repeat([]float64{1}, locality))); err != nil {
			t.Fatal(err)
		}
		for i, got := range book.weights(energy(x), dots, words) {
			if want := want.AtVec(i) / mat.Sum(&want); !(math.Abs(float64(got)-want) < 1e-4) {
				t.Fatalf("weight %d is %v, want %v", i, got, want)
			}
		}
	})
}
