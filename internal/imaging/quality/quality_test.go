package quality_test

import (
	"image"
	"image/color"
	"math/rand/v2"
	"testing"

	"golang.org/x/image/draw"

	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/imaging/quality"
	"github.com/nearset-search/nearset/internal/imaging/scene"
)

const width, height = 384, 256

func judge(t *testing.T, img image.Image) quality.Fault {
	t.Helper()
	measures, ok := quality.Read(quality.Make(picture.FromImage(img, quality.Side)))
	if !ok {
		t.Fatal("Read refuses what Make wrote")
	}
	fault, severity := measures.Judge(max(img.Bounds().Dx(), img.Bounds().Dy()))
	if fault != quality.None && (severity < 0.5 || severity > 1) {
		t.Errorf("%s has severity %g", fault, severity)
	}
	return fault
}

func resized(img image.Image, w, h int) *image.RGBA {
	out := image.NewRGBA(image.Rect(0, 0, w, h))
	draw.CatmullRom.Scale(out, out.Rect, img, img.Bounds(), draw.Src, nil)
	return out
}

func toned(img *image.RGBA, curve func(int) int) *image.RGBA {
	out := image.NewRGBA(img.Rect)
	for i, level := range img.Pix {
		out.Pix[i] = uint8(curve(int(level)))
		if i%4 == 3 {
			out.Pix[i] = 255
		}
	}
	return out
}

func withSubject(backdrop, subject *image.RGBA) *image.RGBA {
	middle := image.Rect(140, 90, 240, 170)
	draw.Draw(backdrop, middle, subject, image.Pt(0, height-middle.Dy()), draw.Src)
	return backdrop
}

func TestFaultsAreNamed(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for seed := range uint64(10) {
		photo := scene.Draw(seed, width, height)
		soft := func() *image.RGBA { return resized(resized(photo, width/16, height/16), width, height) }
		plain := func(level int) *image.RGBA { return toned(photo, func(int) int { return level }) }
		pale := toned(photo, func(v int) int { return 200 + v/5 })
		for name, c := range map[string]struct {
			img  image.Image
			want quality.Fault
		}{
			"as drawn":              {photo, quality.None},
			"small":                 {resized(photo, 48, 32), quality.None},
			"out of focus":          {soft(), quality.Blurry},
			"shaken sideways":       {resized(resized(photo, width/24, height), width, height), quality.Blurry},
			"on a soft backdrop":    {withSubject(soft(), photo), quality.None},
			"underexposed":          {toned(photo, func(v int) int { return v / 4 }), quality.Dark},
			"on black":              {withSubject(plain(0), pale), quality.None},
			"washed out":            {pale, quality.Bright},
			"on white":              {withSubject(plain(255), photo), quality.None},
			"pale subject on white": {withSubject(plain(255), pale), quality.None},
			"one colour":            {plain(int(seed) * 28), quality.Blank},
			"lens cap":              {toned(photo, func(int) int { return random.IntN(12) }), quality.Blank},
		} {
			if got := judge(t, c.img); got != c.want {
				t.Errorf("%s, %s: got %q, want %q", scene.Theme(seed), name, got, c.want)
			}
		}
	}
}

// printed draws lines of thin strokes on a page, whose right side is darker by shading levels.
func printed(paper, ink color.RGBA, shading int) *image.RGBA {
	random := rand.New(rand.NewPCG(3, 4))
	page := image.NewRGBA(image.Rect(0, 0, 620, 877))
	for x := range page.Rect.Dx() {
		shade := uint8(shading * x / page.Rect.Dx())
		shaded := color.RGBA{R: paper.R - shade, G: paper.G - shade, B: paper.B - shade, A: 255}
		draw.Draw(page, image.Rect(x, 0, x+1, page.Rect.Dy()), image.NewUniform(shaded), image.Point{}, draw.Src)
	}
	for y := 60; y < 800; y += 14 {
		for x := 50; x < 560; x += 3 + random.IntN(7) {
			draw.Draw(page, image.Rect(x, y, x+1, y+7), image.NewUniform(ink), image.Point{}, draw.Src)
		}
	}
	return page
}

func TestPrintIsNoFault(t *testing.T) {
	black := color.RGBA{A: 255}
	for name, page := range map[string]image.Image{
		"on cream paper": printed(color.RGBA{R: 245, G: 238, B: 220}, black, 10),
		"in a grey scan": printed(color.RGBA{R: 248, G: 248, B: 248}, color.RGBA{R: 40, G: 40, B: 40, A: 255}, 10),
		"in a terminal":  printed(black, color.RGBA{R: 200, G: 200, B: 200, A: 255}, 0),
	} {
		if got := judge(t, page); got != quality.None {
			t.Errorf("print %s is %s", name, got)
		}
	}
}

func TestColoursOfLowOrEqualLumaAreNotDarkOrBlank(t *testing.T) {
	for _, pair := range [][2]color.RGBA{{{B: 255, A: 255}, {A: 255}}, {{R: 255, A: 255}, {G: 131, A: 255}}} {
		flag := image.NewRGBA(image.Rect(0, 0, width, height))
		draw.Draw(flag, flag.Rect, image.NewUniform(pair[0]), image.Point{}, draw.Src)
		draw.Draw(flag, flag.Rect.Inset(60), image.NewUniform(pair[1]), image.Point{}, draw.Src)
		if got := judge(t, flag); got == quality.Dark || got == quality.Blank {
			t.Errorf("%v is %s", pair, got)
		}
	}
}

func TestThinPicturesAreNotBlurry(t *testing.T) {
	for _, size := range []image.Point{{1, 1}, {1, 900}, {900, 1}, {900, 30}, {33, 900}} {
		if got := judge(t, scene.Draw(7, size.X, size.Y)); got == quality.Blurry {
			t.Errorf("%v is %s", size, got)
		}
	}
}

func BenchmarkMake(b *testing.B) {
	pic := picture.FromImage(scene.Draw(1, width, height), quality.Side)
	for b.Loop() {
		quality.Make(pic)
	}
}
