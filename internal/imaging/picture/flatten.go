package picture

import (
	"image"
	"image/color"
	"image/draw"
)

// flattener returns a function that fills line, 4 bytes to a pixel, with the pixels
// of img from at rightwards, laid on white.
func flattener(img image.Image, m *matrix) func(line []uint8, at image.Point) {
	switch img := img.(type) {
	case *image.Paletted:
		return paletteFlattener(img)
	case *image.YCbCr:
		return lumaFlattener(&image.NYCbCrA{YCbCr: *img}, m)
	case *image.NYCbCrA:
		return lumaFlattener(img, m)
	case *image.NRGBA:
		return func(line []uint8, at image.Point) {
			copy(line, img.Pix[img.PixOffset(at.X, at.Y):])
			for ; len(line) >= 4; line = line[4:] {
				if alpha := line[3]; alpha != 255 {
					line[0], line[1], line[2] = onWhite(line[0], alpha), onWhite(line[1], alpha), onWhite(line[2], alpha)
				}
			}
		}
	}
	return func(line []uint8, at image.Point) {
		row := image.Rect(0, 0, len(line)/4, 1)
		draw.Draw(&image.RGBA{Pix: line, Stride: len(line), Rect: row}, row, img, at, draw.Src)
		for ; len(line) >= 4; line = line[4:] {
			if alpha := line[3]; alpha != 255 {
				for c, premultiplied := range line[:3] {
					line[c] = min(premultiplied, alpha) + (255 - alpha)
				}
			}
		}
	}
}

func paletteFlattener(img *image.Paletted) func([]uint8, image.Point) {
	var shades [256][4]uint8
	for i, entry := range img.Palette[:min(len(img.Palette), len(shades))] {
		c := color.NRGBAModel.Convert(entry).(color.NRGBA)
		shades[i] = [4]uint8{onWhite(c.R, c.A), onWhite(c.G, c.A), onWhite(c.B, c.A)}
	}
	return func(line []uint8, at image.Point) {
		for x, index := range img.Pix[img.PixOffset(at.X, at.Y):][:len(line)/4] {
			*(*[4]uint8)(line[4*x:]) = shades[index]
		}
	}
}

// lumaFlattener takes an image with no alpha plane as opaque.
func lumaFlattener(img *image.NYCbCrA, m *matrix) func([]uint8, image.Point) {
	width := img.Rect.Dx()
	r, g, b := make([]uint8, width), make([]uint8, width), make([]uint8, width)
	return func(line []uint8, at image.Point) {
		r := r[:len(line)/4]
		copy(r, img.Y[img.YOffset(at.X, at.Y):])
		for x := range r {
			chroma := img.COffset(at.X+x, at.Y)
			g[x], b[x] = img.Cb[chroma], img.Cr[chroma]
		}
		m.toRGB(r, g, b)
		for x := range r {
			alpha := uint8(255)
			if img.A != nil {
				alpha = img.A[img.AOffset(at.X+x, at.Y)]
			}
			*(*[4]uint8)(line[4*x:]) = [4]uint8{onWhite(r[x], alpha), onWhite(g[x], alpha), onWhite(b[x], alpha)}
		}
	}
}
