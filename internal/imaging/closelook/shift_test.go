package closelook

import (
	"image"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/specimen"
)

func saturated(img image.Image, factor float64) *image.RGBA {
	return specimen.Recoloured(img, func(r, g, b float64) (float64, float64, float64) {
		grey := 0.299*r + 0.587*g + 0.114*b
		return grey + factor*(r-grey), grey + factor*(g-grey), grey + factor*(b-grey)
	})
}

func TestATenthMoreOrLessSaturationIsAnEdit(t *testing.T) {
	for seed := range 2 {
		muted := saturated(photo(seed), 0.25)
		for factor, want := range map[float64]Relation{0.9: Edited, 1: Copy, 1.1: Edited} {
			if v := judge(t, specimen.PNG(muted), specimen.JPEG(saturated(muted, factor), 80)); v.Relation != want || v.has(Saturation) != (want == Edited) {
				t.Errorf("picture %d, times %v: %+v", seed, factor, v)
			}
		}
	}
}
