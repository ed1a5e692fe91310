package picture

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"io"
	"slices"

	"github.com/klauspost/compress/flate"
)

// A pngImage is the default image of a PNG, or a frame. The standard decoder refuses
// files that browsers show, and reads no animation.
type pngImage struct {
	size              image.Point
	depth, colourType int
	interlaced        bool
	palette           []byte
	transparency      []byte // alphas for the palette, or the one colour that is transparent
	chunks            []byte // the file, from the image's first data chunk or shortly before
}

// Colour types.
const (
	pngGrey      = 0
	pngRGB       = 2
	pngPalette   = 3
	pngGreyAlpha = 4
	pngRGBA      = 6
)

var pngLayouts = map[int]struct {
	samples int
	depths  []int
}{
	pngGrey:      {1, []int{1, 2, 4, 8, 16}},
	pngRGB:       {3, []int{8, 16}},
	pngPalette:   {1, []int{1, 2, 4, 8}},
	pngGreyAlpha: {2, []int{8, 16}},
	pngRGBA:      {4, []int{8, 16}},
}

func (p *pngImage) set(c pngChunk) error {
	f := c.body
	if c.isCut() {
		return io.ErrUnexpectedEOF
	}
	if c.kind == "PLTE" {
		p.palette = f
		return nil
	}
	p.size = image.Pt(f.number(4), f.number(4))
	p.depth, p.colourType = f.number(1), f.number(1)
	methods := f.number(2) // of compression and filtering
	p.interlaced = f.number(1) != 0
	if methods != 0 || !slices.Contains(pngLayouts[p.colourType].depths, p.depth) {
		return errors.New("invalid header")
	}
	return nil
}

func (p pngImage) samples() int { return pngLayouts[p.colourType].samples }

func (p pngImage) hasAlpha() bool { return p.colourType == pngGreyAlpha || p.colourType == pngRGBA }

// hasTransparency reports a tRNS chunk that fits the colour type.
func (p pngImage) hasTransparency() bool {
	if p.colourType == pngPalette {
		return len(p.transparency) > 0
	}
	return !p.hasAlpha() && len(p.transparency) == 2*p.samples()
}

// pixelBytes is the size of a decoded pixel: a level or an index, RGB, or RGBA.
func (p pngImage) pixelBytes() int {
	if p.hasAlpha() || p.hasTransparency() && (p.colourType == pngRGB || p.depth == 16) {
		return 4
	}
	return p.samples()
}

func (p pngImage) memory() int64 {
	const perColumn = 24 // three rows of the widest pixels
	return int64(p.pixelBytes())*pixelsIn(p.size) + perColumn*int64(p.size.X) + int64(len(p.chunks))
}

// compressed joins the image's data, and reports whether the file ends with it.
func (p pngImage) compressed() (data []byte, last bool, err error) {
	var parts [][]byte
	last = true
	for c := range pngChunks(p.chunks) {
		if c.kind == "fcTL" || c.kind == "IEND" {
			last = false
			break
		}
		if c.kind != "IDAT" && c.kind != "fdAT" {
			continue
		}
		if c.isCorrupt() {
			return nil, false, errPNGChecksum
		}
		if c.kind == "fdAT" {
			c.body.take(4) // the sequence number
		}
		if len(c.body) > 0 {
			parts = append(parts, c.body)
		}
	}
	return slices.Concat(parts...), last, nil
}

// A pngPass covers the pixels from first on, at every step.
type pngPass struct{ first, step image.Point }

var adam7 = []pngPass{
	{image.Pt(0, 0), image.Pt(8, 8)}, {image.Pt(4, 0), image.Pt(8, 8)}, {image.Pt(0, 4), image.Pt(4, 8)},
	{image.Pt(2, 0), image.Pt(4, 4)}, {image.Pt(0, 2), image.Pt(2, 4)}, {image.Pt(1, 0), image.Pt(2, 2)},
	{image.Pt(0, 1), image.Pt(1, 2)},
}

func (p pngImage) decode() (image.Image, error) {
	if p.colourType == pngPalette && len(p.palette) < 3 {
		return nil, errors.New("it has no palette")
	}
	data, last, err := p.compressed()
	if err != nil {
		return nil, err
	}
	// The chunks' checksums make zlib's needless, and data after the last row is ignored.
	const zlibHeader = 2
	rows := flate.NewReader(bytes.NewReader(data[min(zlibHeader, len(data)):]))
	passes := []pngPass{{step: image.Pt(1, 1)}}
	if p.interlaced {
		passes = adam7
	}
	stride := p.size.X * p.pixelBytes()
	pix := make([]uint8, stride*p.size.Y)
	for i, pass := range passes {
		y, err := p.readPass(pix, pass, rows)
		if err == nil {
			continue
		}
		if !last || i < len(passes)-1 || !isShortTail(p.size.Y-y, p.size.Y) {
			return nil, err
		}
		for ; y < p.size.Y; y += pass.step.Y {
			copy(pix[y*stride:][:stride], pix[(y-1)*stride:])
		}
	}
	return p.image(pix, stride), nil
}

// readPass fills the pixels of a pass. With an error, it returns the row that is missing.
func (p pngImage) readPass(pix []uint8, pass pngPass, rows io.Reader) (y int, err error) {
	width := (p.size.X - pass.first.X + pass.step.X - 1) / pass.step.X
	if width == 0 {
		return 0, nil
	}
	pixelBits := p.samples() * p.depth
	pixelBytes := p.pixelBytes()
	row, above := make([]uint8, 1+(width*pixelBits+7)/8), make([]uint8, 1+(width*pixelBits+7)/8)
	for y := pass.first.Y; y < p.size.Y; y += pass.step.Y {
		if _, err := io.ReadFull(rows, row); err != nil {
			return y, err
		}
		if err := unfilter(row[0], row[1:], above[1:], max(1, pixelBits/8)); err != nil {
			return y, err
		}
		line := pix[(y*p.size.X+pass.first.X)*pixelBytes:]
		if pass.step.X == 1 && p.depth == 8 && pixelBytes == p.samples() {
			copy(line, row[1:])
		} else {
			p.unpack(line, row[1:], width, pass.step.X*pixelBytes)
		}
		row, above = above, row
	}
	return 0, nil
}

// unpack converts the pixels of a row, and puts them step bytes apart.
func (p pngImage) unpack(line, row []uint8, width, step int) {
	if p.depth < 8 {
		for x := range width {
			bit := x * p.depth
			line[x*step] = row[bit/8] << (bit % 8) >> (8 - p.depth)
		}
		return
	}
	samples := p.samples()
	sampleBytes := p.depth / 8
	pixelBytes := p.pixelBytes()
	var key []byte // the transparent colour, as a row holds it
	if p.hasTransparency() && p.colourType != pngPalette {
		for sample := range slices.Chunk(p.transparency, 2) {
			key = append(key, sample[2-sampleBytes:]...)
		}
	}
	hasAlpha := p.hasAlpha()
	for x := range width {
		stored := row[x*samples*sampleBytes:][:samples*sampleBytes]
		pixel := [4]uint8{stored[0], stored[0], stored[0], 255}
		if samples >= 3 {
			pixel[1], pixel[2] = stored[sampleBytes], stored[2*sampleBytes]
		}
		if hasAlpha {
			pixel[3] = stored[len(stored)-sampleBytes]
		} else if bytes.Equal(stored, key) {
			pixel[3] = 0
		}
		copy(line[x*step:], pixel[:pixelBytes])
	}
}

func (p pngImage) image(pix []uint8, stride int) image.Image {
	bounds := image.Rectangle{Max: p.size}
	switch {
	case p.pixelBytes() == 4:
		return &image.NRGBA{Pix: pix, Stride: stride, Rect: bounds}
	case p.pixelBytes() == 3:
		return &rgbImage{pix, bounds}
	case p.colourType == pngPalette:
		palette := paletteOf(p.palette)
		for i, alpha := range p.transparency[:min(len(p.transparency), len(palette))] {
			entry := palette[i].(color.NRGBA)
			entry.A = alpha
			palette[i] = entry
		}
		return &image.Paletted{Pix: pix, Stride: stride, Rect: bounds, Palette: palette}
	case p.hasTransparency():
		palette := paletteOf(nil)
		brightest := 1<<p.depth - 1
		for i := range brightest + 1 {
			palette[i] = color.Gray{Y: uint8(i * 255 / brightest)}
		}
		palette[p.transparency[1]] = color.NRGBA{}
		return &image.Paletted{Pix: pix, Stride: stride, Rect: bounds, Palette: palette}
	case p.depth < 8:
		scale := uint8(255 / (1<<p.depth - 1))
		for i := range pix {
			pix[i] *= scale
		}
	}
	return &image.Gray{Pix: pix, Stride: stride, Rect: bounds}
}
