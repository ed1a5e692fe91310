package picture

import (
	"image"

	"github.com/nearset-search/nearset/internal/imaging/jpegscale"
)

// inkDetail is how many times finer a four-colour JPEG is decoded than others.
// Inks multiply, so a mean taken before they are combined darkens every edge.
const inkDetail = 4

// inkLayer combines the planes of a CMYK or YCCK file into RGB, at the finest
// pitch among them. The inks are taken as ideal: R = (1−C)(1−K).
func inkLayer(planes []jpegscale.Plane, model jpegscale.Model) layer {
	var size, samples image.Point
	for _, p := range planes {
		size = image.Pt(max(size.X, p.Size.X), max(size.Y, p.Size.Y))
		samples = image.Pt(max(samples.X, p.Samples.X), max(samples.Y, p.Samples.Y))
	}
	var inks [4][]uint8
	for i := range inks {
		inks[i] = make([]uint8, size.X)
	}
	line := make([]uint8, 3*size.X)
	pixels := planes[0].Pixels
	return layer{size: size, across: pitch{pixels.X, samples.X}, down: pitch{pixels.Y, samples.Y}, step: 3, row: func(y int) []uint8 {
		for i, p := range planes {
			row := p.Pix[y*p.Samples.Y/samples.Y*p.Stride:]
			if p.Samples.X == samples.X {
				copy(inks[i], row)
				continue
			}
			for x := range inks[i] {
				inks[i][x] = row[x*p.Samples.X/samples.X]
			}
		}
		var invert uint8
		if model == jpegscale.YCCK {
			jfif.toRGB(inks[0], inks[1], inks[2])
			invert = 255
		}
		for x, black := range inks[3] {
			for c, ink := range inks[:3] {
				line[3*x+c] = times(ink[x]^invert, black)
			}
		}
		return line
	}}
}
