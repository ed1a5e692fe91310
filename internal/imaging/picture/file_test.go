package picture

import (
	"bytes"
	"image"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/imaging/scene"
)

func withEXIF(file, exif []byte) []byte {
	n := len(exif) + 8
	return slices.Concat(file[:2], []byte{0xff, 0xe1, byte(n >> 8), byte(n)}, []byte("Exif\x00\x00"), exif, file[2:])
}

// storedAs lays upright out as a camera would that then writes the EXIF code, which
// says where the stored first row and first column belong.
func storedAs(upright *image.RGBA, code int) *image.RGBA {
	w, h := upright.Rect.Dx(), upright.Rect.Dy()
	stored := image.NewRGBA(upright.Rect)
	if code >= 5 {
		stored = image.NewRGBA(image.Rect(0, 0, h, w))
	}
	for y := range stored.Rect.Dy() {
		for x := range stored.Rect.Dx() {
			at := [...]image.Point{
				1: {x, y}, 2: {w - 1 - x, y}, 3: {w - 1 - x, h - 1 - y}, 4: {x, h - 1 - y},
				5: {y, x}, 6: {w - 1 - y, x}, 7: {w - 1 - y, h - 1 - x}, 8: {y, h - 1 - x},
			}[code]
			stored.SetRGBA(x, y, upright.RGBAAt(at.X, at.Y))
		}
	}
	return stored
}

func TestCropsAreUprightInEveryOrientation(t *testing.T) {
	upright := scene.Draw(5, 600, 400)
	for code := 1; code <= 8; code++ {
		f, err := Open(withEXIF(encode(t, "jpeg", storedAs(upright, code)), directory(274, uint16(code))))
		if err != nil || f.Width != 600 || f.Height != 400 {
			t.Fatalf("orientation %d: %+v, %v", code, f, err)
		}
		for region, part := range map[Region]image.Rectangle{
			everything:            upright.Rect,
			{0.1, 0.25, 0.5, 0.5}: image.Rect(60, 100, 360, 300),
			{0.7, 0.6, 0.1, 0.3}:  image.Rect(420, 240, 480, 360),
			{0.9, 0.9, 0.1, 0.1}:  image.Rect(540, 360, 600, 400),
		} {
			p, err := f.Crop(region, 50)
			if err != nil {
				t.Fatal(err)
			}
			if d := distance(p, FromImage(upright.SubImage(part), 50)); d > 2.5 {
				t.Errorf("orientation %d, %v: off by %.2f levels", code, region, d)
			}
		}
	}
}

func TestBrokenEXIFDoesNotCostTheImage(t *testing.T) {
	plain := scene.JPEG(1, 60, 40)
	want := mustLoad(t, plain, 30)
	for _, exif := range [][]byte{nil, []byte("II*\x00\xff\xff\xff\x7f"), directory(274, 9), directory(274, 6)[:15], directory(34665, 8)} {
		if got := mustLoad(t, withEXIF(plain, exif), 30); distance(got, want) != 0 {
			t.Errorf("%q changed the picture", exif)
		}
	}
	if p := mustLoad(t, withEXIF(plain, directory(274, 6, 34665, 60000)), 30); p.Height != 30 {
		t.Error("a bad pointer after the orientation lost it")
	}
}

func TestBadRequestsAreRefused(t *testing.T) {
	f, _ := Open(scene.JPEG(1, 60, 40))
	for _, r := range []Region{{}, {-0.1, 0, 0.5, 0.5}, {0.6, 0, 0.5, 0.5}, {0, 0, 1, -1}, {math.NaN(), 0, 1, 1}, {0, 0, 1, math.Inf(1)}} {
		if _, err := f.Crop(r, 10); err == nil {
			t.Errorf("%v was accepted", r)
		}
	}
	for _, side := range []int{0, maxSide + 1} {
		if _, err := f.Picture(side); err == nil {
			t.Errorf("side %d was accepted", side)
		}
	}
	if p, err := f.Crop(Region{1, 1, 1e-9, 1e-9}, 10); err != nil || p.Width != 10 {
		t.Errorf("a speck in the corner: %v", err)
	}
}

func TestPictureDependsOnlyOnFileAndSide(t *testing.T) {
	for _, format := range []string{"jpeg", "png"} {
		data := encode(t, format, scene.Draw(2, 500, 333))
		f, _ := Open(data)
		var pictures []*Picture
		sides := []int{384, 20, 192, 256, 192, 700, 20}
		for i, side := range sides {
			p, err := f.Picture(side)
			if err != nil {
				t.Fatal(err)
			}
			pictures = append(pictures, p)
			if i == 3 {
				_, _ = f.Crop(Region{0.5, 0.5, 0.2, 0.2}, 64)
			}
		}
		f.Close()
		mustLoad(t, scene.JPEG(7, 500, 333), 384)
		for i, side := range sides {
			if distance(pictures[i], mustLoad(t, data, side)) != 0 {
				t.Errorf("%s: request %d differs from the same request alone", format, i)
			}
		}
	}
}

func TestSidesOfOneScaleShareADecoding(t *testing.T) {
	f, _ := Open(scene.JPEG(1, 384, 256))
	for _, side := range []int{256, 192, 384} {
		if _, err := f.Picture(side); err != nil {
			t.Fatal(err)
		}
	}
	if n := len(f.source.(*reduced).decoded); n != 2 {
		t.Errorf("%d decodings, want one at 1/2 and one at full size", n)
	}
}

func TestGreyIsSharedSafely(t *testing.T) {
	p := &Picture{Width: 4, Height: 1, R: []uint8{255, 0, 0, 255}, G: []uint8{0, 255, 0, 255}, B: []uint8{0, 0, 255, 255}}
	var readers sync.WaitGroup
	for range 8 {
		readers.Go(func() {
			if got := p.Grey(); !bytes.Equal(got, []uint8{77, 149, 29, 255}) {
				t.Errorf("got %v", got)
			}
		})
	}
	readers.Wait()
}

func BenchmarkPicture(b *testing.B) {
	run := func(name string, side int, files ...[]byte) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				mustLoad(b, files[i%len(files)], side)
			}
		})
	}
	list := func(set, pattern string) (files [][]byte) {
		for _, data := range readAll(b, testenv.Data(b, set), pattern) {
			files = append(files, data)
		}
		return files
	}
	wang := list("wang", "*/*0.jpg")
	run("wang/192", 192, wang...)
	run("wang/256", 256, wang...)
	run("wang/384", 384, wang...)
	run("imagenette", 192, list("imagenette", "*/*0.JPEG")...)
	run("large", 192, list("large", "*")...)
	run("png", 192, encode(b, "png", mustLoad(b, list("large", "jolla.jpg")[0], 1200).Image()))
	run("webp/lossy", 192, list("formats", "webp/denali.webp")...)
	run("webp/lossless", 192, list("formats", "webp/lossless_simple.webp")...)
	run("avif", 192, list("formats", "avif/8bit-sRGB.avif")...)
	run("heic", 192, list("formats", "heic/IMG_2682.heic")...)
}
