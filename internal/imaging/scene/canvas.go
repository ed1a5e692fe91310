package scene

import (
	"image"
	"image/draw"
	"math"
	"math/rand/v2"

	"golang.org/x/image/vector"
)

// Themes draw on a page of width × 1, with y downwards, and never see pixels.
const width = 1.5

type point struct{ x, y float64 }

type canvas struct {
	img            *image.RGBA
	scaleX, scaleY float64 // pixels per page unit
	rng            *rand.Rand
	lattice        lattice
	raster         vector.Rasterizer
	coverage       []uint8
}

func newCanvas(seed uint64, w, h int) *canvas {
	c := &canvas{
		img:      image.NewRGBA(image.Rect(0, 0, w, h)),
		scaleX:   float64(w) / width,
		scaleY:   float64(h),
		rng:      rand.New(rand.NewPCG(seed, 0x5ce7e)),
		coverage: make([]uint8, w*h),
	}
	c.lattice.shuffle(c.rng)
	return c
}

func (c *canvas) between(low, high float64) float64 { return low + (high-low)*c.rng.Float64() }

// count returns a number from low to high, both included.
func (c *canvas) count(low, high int) int { return low + c.rng.IntN(high-low+1) }

// side returns −1 or 1.
func (c *canvas) side() float64 { return float64(2*c.rng.IntN(2) - 1) }

// blendOf returns a colour somewhere between two others.
func (c *canvas) blendOf(a, b uint32) colour { return rgb(a).mix(rgb(b), c.rng.Float64()) }

func (c *canvas) oneOf(palette ...uint32) colour { return rgb(palette[c.rng.IntN(len(palette))]) }

// scatter returns n points in the page's rows from top to bottom, each the
// loneliest of a few tries, so that they seldom crowd.
func (c *canvas) scatter(n int, top, bottom float64) []point {
	points := make([]point, 0, n)
	for range n {
		best, widest := point{}, -1.0
		for range 4 {
			p := point{c.between(.1, width-.1), c.between(top, bottom)}
			gap := math.Inf(1)
			for _, q := range points {
				gap = min(gap, math.Hypot(p.x-q.x, p.y-q.y))
			}
			if gap > widest {
				best, widest = p, gap
			}
		}
		points = append(points, best)
	}
	return points
}

// background covers the page.
func (c *canvas) background(p paint) { c.fill(rectangle(-1, -1, width+2, 3), p) }

// fill paints a polygon with anti-aliased edges.
func (c *canvas) fill(outline shape, p paint) {
	box := c.pixelsUnder(outline)
	if box.Empty() {
		return
	}
	mask := c.rasterize(outline, box)
	for y := range box.Dy() {
		row := c.img.Pix[c.img.PixOffset(box.Min.X, box.Min.Y+y):]
		pageY := (float64(box.Min.Y+y) + .5) / c.scaleY
		for x, covered := range mask.Pix[y*mask.Stride:][:box.Dx()] {
			if covered != 0 {
				p((float64(box.Min.X+x)+.5)/c.scaleX, pageY).over((*[4]uint8)(row[4*x:]), covered)
			}
		}
	}
}

func (c *canvas) pixelsUnder(outline shape) image.Rectangle {
	low, high := outline[0], outline[0]
	for _, p := range outline {
		low, high = point{min(low.x, p.x), min(low.y, p.y)}, point{max(high.x, p.x), max(high.y, p.y)}
	}
	return image.Rect(int(low.x*c.scaleX), int(low.y*c.scaleY), int(high.x*c.scaleX)+1, int(high.y*c.scaleY)+1).
		Intersect(c.img.Rect)
}

func (c *canvas) rasterize(outline shape, box image.Rectangle) *image.Alpha {
	pixel := func(p point) (x, y float32) {
		return float32(p.x*c.scaleX) - float32(box.Min.X), float32(p.y*c.scaleY) - float32(box.Min.Y)
	}
	c.raster.Reset(box.Dx(), box.Dy())
	c.raster.DrawOp = draw.Src
	c.raster.MoveTo(pixel(outline[0]))
	for _, p := range outline[1:] {
		c.raster.LineTo(pixel(p))
	}
	c.raster.ClosePath()
	mask := &image.Alpha{Pix: c.coverage[:box.Dx()*box.Dy()], Stride: box.Dx(), Rect: c.raster.Bounds()}
	c.raster.Draw(mask, mask.Rect, image.Opaque, image.Point{})
	return mask
}

// mottle gives the finished picture the grain of paper.
func (c *canvas) mottle() {
	for y := range c.img.Rect.Dy() {
		row := c.img.Pix[y*c.img.Stride:][:c.img.Stride]
		pageY := (float64(y) + .5) / c.scaleY
		for x := range len(row) / 4 {
			shift := int(4 * c.lattice.noise(75*(float64(x)+.5)/c.scaleX+.3*75*pageY, 75*pageY))
			for i := 4 * x; i < 4*x+3; i++ {
				row[i] = uint8(min(max(int(row[i])+shift, 0), 255))
			}
		}
	}
}
