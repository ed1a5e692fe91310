package specimen

import (
	"image"
	"image/color"
	"sync"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// Plain returns a picture of one colour.
func Plain(width, height int, c color.Color) *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, width, height))
	return Box(img, img.Rect, c)
}

// Clone copies a picture, so that the copy can be drawn on.
func Clone(img image.Image) *image.RGBA { return Over(img, color.Transparent) }

// Over lays a picture on a ground of one colour.
func Over(img image.Image, ground color.Color) *image.RGBA {
	out := Plain(img.Bounds().Dx(), img.Bounds().Dy(), ground)
	draw.Draw(out, out.Rect, img, img.Bounds().Min, draw.Over)
	return out
}

// Scaled resizes a picture by a factor.
func Scaled(img image.Image, factor float64) *image.RGBA {
	size := img.Bounds().Size()
	out := image.NewRGBA(image.Rect(0, 0, int(float64(size.X)*factor+0.5), int(float64(size.Y)*factor+0.5)))
	draw.CatmullRom.Scale(out, out.Rect, img, img.Bounds(), draw.Src, nil)
	return out
}

// Recoloured returns a picture with each pixel's colour changed. Values run from 0 to 255.
func Recoloured(img image.Image, change func(r, g, b float64) (float64, float64, float64)) *image.RGBA {
	out := Clone(img)
	for i := 0; i < len(out.Pix); i += 4 {
		r, g, b := change(float64(out.Pix[i]), float64(out.Pix[i+1]), float64(out.Pix[i+2]))
		for channel, value := range [...]float64{r, g, b} {
			out.Pix[i+channel] = uint8(min(max(value, 0), 255))
		}
	}
	return out
}

// Box paints a rectangle on img, and returns it.
func Box(img *image.RGBA, r image.Rectangle, c color.Color) *image.RGBA {
	draw.Draw(img, r, image.NewUniform(c), image.Point{}, draw.Over)
	return img
}

var typeface = sync.OnceValue(func() *opentype.Font {
	parsed, err := opentype.Parse(goregular.TTF)
	must(err)
	return parsed
})

// Text writes on img from the left end of a baseline, in letters of some pixels, and returns it.
func Text(img *image.RGBA, x, y int, size float64, c color.Color, text string) *image.RGBA {
	face, err := opentype.NewFace(typeface(), &opentype.FaceOptions{Size: size, DPI: 72})
	must(err)
	(&font.Drawer{Dst: img, Src: image.NewUniform(c), Face: face, Dot: fixed.P(x, y)}).DrawString(text)
	return img
}
