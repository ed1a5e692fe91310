package picture

import (
	"errors"
	"image"
	"image/color"

	"github.com/nearset-search/nearset/internal/imaging/jpegscale"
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
	return canvasHeader(image.Rectangle{Max: size}, o, bytes, &jfif, decode)
}

// canvasHeader describes a file that shows canvas, in the coordinates of its decoded image.
func canvasHeader(canvas image.Rectangle, o orientation, bytes int64, m *matrix, decode func() (image.Image, error)) header {
	return header{stored: canvas.Size(), orientation: o, source: &whole{bytes: bytes, decode: func() (raster, error) {
		img, err := decode()
		if err != nil {
			return raster{}, err
		}
		return rasterOf(img, canvas, m), nil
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

var errOffCanvas = errors.New("the picture is larger than its canvas")

// isShortTail reports whether a file that ends early lacks so few rows that it still
// shows its picture. The last row that it has stands in for them.
func isShortTail(missing, rows int) bool { return missing*jpegscale.ShortTail <= rows }
