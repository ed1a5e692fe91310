package picture

import (
	"image"
	"image/color"
	"image/draw"
)

// flattener returns a function that fills line, 4 bytes to a pixel, with the pixels
// of img from at rightwards, laid on b. The fourth byte is their alpha.
func flattener(img image.Image, m *matrix, b backdrop) func(line []uint8, at image.Point) {
	switch img := img.(type) {
	case *image.Paletted:
		return paletteFlattener(img, b)
	case *image.YCbCr:
		return lumaFlattener(&image.NYCbCrA{YCbCr: *img}, m, b)
	case *image.NYCbCrA:
		return lumaFlattener(img, m, b)
	case *rgbImage:
		return func(line []uint8, at image.Point) {
			for row := img.row(at.Y)[3*at.X:]; len(line) >= 4; line, row = line[4:], row[3:] {
				*(*[4]uint8)(line) = [4]uint8{row[0], row[1], row[2], 255}
			}
		}
	case *image.NRGBA:
		return func(line []uint8, at image.Point) {
			copy(line, img.Pix[img.PixOffset(at.X, at.Y):])
			for ; len(line) >= 4; line = line[4:] {
				if alpha := line[3]; alpha != 255 {
					line[0], line[1], line[2] = b.under(line[0], alpha), b.under(line[1], alpha), b.under(line[2], alpha)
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
					line[c] = min(premultiplied, alpha) + (255-alpha)&uint8(b)
				}
			}
		}
	}
}

func paletteFlattener(img *image.Paletted, b backdrop) func([]uint8, image.Point) {
	var shades [256][4]uint8
	for i, entry := range img.Palette[:min(len(img.Palette), len(shades))] {
		c := color.NRGBAModel.Convert(entry).(color.NRGBA)
		shades[i] = [4]uint8{b.under(c.R, c.A), b.under(c.G, c.A), b.under(c.B, c.A), c.A}
	}
	return func(line []uint8, at image.Point) {
		for x, index := range img.Pix[img.PixOffset(at.X, at.Y):][:len(line)/4] {
			*(*[4]uint8)(line[4*x:]) = shades[index]
		}
	}
}

// lumaFlattener takes an image with no alpha plane as opaque.
func lumaFlattener(img *image.NYCbCrA, m *matrix, b backdrop) func([]uint8, image.Point) {
	width := img.Rect.Dx()
	red, green, blue := make([]uint8, width), make([]uint8, width), make([]uint8, width)
	return func(line []uint8, at image.Point) {
		r := red[:len(line)/4]
		copy(r, img.Y[img.YOffset(at.X, at.Y):])
		for x := range r {
			chroma := img.COffset(at.X+x, at.Y)
			green[x], blue[x] = img.Cb[chroma], img.Cr[chroma]
		}
		m.toRGB(r, green, blue)
		for x := range r {
			alpha := uint8(255)
			if img.A != nil {
				alpha = img.A[img.AOffset(at.X+x, at.Y)]
			}
			*(*[4]uint8)(line[4*x:]) = [4]uint8{b.under(r[x], alpha), b.under(green[x], alpha), b.under(blue[x], alpha), alpha}
		}
	}
}

// paletteOf makes a full palette from a table of R, G and B. Indices past the table are black, as in browsers.
func paletteOf(table []byte) color.Palette {
	palette := make(color.Palette, 256)
	for i := range palette {
		entry := color.NRGBA{A: 255}
		if 3*i+3 <= len(table) {
			entry.R, entry.G, entry.B = table[3*i], table[3*i+1], table[3*i+2]
		}
		palette[i] = entry
	}
	return palette
}

// An rgbImage is an opaque image of three bytes to a pixel, with its corner at the origin.
type rgbImage struct {
	pix    []uint8
	bounds image.Rectangle
}

func (m *rgbImage) row(y int) []uint8 { return m.pix[3*y*m.bounds.Dx():] }

func (m *rgbImage) Bounds() image.Rectangle { return m.bounds }

func (m *rgbImage) ColorModel() color.Model { return color.RGBAModel }

func (m *rgbImage) At(x, y int) color.Color {
	pixel := m.row(y)[3*x:]
	return color.RGBA{R: pixel[0], G: pixel[1], B: pixel[2], A: 255}
}
