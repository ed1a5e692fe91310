package edit

import (
	"bytes"
	"image"
	"image/color"
	"testing"

	"github.com/nearset-search/nearset/internal/imaging/scene"
)

func TestEditsAreSeededAndLeaveTheirInputAlone(t *testing.T) {
	img := scene.Draw(1, 150, 100)
	before := bytes.Clone(img.Pix)
	for _, kind := range Kinds {
		for seed := range uint64(12) {
			got := Apply(img, kind, seed)
			switch {
			case !bytes.Equal(img.Pix, before):
				t.Fatalf("%s changed its input", kind)
			case bytes.Equal(got.Pix, before):
				t.Errorf("%s, seed %d, changed nothing", kind, seed)
			case !bytes.Equal(got.Pix, Apply(img, kind, seed).Pix):
				t.Errorf("%s, seed %d, is not repeatable", kind, seed)
			case !got.Opaque():
				t.Errorf("%s, seed %d, left pixels unpainted", kind, seed)
			}
		}
	}
}

func TestTinyImagesCanBeEdited(t *testing.T) {
	for _, size := range []image.Point{{1, 1}, {1, 40}, {40, 1}} {
		for _, kind := range Kinds {
			for seed := range uint64(6) {
				if Apply(canvas(size, color.White), kind, seed).Rect.Empty() {
					t.Errorf("%s of %v is empty", kind, size)
				}
			}
		}
	}
}

func TestCropsKeepThreeQuarters(t *testing.T) {
	img := canvas(image.Pt(200, 100), color.White)
	for seed := range uint64(20) {
		if size := Apply(img, Cropped, seed).Rect.Size(); size != image.Pt(150, 75) {
			t.Errorf("cropped to %v", size)
		}
		if size := Apply(img, Trimmed, seed).Rect.Size(); size.X < 150 || size.Y < 75 {
			t.Errorf("trimmed to %v", size)
		}
	}
}

func TestMirrorsAndTurnsOnlyMovePixels(t *testing.T) {
	img := scene.Draw(1, 31, 20)
	for _, kind := range []Kind{Mirrored, Rotated} {
		for seed := range uint64(12) {
			got := img
			for range 4 {
				got = Apply(got, kind, seed)
			}
			if !bytes.Equal(got.Pix, img.Pix) {
				t.Errorf("%s four times, seed %d, is not the original", kind, seed)
			}
		}
	}
}
