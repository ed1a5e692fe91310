package closelook

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"slices"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/specimen"
	"github.com/nearset-search/nearset/internal/imaging/edit"
	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/imaging/scene"
)

func opened(t *testing.T, data []byte) *picture.File {
	t.Helper()
	file, err := picture.Open(data)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// judge also checks what must hold of every verdict.
func judge(t *testing.T, a, b []byte) Verdict {
	t.Helper()
	v, err := Compare(opened(t, a), opened(t, b), nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range v.Differences {
		if d != d.opposite() && v.has(d.opposite()) {
			t.Errorf("%+v contradicts itself", v)
		}
	}
	if (v.AHoldsB || v.BHoldsA) && v.Relation != Copy {
		t.Errorf("%+v holds what is no copy", v)
	}
	return v
}

func photo(seed int) *image.RGBA { return scene.Draw(uint64(seed), 360, 240) }

func bill(amount string) *image.RGBA {
	page := specimen.Plain(600, 400, color.White)
	for line := range 12 {
		specimen.Text(page, 30, 40+24*line, 14, color.Black, fmt.Sprintf("Item %d of the quarterly statement      %d.40", line, 17*line))
	}
	return specimen.Text(page, 30, 360, 14, color.Black, "Total due "+amount)
}

var encodings = map[string]func(image.Image) []byte{
	"png":          specimen.PNG,
	"jpeg":         func(img image.Image) []byte { return specimen.JPEG(img, 70) },
	"smaller jpeg": func(img image.Image) []byte { return specimen.JPEG(specimen.Scaled(img, 0.6), 85) },
	"smaller png":  func(img image.Image) []byte { return specimen.PNG(specimen.Scaled(img, 0.7)) },
}

func TestAnOriginalHoldsItsCopiesAndNoNearMiss(t *testing.T) {
	warmer := func(r, g, b float64) (float64, float64, float64) { return r + 6, g, b - 6 }
	for name, pair := range map[string][2]image.Image{
		"digit":  {bill("138.50"), bill("188.50")},
		"object": {photo(1), specimen.Box(photo(1), image.Rect(200, 60, 205, 65), color.Black)},
		"hue":    {photo(2), specimen.Recoloured(photo(2), warmer)},
	} {
		original := specimen.JPEG(pair[0], 93)
		for encoding, encode := range encodings {
			if v := judge(t, original, encode(specimen.Decode(original))); !v.AHoldsB || v.Better == B {
				t.Errorf("%s, copied as %s: %+v", name, encoding, v)
			}
			if v := judge(t, original, encode(pair[1])); v.Relation == Copy || (name == "digit" && v.Relation != Similar) {
				t.Errorf("%s, changed in %s: %+v", name, encoding, v)
			}
		}
	}
}

func TestALargerOrFinerFileNeverDisplacesItsSource(t *testing.T) {
	for seed := range 4 {
		original := specimen.JPEG(photo(seed), 85)
		pixels := specimen.Decode(original)
		for name, file := range map[string][]byte{
			"enlarged":      specimen.JPEG(specimen.Scaled(pixels, 1.8), 92),
			"enlarged png":  specimen.PNG(specimen.Scaled(pixels, 1.5)),
			"saved finer":   specimen.JPEG(pixels, 97),
			"png of a ruin": specimen.PNG(specimen.Decode(specimen.JPEG(pixels, 15))),
			"png":           specimen.PNG(pixels),
		} {
			v := judge(t, file, original)
			if v.Relation < Edited || v.Better == A || (v.Better == Neither && v.Earlier != B) || (v.AHoldsB && !v.BHoldsA) {
				t.Errorf("picture %d, %s: %+v", seed, name, v)
			}
		}
	}
}

func TestAnEnlargementNeverHoldsALosslessOriginal(t *testing.T) {
	for seed := range 3 {
		small := specimen.Scaled(photo(seed), 0.4)
		for name, file := range map[string][]byte{
			"twice":      specimen.PNG(specimen.Scaled(small, 2)),
			"five times": specimen.JPEG(specimen.Scaled(small, 5), 92),
		} {
			if v := judge(t, file, specimen.PNG(small)); v.AHoldsB || v.Better == A {
				t.Errorf("picture %d, %s: %+v", seed, name, v)
			}
		}
	}
}

func TestAPaletteDoesNotExplainAHighlight(t *testing.T) {
	var greys color.Palette
	for level := range 256 {
		greys = append(greys, color.Gray{uint8(level)})
	}
	clean := image.NewPaletted(bill("").Rect, greys)
	draw.Draw(clean, clean.Rect, bill("138.50"), image.Point{}, draw.Src)
	marked := specimen.Box(bill("138.50"), image.Rect(400, 100, 440, 114), color.RGBA{255, 255, 150, 255})
	if v := judge(t, specimen.PNG(marked), specimen.PNG(clean)); v.Relation == Copy {
		t.Errorf("%+v", v)
	}
}

func TestEditsAreNamedFromEitherSide(t *testing.T) {
	for kind, want := range map[edit.Kind]Difference{
		edit.Grey: Grey, edit.Blurred: Blurred, edit.Mirrored: Mirrored, edit.Rotated: Rotated, edit.Brightened: Brightness,
		edit.Captioned: Captioned, edit.Bordered: Bordered, edit.Tilted: Tilted, edit.Cropped: Cropped,
	} {
		original, edited := specimen.JPEG(photo(3), 90), specimen.JPEG(edit.Apply(photo(3), kind, 1), 90)
		for _, v := range []Verdict{judge(t, original, edited), judge(t, edited, original).Reversed()} {
			if v.Relation != Edited || !v.has(want) || v.Better == B {
				t.Errorf("%s: %+v", kind, v)
			}
		}
	}
}

func TestEveryFrameCounts(t *testing.T) {
	clip := specimen.GIF(photo(1), photo(2), photo(3))
	marked := specimen.Box(photo(3), image.Rect(100, 100, 108, 108), color.Black)
	for name, other := range map[string][]byte{
		"another last frame": specimen.GIF(photo(1), photo(2), marked),
		"a frame less":       specimen.GIF(photo(1), photo(2)),
		"a still":            specimen.GIF(photo(1)),
	} {
		if v := judge(t, clip, other); v.Relation == Copy || !slices.Contains(v.Differences, Frames) {
			t.Errorf("%s: %+v", name, v)
		}
	}
}

func TestFaintMasksAndTinyPicturesAreToldApart(t *testing.T) {
	mask := func(side, at int) []byte {
		return specimen.PNG(specimen.Box(specimen.Plain(side, side, color.Black), image.Rect(at, at, at+side/4+1, at+side/4+1), color.Gray{2}))
	}
	for _, pair := range [][2][]byte{{mask(128, 10), mask(128, 60)}, {mask(128, 10), mask(64, 30)}, {mask(3, 0), mask(3, 1)}, {mask(1, 0), mask(1, 1)}} {
		if v := judge(t, pair[0], pair[1]); v.Relation == Copy {
			t.Errorf("%+v", v)
		}
	}
}

func TestAPageIsNotHeldOnceItsPrintHasFaded(t *testing.T) {
	page := specimen.Plain(1500, 1000, color.White)
	for line := range 30 {
		specimen.Text(page, 60, 60+30*line, 20, color.Black, fmt.Sprintf("Item %d of the quarterly statement, as agreed by post and telephone, %d.40", line, 17*line))
	}
	for scale, want := range map[float64]bool{0.7: true, 0.25: false} {
		if v := judge(t, specimen.PNG(page), specimen.JPEG(specimen.Scaled(page, scale), 75)); v.Relation != Copy || v.AHoldsB != want {
			t.Errorf("at %v: %+v", scale, v)
		}
	}
}
