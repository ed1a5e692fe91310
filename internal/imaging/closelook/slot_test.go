package closelook

import (
	"image"
	"image/color"
	"image/draw"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/specimen"
)

// thing is an object on white, which has no edge on a white page.
func thing() *image.RGBA {
	img := specimen.Plain(360, 240, color.White)
	draw.Draw(img, image.Rect(90, 50, 270, 190), photo(4), image.Pt(90, 70), draw.Src)
	return img
}

func TestTwoFillingsOfOneLayoutAreSimilar(t *testing.T) {
	for name, pair := range map[string][2]*image.RGBA{
		"frame":         {specimen.Framed(photo(1)), specimen.Framed(photo(2))},
		"shirt":         {specimen.Shirt(1, photo(1)), specimen.Shirt(1, photo(3))},
		"page":          {specimen.Posted(photo(2)), specimen.Posted(photo(3))},
		"white on page": {specimen.Posted(photo(2)), specimen.Posted(thing())},
	} {
		if v := judge(t, specimen.JPEG(pair[0], 85), specimen.JPEG(pair[1], 85)); v.Relation != Similar {
			t.Errorf("%s: %+v", name, v)
		}
	}
}

func TestWhatIsLaidOverALayoutOrAPlainGroundIsAnEdit(t *testing.T) {
	inset := func(img *image.RGBA, place image.Rectangle) *image.RGBA {
		draw.Draw(img, place, photo(5), image.Pt(100, 100), draw.Src)
		return img
	}
	for name, pair := range map[string][2]*image.RGBA{
		"inset in a frame": {specimen.Framed(photo(1)), inset(specimen.Framed(photo(1)), image.Rect(160, 120, 280, 210))},
		"inset on white":   {thing(), inset(thing(), image.Rect(20, 90, 130, 160))},
		"stripe on white":  {thing(), specimen.Box(thing(), image.Rect(0, 110, 360, 130), color.RGBA{120, 0, 0, 160})},
	} {
		if v := judge(t, specimen.JPEG(pair[0], 85), specimen.JPEG(pair[1], 85)); v.Relation != Edited || v.Better != A {
			t.Errorf("%s: %+v", name, v)
		}
	}
}
