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
	muted := saturated(photo(1), 0.25)
	for factor, want := range map[float64]Relation{0.9: Edited, 1: Copy, 1.1: Edited} {
		if v := judge(t, specimen.PNG(muted), specimen.JPEG(saturated(muted, factor), 80)); v.Relation != want || v.has(Saturation) != (want == Edited) {
			t.Errorf("times %v: %+v", factor, v)
		}
	}
}

func TestTheRoundingOfTintedPaperIsNoEdit(t *testing.T) {
	for tint := range 6 {
		page := specimen.Recoloured(bill("138.50"), func(r, g, b float64) (float64, float64, float64) { return r - 4, g - 6, b - 10 - float64(tint) })
		if v := judge(t, specimen.PNG(page), specimen.JPEG(page, 75)); v.Relation != Copy {
			t.Errorf("tint %d: %+v", tint, v)
		}
	}
}
