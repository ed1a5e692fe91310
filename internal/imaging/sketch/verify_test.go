package sketch

import (
	"image"
	"image/color"
	"image/draw"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nearset-search/nearset/internal/base/vector"
	"github.com/nearset-search/nearset/internal/imaging/edit"
)

func TestCopiesAreFoundAndNamed(t *testing.T) {
	const scenes = 20
	names := map[edit.Kind]Change{
		edit.Brightened: Brightness, edit.Grey: Grey, edit.Blurred: Blurred, edit.Mirrored: Mirrored, edit.Rotated: Rotated,
		edit.Captioned: Captioned, edit.Bordered: Bordered, edit.Tilted: Tilted, edit.Trimmed: Cropped, edit.Cropped: Cropped,
	}
	found, named := map[edit.Kind]int{}, map[edit.Kind]int{}
	for seed := range uint64(scenes) {
		img := photo(seed)
		a := sketchOf(img)
		for _, kind := range edit.Kinds {
			b := sketchOf(edit.Apply(img, kind, seed))
			match, ok := Verify(a, b)
			back, okBack := Verify(b, a)
			if ok != okBack || match.Score != back.Score || !slices.Equal(match.Changes, back.reversed().Changes) {
				t.Errorf("scene %d %s: %v one way and %v the other", seed, kind, match, back)
			}
			if ok && vector.Dot(Keys(a), Keys(b)) >= MinDot {
				found[kind]++
			}
			if slices.Contains(match.Changes, names[kind]) {
				named[kind]++
			}
		}
	}
	for _, kind := range edit.Kinds {
		if found[kind] < scenes*9/10 || names[kind] != "" && named[kind] < scenes*3/4 {
			t.Errorf("%s: %d of %d found, %d named", kind, found[kind], scenes, named[kind])
		}
	}
}

func TestAPictureMatchesItselfUnchanged(t *testing.T) {
	for seed := range uint64(10) {
		s := sketchOf(photo(seed))
		if match, ok := Verify(s, s); !ok || match.Score < 0.99 || len(match.Changes) > 0 {
			t.Errorf("scene %d: %v, %v", seed, match, ok)
		}
	}
}

func TestReversedNamesTheOpposites(t *testing.T) {
	got := Match{Changes: []Change{Mirrored, Cropped, Unbordered, Captioned, Grey, Sharper}}.reversed().Changes
	if want := []Change{Mirrored, Uncropped, Bordered, Uncaptioned, Colour, Blurred}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func writeLines(img *image.RGBA, area image.Rectangle, height int, seed uint64) *image.RGBA {
	for y := area.Min.Y; y+height <= area.Max.Y; y += height {
		edit.Write(img, image.Rect(area.Min.X, y, area.Max.X, y+height), color.Black, seed<<16|uint64(y))
	}
	return img
}

func blank(seed uint64) *image.RGBA {
	img, random := paper(288, 192, 0), rand.New(rand.NewPCG(seed, 0))
	for i := range img.Pix {
		if i%4 != 3 {
			img.Pix[i] = uint8(230 + random.IntN(12))
		}
	}
	return img
}

func page(seed uint64) *image.RGBA {
	return writeLines(paper(400, 560, 255), image.Rect(30, 40, 370, 520), 16, seed)
}

func screen(seed uint64) *image.RGBA {
	img := paper(640, 400, 250)
	fill(img, image.Rect(0, 0, 640, 40), color.RGBA{30, 90, 180, 255})
	fill(img, image.Rect(0, 40, 150, 400), color.Gray{Y: 170})
	writeLines(img, image.Rect(0, 50, 150, 390), 24, 0)
	return writeLines(img, image.Rect(170, 60, 620, 380), 20, seed)
}

func dialog(seed uint64) *image.RGBA {
	img, box := photo(3), image.Rect(70, 60, 220, 130)
	fill(img, box, color.Gray{Y: 240})
	return writeLines(img, box.Inset(4), 12, seed)
}

func framed(frame, inside *image.RGBA) *image.RGBA {
	draw.Draw(frame, frame.Rect.Inset(30), inside, image.Pt(30, 30), draw.Src)
	return frame
}

func TestLookAlikesAreKeptApart(t *testing.T) {
	families := map[string]func(seed uint64) *image.RGBA{
		"one theme":           func(seed uint64) *image.RGBA { return photo(10 * seed) },
		"blank pages":         blank,
		"white pages":         func(uint64) *image.RGBA { return paper(200, 300, 255) },
		"text pages":          page,
		"screens":             screen,
		"dialogs":             dialog,
		"a caption on photos": func(seed uint64) *image.RGBA { return edit.Apply(photo(10*seed+1), edit.Captioned, 1) },
		"a caption on blanks": func(seed uint64) *image.RGBA { return edit.Apply(blank(seed), edit.Captioned, 1) },
		"a frame on photos":   func(seed uint64) *image.RGBA { return framed(photo(2), photo(10*seed+4)) },
		"a frame on blanks":   func(seed uint64) *image.RGBA { return framed(photo(2), blank(seed)) },
	}
	for name, member := range families {
		var sketches [][]byte
		for seed := range uint64(10) {
			s := sketchOf(member(seed + 1))
			for i, other := range sketches {
				if match, ok := Verify(other, s); ok {
					t.Errorf("%s: %d and %d are joined: %v", name, i, seed, match)
				}
			}
			sketches = append(sketches, s)
		}
	}
}

func TestCopiesOfPagesAndScreensAreFound(t *testing.T) {
	for i, img := range []*image.RGBA{page(1), screen(1), dialog(1)} {
		for _, kind := range []edit.Kind{edit.Resized, edit.Recompressed, edit.Rotated} {
			if _, ok := Verify(sketchOf(img), sketchOf(edit.Apply(img, kind, 1))); !ok {
				t.Errorf("picture %d %s is missed", i, kind)
			}
		}
	}
}

func TestAnotherHueIsAnotherPicture(t *testing.T) {
	tinted := func(blue, red uint8) []byte {
		img := photo(1)
		for i := 0; i < len(img.Pix); i += 4 {
			img.Pix[i], img.Pix[i+1], img.Pix[i+2] = color.YCbCrToRGB(64+img.Pix[i+1]/2, blue, red)
		}
		return sketchOf(img)
	}
	if _, ok := Verify(tinted(100, 160), tinted(110, 150)); !ok {
		t.Error("a paler copy is missed")
	}
	if _, ok := Verify(tinted(100, 160), tinted(160, 100)); ok {
		t.Error("red and blue are joined")
	}
}
