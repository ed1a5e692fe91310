// Package picture turns image files into small upright RGB pictures.
package picture

import (
	"image"
	"sync"
)

// Picture is an upright, opaque sRGB picture in three planes of Width×Height
// bytes, row by row. Methods share it and never write to it.
type Picture struct {
	Width, Height int
	R, G, B       []uint8

	greyOnce sync.Once
	grey     []uint8
}

// FromImage flattens img onto its backdrop and scales it, up or down, until its longer
// side is side.
func FromImage(img image.Image, side int) *Picture {
	size := img.Bounds().Size()
	return rasterOf(img, img.Bounds(), &jfif).picture(image.Rectangle{Max: size}, fit(size, side))
}

// fit scales size until its longer side is side.
func fit(size image.Point, side int) image.Point {
	longer := max(size.X, size.Y)
	return image.Pt(max(1, (size.X*side+longer/2)/longer), max(1, (size.Y*side+longer/2)/longer))
}

func newPicture(size image.Point) *Picture {
	n := size.X * size.Y
	pix := make([]uint8, 3*n)
	return &Picture{Width: size.X, Height: size.Y, R: pix[:n:n], G: pix[n : 2*n : 2*n], B: pix[2*n:]}
}

// Grey returns the picture's BT.601 luma plane, computed once. It is safe for
// concurrent use.
func (p *Picture) Grey() []uint8 {
	p.greyOnce.Do(func() {
		grey := make([]uint8, len(p.R))
		g, b := p.G[:len(grey)], p.B[:len(grey)]
		for i, r := range p.R {
			grey[i] = uint8((77*uint32(r) + 150*uint32(g[i]) + 29*uint32(b[i]) + 128) >> 8)
		}
		p.grey = grey
	})
	return p.grey
}

// Image returns a copy that the standard encoders accept.
func (p *Picture) Image() *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, p.Width, p.Height))
	for i, r := range p.R {
		*(*[4]uint8)(img.Pix[4*i:]) = [4]uint8{r, p.G[i], p.B[i], 255}
	}
	return img
}
