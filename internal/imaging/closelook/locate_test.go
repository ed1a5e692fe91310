package closelook

import (
	"image"
	"image/color"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/specimen"
	"github.com/nearset-search/nearset/internal/imaging/edit"
	"github.com/nearset-search/nearset/internal/imaging/plane"
)

func TestEachDifferenceGetsOneBox(t *testing.T) {
	sticker := specimen.Box(photo(3), image.Rect(200, 100, 230, 130), color.RGBA{255, 0, 255, 255})
	onSticker := []plane.Place{{X: 215.0 / 360, Y: 115.0 / 240}}
	for name, c := range map[string]struct {
		a, b image.Image
		want []plane.Place
	}{
		"copy":               {photo(3), specimen.Scaled(photo(3), 0.7), nil},
		"brightened":         {photo(3), edit.Apply(photo(3), edit.Brightened, 1), nil},
		"digit":              {bill("138.50"), bill("188.50"), []plane.Place{{X: 0.175, Y: 0.89}}},
		"sticker and mirror": {photo(3), edit.Apply(sticker, edit.Mirrored, 1), onSticker},
		"sticker and crop":   {photo(3), sticker.SubImage(image.Rect(70, 30, 350, 220)), onSticker},
	} {
		got, err := Locate(opened(t, specimen.JPEG(c.a, 92)), opened(t, specimen.JPEG(c.b, 85)))
		if err != nil || !got.Aligned || len(got.Regions) != len(c.want) {
			t.Errorf("%s: %+v, %v", name, got, err)
			continue
		}
		for i, r := range got.Regions {
			within := plane.Place{X: (c.want[i].X - r.X) / r.Width, Y: (c.want[i].Y - r.Y) / r.Height}
			if !within.Inside(0) || r.Width*r.Height > 0.04 || r.Validate() != nil {
				t.Errorf("%s: %+v is not a small box around %v", name, r, c.want[i])
			}
		}
	}
	if got, _ := Locate(opened(t, specimen.PNG(photo(1))), opened(t, specimen.PNG(bill("1")))); got.Aligned {
		t.Errorf("unrelated pictures: %+v", got)
	}
}
