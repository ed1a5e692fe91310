package closelook

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"math/rand/v2"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/specimen"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/imaging/edit"
	"github.com/nearset-search/nearset/internal/imaging/plane"
	"github.com/nearset-search/nearset/internal/imaging/scene"
)

func pixelsOf(t *testing.T, data []byte) *image.RGBA {
	t.Helper()
	file := opened(t, data)
	pic, err := file.Picture(max(file.Width, file.Height))
	if err != nil {
		t.Fatal(err)
	}
	return specimen.Clone(pic.Image())
}

func grainy(img image.Image, deviation float64) *image.RGBA {
	random := rand.New(rand.NewPCG(1, 2))
	return specimen.Recoloured(img, func(r, g, b float64) (float64, float64, float64) {
		grain := deviation * random.NormFloat64()
		return r + grain, g + grain, b + grain
	})
}

func sharpened(img *image.RGBA) *image.RGBA {
	out := specimen.Clone(img)
	for i := img.Stride; i < len(img.Pix)-img.Stride; i++ {
		around := int(img.Pix[i-4]) + int(img.Pix[i+4]) + int(img.Pix[i-img.Stride]) + int(img.Pix[i+img.Stride])
		out.Pix[i] = uint8(min(max(int(img.Pix[i])+(4*int(img.Pix[i])-around)/16, 0), 255))
	}
	return out
}

func savedTwice(img image.Image) []byte {
	return specimen.JPEG(specimen.Decode(specimen.JPEG(img, 75)), 93)
}

func TestNoDerivativeHoldsItsOriginal(t *testing.T) {
	for name, original := range map[string][]byte{
		"webp": testenv.Read(t, "testdata", "plain.webp"),
		"heic": testenv.Read(t, "testdata", "plain.heic"),
		"png":  specimen.PNG(photo(3)),
		"jpeg": specimen.JPEG(photo(3), 92),
	} {
		pixels := pixelsOf(t, original)
		for kind, derivative := range map[string][]byte{
			"grainy":                specimen.JPEG(grainy(pixels, 3), 92),
			"grainy png":            specimen.PNG(grainy(pixels, 2)),
			"saved twice":           savedTwice(pixels),
			"png of a jpeg":         specimen.PNG(specimen.Decode(specimen.JPEG(pixels, 80))),
			"sharpened":             specimen.JPEG(sharpened(pixels), 95),
			"enlarged and grainy":   specimen.JPEG(grainy(specimen.Scaled(pixels, 1.3), 4), 92),
			"enlarged, saved twice": savedTwice(specimen.Scaled(pixels, 1.3)),
		} {
			if v, err := Compare(opened(t, derivative), opened(t, original), &plane.Identity); err != nil || v.AHoldsB {
				t.Errorf("%s, %s: %+v, %v", name, kind, v, err)
			}
		}
	}
}

func TestASourceHoldsWhatWasRoundedFromIt(t *testing.T) {
	source := specimen.PNG(photo(3))
	for name, want := range map[string]bool{"plain.webp": true, "smaller.webp": true, "turned.webp": true, "plain.heic": true, "marked.webp": false} {
		file := testenv.Read(t, "testdata", name)
		for _, v := range []Verdict{judge(t, source, file), judge(t, file, source).Reversed()} {
			if v.AHoldsB != want || v.BHoldsA {
				t.Errorf("%s: %+v", name, v)
			}
		}
	}
}

func TestAReducedCopyIsHeldAfterASecondSaving(t *testing.T) {
	if v := judge(t, specimen.JPEG(photo(3), 92), savedTwice(specimen.Scaled(photo(3), 0.6))); !v.AHoldsB {
		t.Errorf("%+v", v)
	}
}

func TestTwoShotsFromATripodHoldNothing(t *testing.T) {
	first := grainy(photo(4), 3)
	second := grainy(photo(4), -3)
	if v := judge(t, specimen.JPEG(first, 90), specimen.JPEG(second, 90)); v.AHoldsB || v.BHoldsA {
		t.Errorf("%+v", v)
	}
}

func TestDeepSamplesAreHeldOnlyByTheirOwnBytes(t *testing.T) {
	deep := func(lowByte uint8) []byte {
		img := image.NewRGBA64(photo(1).Rect)
		draw.Draw(img, img.Rect, photo(1), image.Point{}, draw.Src)
		for i := 1; i < len(img.Pix); i += 2 {
			if isAlpha := i%8 == 7; !isAlpha {
				img.Pix[i] = lowByte
			}
		}
		return specimen.PNG(img)
	}
	roundedUp := specimen.Recoloured(photo(1), func(r, g, b float64) (float64, float64, float64) { return r + 1, g + 1, b + 1 })
	for name, c := range map[string]struct {
		other []byte
		held  bool
	}{
		"cut to 8 bits":     {specimen.PNG(photo(1)), true},
		"rounded to 8 bits": {specimen.PNG(roundedUp), true},
		"a jpeg":            {specimen.JPEG(photo(1), 90), true},
		"other low bits":    {deep(130), false},
	} {
		if v := judge(t, deep(200), c.other); v.AHoldsB != c.held || v.BHoldsA {
			t.Errorf("%s: %+v", name, v)
		}
	}
}

func TestADamagedFileHoldsNothing(t *testing.T) {
	sound := specimen.PNG(photo(1))
	badChecksum := bytes.Clone(sound)
	badChecksum[len(sound)-1]++
	if v := judge(t, sound, badChecksum); !v.AHoldsB || v.BHoldsA {
		t.Errorf("%+v", v)
	}
}

func TestOnlyAPlainBackdropIsHeldByTheCutOut(t *testing.T) {
	cutOut := image.NewRGBA(photo(4).Rect)
	draw.Draw(cutOut, cutOut.Rect.Inset(40), photo(4), image.Pt(40, 40), draw.Src)
	for backdrop, want := range map[color.Color]bool{color.White: true, color.Black: true, color.RGBA{0, 90, 200, 255}: false} {
		if v := judge(t, specimen.PNG(cutOut), specimen.PNG(specimen.Over(cutOut, backdrop))); v.AHoldsB != want || v.BHoldsA || !v.has(Flattened) {
			t.Errorf("on %v: %+v", backdrop, v)
		}
	}
}

func TestFramesInWhichADotMovedAreSimilar(t *testing.T) {
	frame := func(xs ...int) []byte {
		img := photo(5)
		for _, x := range xs {
			specimen.Box(img, image.Rect(x, 40, x+5, 45), color.Black)
		}
		return specimen.JPEG(img, 88)
	}
	for _, x := range []int{43, 60, 280} {
		if v := judge(t, frame(40), frame(x)); v.Relation != Similar {
			t.Errorf("moved to %d: %+v", x, v)
		}
	}
	if v := judge(t, frame(), frame(40, 280)); v.Relation != Edited || v.Better != A {
		t.Errorf("two dots added: %+v", v)
	}
}

func TestACropAlongTheJointsOfTilesIsNotAPastedPicture(t *testing.T) {
	tiles := scene.Draw(187, 480, 320)
	if v := judge(t, specimen.JPEG(tiles, 90), specimen.JPEG(edit.Apply(tiles, edit.Cropped, 187), 90)); v.Better != A || !v.has(Cropped) {
		t.Errorf("the crop: %+v", v)
	}
	collage := scene.Draw(41, 560, 400)
	draw.Draw(collage, tiles.Rect.Add(image.Pt(40, 40)), tiles, image.Point{}, draw.Src)
	if v := judge(t, specimen.JPEG(tiles, 90), specimen.JPEG(collage, 90)); v.Better != A || !v.has(Embedded) {
		t.Errorf("the collage: %+v", v)
	}
}

func TestAJPEGSavedAgainAtNearlyItsQualityNeverHoldsItsSource(t *testing.T) {
	held := 0
	for seed := range 4 {
		quality := 70 + 6*seed
		original := specimen.JPEG(grainy(photo(seed), 3), quality)
		for _, step := range []int{-6, -3, -1, 3} {
			v := judge(t, original, specimen.JPEG(specimen.Decode(original), quality+step))
			if v.BHoldsA && !v.AHoldsB {
				t.Errorf("picture %d, from %d by %d: %+v", seed, quality, step, v)
			}
			if v.AHoldsB {
				held++
			}
		}
	}
	if held < 8 {
		t.Errorf("only %d of 16 are held", held)
	}
}

func faded(img image.Image) *image.RGBA {
	return specimen.Recoloured(img, func(r, g, b float64) (float64, float64, float64) { return 90 + r/4, 90 + g/4, 90 + b/4 })
}

func TestASharpenedEnlargementNeverHoldsItsOriginal(t *testing.T) {
	for seed := range 3 {
		original := specimen.Scaled(faded(photo(seed)), 0.6)
		larger := specimen.Scaled(original, 2)
		blurred := specimen.Scaled(specimen.Scaled(larger, 0.25), 4)
		for i, level := range larger.Pix {
			larger.Pix[i] = uint8(min(max(2*int(level)-int(blurred.Pix[i]), 0), 255))
		}
		if v := judge(t, specimen.PNG(larger), specimen.PNG(original)); v.AHoldsB {
			t.Errorf("picture %d: %+v", seed, v)
		}
	}
}

func TestAnEnlargementNeverHoldsASoftOriginal(t *testing.T) {
	for seed := range 3 {
		original := grainy(specimen.Scaled(specimen.Scaled(photo(seed), 0.1), 8), 0.4)
		if v := judge(t, specimen.PNG(specimen.Scaled(original, 1.5)), specimen.PNG(original)); v.AHoldsB {
			t.Errorf("picture %d: %+v", seed, v)
		}
	}
}

func TestAPNGOfALaterJPEGNeverHoldsTheFirst(t *testing.T) {
	for seed := range 3 {
		original := specimen.JPEG(grainy(photo(seed), 2), 88)
		later := specimen.JPEG(specimen.Decode(original), 85)
		if v := judge(t, specimen.PNG(specimen.Decode(later)), original); v.AHoldsB {
			t.Errorf("picture %d: %+v", seed, v)
		}
	}
}
