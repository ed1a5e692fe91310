package edit

import (
	"image"
	"image/color"
	"strings"
	"sync"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

var (
	typeface = sync.OnceValue(func() *opentype.Font { return must(opentype.Parse(gobold.TTF)) })
	words    = strings.Fields("a day to remember when we finally saw the light SUMMER 2019 Greetings from home WOW not for sale by my old friend")
)

func caption(img *image.RGBA, d dice) *image.RGBA {
	height := share(img.Rect.Dy(), d.between(0.1, 0.2))
	paper := d.blackOrWhite()
	onTop := d.oneIn(3)
	variant := d.IntN(3)
	if variant == 0 {
		before := image.Point{}
		after := image.Pt(0, height)
		if onTop {
			before, after = after, before
		}
		img = pad(img, before, after, paper)
	}
	bar := image.Rect(0, 0, img.Rect.Dx(), height)
	if !onTop {
		bar = bar.Add(image.Pt(0, img.Rect.Dy()-height))
	}
	if variant == 1 {
		draw.Draw(img, bar, image.NewUniform(paper), image.Point{}, draw.Src)
	}
	Write(img, bar, color.Gray{Y: 255 - paper.Y}, d.Uint64())
	return img
}

// Write fills a line of img with words that the seed chooses.
func Write(img *image.RGBA, line image.Rectangle, ink color.Color, seed uint64) {
	d := newDice(seed)
	face := must(opentype.NewFace(typeface(), &opentype.FaceOptions{Size: 0.7 * float64(line.Dy()), DPI: 72}))
	pen := font.Drawer{Dst: img, Src: image.NewUniform(ink), Face: face, Dot: fixed.P(line.Min.X+line.Dy()/3, line.Max.Y-line.Dy()/4)}
	for {
		word := words[d.IntN(len(words))] + " "
		if pen.Dot.X+pen.MeasureString(word) > fixed.I(line.Max.X) {
			return
		}
		pen.DrawString(word)
	}
}
