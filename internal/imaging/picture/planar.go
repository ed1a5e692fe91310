package picture

import (
	"bytes"
	"image"
)

// A planar is a decoded HEIF image: one plane of grey or three of colour, and perhaps alpha.
type planar struct {
	size        image.Point
	planes      [][]uint8   // row by row, without gaps
	alpha       []uint8     // nil if it is opaque
	subsampling image.Point // pixels to a sample of the second and third planes
	colours     colourCoding
}

// A colourCoding names what the planes hold.
type colourCoding struct {
	matrix    int // its number in ITU-T H.273
	fullRange bool
}

// greenBlueRed is the matrix of planes that are not Y, Cb and Cr.
const greenBlueRed = 0

// cell is the pixels to a sample of plane c.
func (p *planar) cell(c int) image.Point {
	if c == 0 {
		return image.Pt(1, 1)
	}
	return p.subsampling
}

// samplesOver is the number of samples that cover a size.
func samplesOver(size, cell image.Point) image.Point {
	return image.Pt((size.X+cell.X-1)/cell.X, (size.Y+cell.Y-1)/cell.Y)
}

// layer is plane c, spread over an image of the given size.
func (p *planar) layer(c int, over image.Point) layer {
	cell := p.cell(c)
	samples := samplesOver(p.size, cell)
	l := planeLayer(p.planes[c], samples.X, samples)
	l.across, l.down = pitch{cell.X * over.X, p.size.X}, pitch{cell.Y * over.Y, p.size.Y}
	return l
}

// opaque is the colour planes, spread over an image of the given size of which crop is shown.
func (p *planar) opaque(over image.Point, crop image.Rectangle) raster {
	r := raster{origin: crop.Min.Mul(-1), matrix: new(codedMatrix(p.colours.matrix, p.colours.fullRange))}
	for c := range p.planes {
		r.layers = append(r.layers, p.layer(c, over))
	}
	switch {
	case len(p.planes) == 1:
		neutral := planeLayer([]uint8{128}, 0, image.Pt(1, 1))
		neutral.across, neutral.down = pitch{over.X, 1}, pitch{over.Y, 1}
		r.layers = append(r.layers, neutral, neutral)
	case p.colours.matrix == greenBlueRed:
		r.layers = []layer{r.layers[2], r.layers[0], r.layers[1]}
		r.matrix = nil
	}
	return r
}

// raster is the part of the image in crop.
func (p *planar) raster(crop image.Rectangle) raster {
	if p.alpha == nil {
		return p.opaque(p.size, crop)
	}
	bounds := image.Rectangle{Max: p.size}
	if len(p.planes) == 3 && p.colours.matrix == greenBlueRed && p.subsampling == image.Pt(1, 1) {
		img := image.NewNRGBA(bounds)
		for i, alpha := range p.alpha {
			*(*[4]uint8)(img.Pix[4*i:]) = [4]uint8{p.planes[2][i], p.planes[0][i], p.planes[1][i], alpha}
		}
		return rasterOf(img, crop, nil)
	}
	neutral := bytes.Repeat([]byte{128}, p.size.X) // one row serves for all
	img := &image.NYCbCrA{YCbCr: image.YCbCr{Y: p.planes[0], YStride: p.size.X, Cb: neutral, Cr: neutral, Rect: bounds}, A: p.alpha, AStride: p.size.X}
	if len(p.planes) == 3 {
		img.Cb, img.Cr, img.CStride = p.planes[1], p.planes[2], samplesOver(p.size, p.subsampling).X
		for ratio, cell := range chromaPitches {
			if cell == p.subsampling {
				img.SubsampleRatio = ratio
			}
		}
	}
	return rasterOf(img, crop, new(codedMatrix(p.colours.matrix, p.colours.fullRange)))
}
