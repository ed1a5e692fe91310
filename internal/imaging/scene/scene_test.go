package scene

import (
	"bytes"
	"image"
	"image/jpeg"
	"math"
	"testing"
)

// blocks averages each channel of a picture over a grid of 24×16 cells.
func blocks(img *image.RGBA) []float64 {
	side := img.Rect.Dx() / 24
	means := make([]float64, 24*16*4)
	for i, value := range img.Pix {
		x, y := i%img.Stride/4, i/img.Stride
		means[(y/side*24+x/side)*4+i%4] += float64(value) / float64(side*side)
	}
	return means
}

func distance(a, b []float64) float64 {
	sum := 0.0
	for i := range a {
		sum += (a[i] - b[i]) * (a[i] - b[i])
	}
	return math.Sqrt(sum / float64(len(a)))
}

func TestASeedGivesOnePictureAtAnySize(t *testing.T) {
	for seed := range uint64(len(themes)) {
		small := Draw(seed, 192, 128)
		if !bytes.Equal(small.Pix, Draw(seed, 192, 128).Pix) || !small.Opaque() || !Draw(seed, 1, 1).Opaque() {
			t.Errorf("%s is not repeatable and opaque", Theme(seed))
		}
		if d := distance(blocks(small), blocks(Draw(seed, 768, 512))); d > 2 {
			t.Errorf("%s differs between sizes by %.1f levels", Theme(seed), d)
		}
	}
}

func TestSeedsGiveDifferentPictures(t *testing.T) {
	var drawn [][]float64
	for seed := range uint64(200) {
		picture := blocks(Draw(seed, 96, 64))
		for earlier, other := range drawn {
			if d := distance(picture, other); d < 6 {
				t.Errorf("seeds %d and %d differ by only %.1f levels", earlier, seed, d)
			}
		}
		drawn = append(drawn, picture)
	}
}

func TestJPEGDecodes(t *testing.T) {
	img, err := jpeg.Decode(bytes.NewReader(JPEG(1, 30, 50)))
	if err != nil || img.Bounds() != image.Rect(0, 0, 30, 50) {
		t.Errorf("decoded %T, error %v", img, err)
	}
}

func BenchmarkDraw(b *testing.B) {
	for seed := uint64(0); b.Loop(); seed++ {
		Draw(seed, 384, 256)
	}
}
