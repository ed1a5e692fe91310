package picture

import (
	"bytes"
	"image"
	"image/color"
	"image/gif"
	"image/png"
	"io"

	"github.com/bep/imagemeta"
)

// whole is the source for formats that can only be decoded at full size.
type whole struct {
	bytes   int64 // at the decoder's peak
	decode  func() (raster, error)
	decoded raster
}

func (s *whole) raster(image.Rectangle, int) (_ raster, err error) {
	if s.decoded.layers == nil {
		s.decoded, err = s.decode()
	}
	return s.decoded, err
}

func (s *whole) memory(image.Rectangle, int) int64 {
	const decoderTables = 1 << 20
	return s.bytes + decoderTables
}

func (s *whole) release() { s.decoded = raster{} }

// wholeHeader describes a file that decodes onto a canvas of the given size.
func wholeHeader(size image.Point, o orientation, bytes int64, decode func() (image.Image, error)) header {
	return header{size, o, &whole{bytes: bytes, decode: func() (raster, error) {
		img, err := decode()
		if err != nil {
			return raster{}, err
		}
		return rasterOf(img, image.Rectangle{Max: size}, &jfif), nil
	}}}
}

func sizeOf(c image.Config) image.Point { return image.Pt(c.Width, c.Height) }

func pixelsIn(size image.Point) int64 { return int64(size.X) * int64(size.Y) }

// pixelBytes is the size of a pixel in the standard image type for model.
func pixelBytes(model color.Model) int64 {
	if _, ok := model.(color.Palette); ok {
		return 1
	}
	switch model {
	case color.GrayModel:
		return 1
	case color.Gray16Model:
		return 2
	case color.RGBA64Model, color.NRGBA64Model:
		return 8
	}
	return 4
}

// readPNG reads the default image of an animated PNG, as a browser without animation does.
func readPNG(data []byte) (header, error) {
	c, err := png.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return header{}, err
	}
	perPixel := pixelBytes(c.ColorModel)
	const colourType, interlace = 25, 28 // offsets, in the IHDR chunk that comes first
	const densest = 8 * 1032             // pixels of one bit in a byte of deflate
	if pixelsIn(sizeOf(c)) <= MaxPixels && pixelsIn(sizeOf(c)) > densest*int64(len(data)) {
		return header{}, io.ErrUnexpectedEOF
	}
	if data[colourType] == 0 && bytes.Contains(data, []byte("tRNS")) {
		perPixel *= 4 // grey with a transparent level decodes to RGBA
	}
	if data[interlace] != 0 {
		perPixel *= 2 // the passes, then the image
	}
	return wholeHeader(sizeOf(c), exifOrientation(data, imagemeta.PNG), perPixel*pixelsIn(sizeOf(c)),
		func() (image.Image, error) { return png.Decode(bytes.NewReader(data)) }), nil
}

// readGIF reads the first frame.
func readGIF(data []byte) (header, error) {
	c, err := gif.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return header{}, err
	}
	const perPixel = 2 // an interlaced frame is copied once
	return wholeHeader(sizeOf(c), orientation{}, perPixel*pixelsIn(sizeOf(c)),
		func() (image.Image, error) { return gif.Decode(bytes.NewReader(data)) }), nil
}
