package sketch

import (
	"image"
	"image/color"
	"image/draw"
	"slices"
	"testing"

	"github.com/nearset-search/nearset/internal/imaging/edit"
	"github.com/nearset-search/nearset/internal/imaging/scene"
)

func wipe(img *image.RGBA, part image.Rectangle, level uint8) *image.RGBA {
	fill(img, part, color.Gray{Y: level})
	return img
}

func padded(img *image.RGBA) *image.RGBA {
	out := paper(img.Rect.Dx(), img.Rect.Dy()+32, 255)
	draw.Draw(out, img.Rect, img, image.Point{}, draw.Src)
	return out
}

// keeps reports whether a is kept, though every tie goes to b, and how b differs.
func keeps(t *testing.T, a, b image.Image) (bool, []Change) {
	t.Helper()
	match, same := Verify(sketchOf(a), sketchOf(b))
	if !same {
		t.Fatal("the copy is missed")
	}
	pixels := func(id int32) int64 {
		size := [...]image.Image{a, b}[id].Bounds().Size()
		return int64(size.X * size.Y)
	}
	latter := func(a, b int32) int { return int(b - a) }
	order := Preference([]Pair{{0, 1, match}}, pixels, latter)(0, 1)
	if Preference([]Pair{{1, 0, match.reversed()}}, pixels, latter)(0, 1) != order {
		t.Error("the order of a pair matters")
	}
	return order < 0, match.Changes
}

func TestFlawedCopiesAreNamedAndNotKept(t *testing.T) {
	for seed := uint64(1); seed <= 4; seed++ {
		for _, c := range []struct {
			want Change
			copy image.Image
		}{
			{Wiped, wipe(photo(seed), image.Rect(0, 134, 288, 192), 128)},
			{Wiped, wipe(photo(seed), image.Rect(0, 0, 72, 192), 255)},
			{Wiped, wipe(photo(seed), image.Rect(216, 0, 288, 192), 0)},
			{Bordered, edit.Apply(photo(seed), edit.Bordered, seed)},
			{Bordered, padded(photo(seed))},
			{Captioned, writeLines(padded(photo(seed)), image.Rect(20, 198, 268, 218), 20, seed)},
			{Grey, edit.Apply(photo(seed), edit.Grey, seed)},
			{Blurred, edit.Apply(photo(seed), edit.Blurred, seed)},
			{Cropped, photo(seed).SubImage(image.Rect(7, 5, 281, 187))},
		} {
			if kept, changes := keeps(t, photo(seed), c.copy); !kept || !slices.Contains(changes, c.want) {
				t.Errorf("scene %d, %s: found %v; original kept: %v", seed, c.want, changes, kept)
			}
		}
	}
}

func TestAThumbnailDoesNotBeatAFlawedCopy(t *testing.T) {
	for _, kind := range []edit.Kind{edit.Bordered, edit.Grey} {
		if kept, _ := keeps(t, edit.Apply(scene.Draw(1, 576, 384), kind, 1), photo(1)); !kept {
			t.Errorf("the %s copy of twice the size is not kept", kind)
		}
	}
}
