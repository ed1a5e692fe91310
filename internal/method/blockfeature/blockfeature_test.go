package blockfeature

import (
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/imaging/scene"
)

func paint(width, height int, at func(x, y int) color.Color) *picture.Picture {
	img := image.NewRGBA(image.Rect(0, 0, width, height))
	for i := range width * height {
		img.Set(i%width, i/width, at(i%width, i/width))
	}
	return picture.FromImage(img, max(width, height))
}

func blackOrWhite(white bool) color.Color {
	if white {
		return color.White
	}
	return color.Black
}

func TestKnownBlocks(t *testing.T) {
	const greyU, greyV = 45.0 / 195, 0.5
	for name, test := range map[string]struct {
		at   func(x, y int) color.Color
		want map[int]float64
	}{
		"white": {
			func(_, _ int) color.Color { return color.White },
			map[int]float64{
				MaxProbability: 1, Contrast: 0, MeanGrey: 1, Homogeneity: 1, MeanU: greyU, MeanV: greyV,
				DeviationU: 0, DeviationV: 0, EdgeShare: 0, EdgeOrientation: 0.5, Zernike11: 0, Zernike20: 0, Zernike40: 0, Zernike44: 0,
			},
		},
		"black": {
			func(_, _ int) color.Color { return color.Black },
			map[int]float64{MeanGrey: 0, MeanU: greyU, MeanV: greyV},
		},
		"sRGB green, at u = −83.08 and v = 107.40, beside red, at 175.01 and 37.76": {
			func(x, _ int) color.Color {
				return []color.RGBA{{G: 255, A: 255}, {R: 255, A: 255}}[x/10]
			},
			map[int]float64{MeanU: (45.97 + 45) / 195, MeanV: (72.58 + 90) / 180, DeviationU: 1, DeviationV: 34.82 / 60},
		},
		// 20 of 760 pairs cross the step. A half disc has A₁₁ = 4/3π, which is clipped.
		"upright step": {
			func(x, _ int) color.Color { return blackOrWhite(x >= 10) },
			map[int]float64{
				MaxProbability: 370.0 / 760, Contrast: math.Sqrt(225.0*20/760) / 6, MeanGrey: 0.5,
				Homogeneity: ((740+20.0/16)/760 - 0.25) / 0.75, EdgeShare: 0.1, EdgeOrientation: 0.75,
				Zernike11: 1, Zernike20: 0, Zernike22: 0,
			},
		},
		"level step": {
			func(_, y int) color.Color { return blackOrWhite(y >= 10) },
			map[int]float64{EdgeShare: 0.1, EdgeOrientation: 0.25},
		},
		// A ramp of slope s per radius has A₁₁ = s/2 and no other moment.
		"ramp": {
			func(x, _ int) color.Color { return color.Gray{Y: uint8(3 * x)} },
			map[int]float64{EdgeShare: 0, Zernike11: 30.0 / 255 / 2 / 0.4, Zernike20: 0, Zernike22: 0, Zernike31: 0, Zernike33: 0},
		},
	} {
		values := Blocks(paint(blockSide, blockSide, test.at)).Blocks[0]
		for p, want := range test.want {
			if !(math.Abs(float64(values[p])-want) <= 0.005) {
				t.Errorf("%s: %s is %v, want %v", name, Names[p], values[p], want)
			}
		}
	}
}

func TestQuarterTurnKeepsAllButOrientation(t *testing.T) {
	img := scene.Draw(3, blockSide, blockSide)
	upright := Blocks(paint(blockSide, blockSide, img.At)).Blocks[0]
	turned := Blocks(paint(blockSide, blockSide, func(x, y int) color.Color { return img.At(y, blockSide-1-x) })).Blocks[0]
	turned[EdgeOrientation] = 1 - turned[EdgeOrientation]
	for p := range Count {
		if math.Abs(float64(upright[p]-turned[p])) > 0.02 {
			t.Errorf("%s: %v upright, %v turned", Names[p], upright[p], turned[p])
		}
	}
}

func TestGridOfAnyShape(t *testing.T) {
	for _, test := range []struct{ width, height, columns, rows int }{
		{384, 256, 19, 12}, {1, 1, 19, 19}, {3000, 2, 19, 1}, {9, 900, 1, 19},
	} {
		grid := Blocks(picture.FromImage(scene.Draw(1, test.width, test.height), Side))
		if grid.Columns != test.columns || grid.Rows != test.rows || len(grid.Blocks) != test.columns*test.rows {
			t.Errorf("%+v: got %d blocks in %d×%d", test, len(grid.Blocks), grid.Columns, grid.Rows)
		}
		for _, block := range grid.Blocks {
			for p, value := range block {
				if !(value >= 0 && value <= 1) {
					t.Fatalf("%+v: %s is %v", test, Names[p], value)
				}
			}
		}
	}
}

func TestKernelsMatchPlainGo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 2000 {
		var b block
		for _, plane := range [][]uint8{b.colours[0][:], b.colours[1][:], b.colours[2][:], b.grey[:], b.surround[:]} {
			// From flat, through few levels that make ties, to any level.
			low, step, levels := 255*random.IntN(2), 255-random.IntN(3)*40, 1+round%3
			if round%2 == 0 {
				step, levels = 1, 1+random.IntN(256)
			}
			for i := range plane {
				plane[i] = uint8(low + step*random.IntN(levels))
			}
		}

		var chroma, plainChroma [4][lanes]int32
		sumChroma(&chroma, &b.colours, luv())
		sumChromaPlain(&plainChroma, &b.colours, luv())
		var projected, plainProjected [2 * moments]int32
		project(&projected, &b.grey, zernikeBasis())
		projectPlain(&plainProjected, &b.grey, zernikeBasis())
		count, upright := countEdges(&b.surround)
		plainCount, plainUpright := countEdgesPlain(&b.surround)
		if chroma != plainChroma || projected != plainProjected || count != plainCount || upright != plainUpright {
			t.Fatalf("round %d: got %v %v %d %d,\nwant %v %v %d %d", round,
				chroma, projected, count, upright, plainChroma, plainProjected, plainCount, plainUpright)
		}
	}
}
