package picture

import (
	"encoding/binary"
	"image"
)

// A raster is a decoded, opaque image: one layer of grey or of interleaved RGB, or
// three of colour.
type raster struct {
	layers []layer
	origin image.Point // of the layers, in the stored image
	matrix *matrix     // nil unless they are Y, Cb and Cr
	// layered makes the one layer again on a backdrop. It is nil if the image has no alpha.
	layered func(backdrop) layer
}

func (r raster) picture(part image.Rectangle, size image.Point) *Picture {
	p, part := newPicture(size), part.Sub(r.origin)
	planes := [][]uint8{p.R, p.G, p.B}
	switch first := r.layers[0]; {
	case first.step > 1:
		first.resample(part, size, planes...)
	case len(r.layers) == 1:
		first.resample(part, size, p.R)
		copy(p.G, p.R)
		copy(p.B, p.R)
	default:
		for i, plane := range planes {
			r.layers[i].resample(part, size, plane)
		}
	}
	if r.matrix != nil {
		r.matrix.toRGB(p.R, p.G, p.B)
	}
	return p
}

var everyPixel = pitch{1, 1}

func planeLayer(pix []uint8, stride int, size image.Point) layer {
	return layer{size: size, across: everyPixel, down: everyPixel, step: 1, row: func(y int) []uint8 { return pix[y*stride:] }}
}

var chromaPitches = map[image.YCbCrSubsampleRatio]image.Point{
	image.YCbCrSubsampleRatio444: {1, 1},
	image.YCbCrSubsampleRatio422: {2, 1},
	image.YCbCrSubsampleRatio420: {2, 2},
	image.YCbCrSubsampleRatio440: {1, 2},
	image.YCbCrSubsampleRatio411: {4, 1},
	image.YCbCrSubsampleRatio410: {4, 2},
}

// rasterOf is what shows in canvas when img lies on its backdrop. If img is YCbCr, m
// converts it.
func rasterOf(img image.Image, canvas image.Rectangle, m *matrix) raster {
	size := canvas.Size()
	if img.Bounds() == canvas {
		switch img := img.(type) {
		case *image.Gray:
			return raster{layers: []layer{planeLayer(img.Pix, img.Stride, size)}}
		case *rgbImage:
			return raster{layers: []layer{{size: size, across: everyPixel, down: everyPixel, step: 3, row: img.row}}}
		case *image.NRGBA:
			if isOpaque(img) {
				l := planeLayer(img.Pix, img.Stride, size)
				l.step = 4
				return raster{layers: []layer{l}}
			}
		case *image.YCbCr:
			if cell, ok := chromaPitches[img.SubsampleRatio]; ok && canvas.Min == (image.Point{}) {
				r := raster{layers: []layer{planeLayer(img.Y, img.YStride, size)}, matrix: m}
				for _, pix := range [][]uint8{img.Cb, img.Cr} {
					l := planeLayer(pix, img.CStride, samplesOver(size, cell))
					l.across, l.down = pitch{cell.X, 1}, pitch{cell.Y, 1}
					r.layers = append(r.layers, l)
				}
				return r
			}
		}
	}
	layered := func(b backdrop) layer { return flatLayer(img, canvas, m, b) }
	return raster{layers: []layer{layered(chooseBackdrop(layered(white)))}, layered: layered}
}

// isOpaque is img.Opaque, two pixels at a time.
func isOpaque(img *image.NRGBA) bool {
	const alphas = 0xff000000_ff000000
	for y := range img.Rect.Dy() {
		row := img.Pix[y*img.Stride:][:4*img.Rect.Dx()]
		all := uint64(alphas)
		for ; len(row) >= 8; row = row[8:] {
			all &= binary.LittleEndian.Uint64(row)
		}
		if all != alphas || len(row) > 0 && row[3] != 255 {
			return false
		}
	}
	return true
}
