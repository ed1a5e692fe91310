package fusion

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"math/rand/v2"

	"github.com/nearset-search/nearset/internal/imaging/picture"
)

// paper is a white sheet that a graphic is drawn on, within margins.
type paper struct {
	*image.RGBA
	area   image.Rectangle
	random *rand.Rand
}

// graphic draws a page or a diagram of nothing. Those of different seeds share little but their white.
func graphic(seed int) *picture.Picture {
	random := rand.New(rand.NewPCG(uint64(seed), 4))
	sheet := image.Rect(0, 0, 280+random.IntN(120), 280+random.IntN(120))
	p := paper{RGBA: image.NewRGBA(sheet), area: sheet.Inset(20 + random.IntN(40)), random: random}
	draw.Draw(p, sheet, image.White, image.Point{}, draw.Src)
	styles := []func(){p.print, p.bars, p.discs, p.curves}
	styles[seed%len(styles)]()
	return picture.FromImage(p.RGBA, side)
}

// print sets lines of strokes, which look like text from afar.
func (p paper) print() {
	size := 4 + p.random.IntN(6)
	for y := p.area.Min.Y; y < p.area.Max.Y; y += 2 * size {
		end := p.area.Max.X - p.random.IntN(p.area.Dx()/2)
		for x := p.area.Min.X; x < end; x += 1 + p.random.IntN(size) {
			top := y + p.random.IntN(size/2)
			p.fill(image.Rect(x, top, x+1, y+size), image.Black)
		}
	}
}

func (p paper) bars() {
	ink, width := p.ink(), 6+p.random.IntN(40)
	for x := p.area.Min.X; x+width < p.area.Max.X; x += width + width/4 {
		p.fill(image.Rect(x, p.point().Y, x+width, p.area.Max.Y), ink)
	}
	p.frame()
}

func (p paper) discs() {
	count := 1 << p.random.IntN(8)
	for range count {
		p.disc(p.point(), 2+80/count, p.ink())
	}
}

func (p paper) curves() {
	for range 1 + p.random.IntN(4) {
		ink := p.ink()
		y := float64(p.point().Y)
		slope := 0.0
		for x := p.area.Min.X; x < p.area.Max.X; x++ {
			slope = 0.9*slope + 0.6*p.random.NormFloat64()
			p.fill(image.Rect(x, int(y), x+2, int(y+slope)).Inset(-1), ink)
			y += slope
		}
	}
	p.frame()
}

func (p paper) frame() {
	a := p.area
	p.fill(image.Rect(a.Min.X, a.Min.Y, a.Min.X+1, a.Max.Y), image.Black)
	p.fill(image.Rect(a.Min.X, a.Max.Y, a.Max.X, a.Max.Y+1), image.Black)
}

func (p paper) disc(centre image.Point, radius int, ink image.Image) {
	for y := -radius; y < radius; y++ {
		half := int(math.Sqrt(float64(radius*radius - y*y)))
		p.fill(image.Rect(-half, y, half, y+1).Add(centre), ink)
	}
}

func (p paper) fill(box image.Rectangle, ink image.Image) {
	draw.Draw(p.RGBA, box, ink, image.Point{}, draw.Src)
}

func (p paper) ink() image.Image {
	level := func() uint8 { return uint8(p.random.IntN(230)) }
	return image.NewUniform(color.RGBA{R: level(), G: level(), B: level(), A: 255})
}

func (p paper) point() image.Point {
	return p.area.Min.Add(image.Pt(p.random.IntN(p.area.Dx()), p.random.IntN(p.area.Dy())))
}
