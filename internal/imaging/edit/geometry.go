package edit

import (
	"image"
	"image/color"
	"math"

	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"
)

func resize(img *image.RGBA, d dice) *image.RGBA {
	x := d.between(0.25, 0.9)
	y := x
	if d.oneIn(3) {
		y = d.between(0.25, 0.9)
	}
	dst := image.NewRGBA(image.Rect(0, 0, share(img.Rect.Dx(), x), share(img.Rect.Dy(), y)))
	draw.BiLinear.Scale(dst, dst.Rect, img, img.Rect, draw.Src, nil)
	return dst
}

func mirror(img *image.RGBA, d dice) *image.RGBA {
	dst := image.NewRGBA(img.Rect)
	if d.oneIn(4) {
		return transform(dst, img, 1, 0, 0, -1)
	}
	return transform(dst, img, -1, 0, 0, 1)
}

func rotate(img *image.RGBA, d dice) *image.RGBA {
	if d.oneIn(3) {
		return transform(image.NewRGBA(img.Rect), img, -1, 0, 0, -1)
	}
	sin := d.sign()
	return transform(image.NewRGBA(image.Rect(0, 0, img.Rect.Dy(), img.Rect.Dx())), img, 0, -sin, sin, 0)
}

func tilt(img *image.RGBA, d dice) *image.RGBA {
	sin, cos := math.Sincos(d.between(1, 6) * math.Pi / 180)
	size := img.Rect.Size()
	w, h := float64(size.X), float64(size.Y)
	growX, growY := cos+sin*h/w, cos+sin*w/h
	switch d.IntN(3) {
	case 0:
		size = image.Pt(share(size.X, growX), share(size.Y, growY))
	case 1:
		fit := 1 / max(growX, growY)
		size = image.Pt(share(size.X, fit), share(size.Y, fit))
	}
	sin *= d.sign()
	return transform(canvas(size, d.blackOrWhite()), img, cos, -sin, sin, cos)
}

// transform draws src on dst, centre on centre, through the matrix [a b; c d].
func transform(dst, src *image.RGBA, a, b, c, d float64) *image.RGBA {
	x, y := float64(src.Rect.Dx())/2, float64(src.Rect.Dy())/2
	m := f64.Aff3{a, b, float64(dst.Rect.Dx())/2 - a*x - b*y, c, d, float64(dst.Rect.Dy())/2 - c*x - d*y}
	draw.ApproxBiLinear.Transform(dst, m, src, src.Rect, draw.Src, nil)
	return dst
}

func trim(img *image.RGBA, d dice) *image.RGBA {
	return crop(img, d.between(0.75, 0.98), d.between(0.75, 0.98), d)
}

func cropQuarter(img *image.RGBA, d dice) *image.RGBA { return crop(img, 0.75, 0.75, d) }

// crop keeps the given fractions: in the centre, in a corner or anywhere, equally often.
func crop(img *image.RGBA, width, height float64, d dice) *image.RGBA {
	size := image.Pt(share(img.Rect.Dx(), width), share(img.Rect.Dy(), height))
	slack := img.Rect.Size().Sub(size)
	at := [...]image.Point{
		slack.Div(2),
		{slack.X * d.IntN(2), slack.Y * d.IntN(2)},
		{d.IntN(slack.X + 1), d.IntN(slack.Y + 1)},
	}[d.IntN(3)]
	return cut(img, image.Rectangle{at, at.Add(size)})
}

func border(img *image.RGBA, d dice) *image.RGBA {
	width := share(min(img.Rect.Dx(), img.Rect.Dy()), d.between(0.02, 0.15))
	margin := image.Pt(width, width)
	if d.oneIn(4) {
		margin = [...]image.Point{{X: width}, {Y: width}}[d.IntN(2)]
	}
	var paint color.Color = d.blackOrWhite()
	if d.oneIn(3) {
		paint = color.RGBA{uint8(d.Uint32()), uint8(d.Uint32()), uint8(d.Uint32()), 255}
	}
	return pad(img, margin, margin, paint)
}

// pad adds margins at the top left and at the bottom right.
func pad(img *image.RGBA, before, after image.Point, paint color.Color) *image.RGBA {
	dst := canvas(img.Rect.Size().Add(before).Add(after), paint)
	draw.Draw(dst, img.Rect.Add(before), img, image.Point{}, draw.Src)
	return dst
}

func canvas(size image.Point, paint color.Color) *image.RGBA {
	return cut(image.NewUniform(paint), image.Rectangle{Max: size})
}

func (d dice) sign() float64 { return float64(2*d.IntN(2) - 1) }

func (d dice) blackOrWhite() color.Gray { return color.Gray{Y: uint8(255 * d.IntN(2))} }
