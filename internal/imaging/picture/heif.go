package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"io"
	"slices"
	"sync"
	_ "unsafe" // for go:linkname

	"github.com/gen2brain/avif"
	_ "github.com/gen2brain/heic" // for decodeWasmHEIC
)

// Both decoders are WebAssembly, compiled at first use. Their memory is one slice
// that is copied as it grows; these figures cover the resident size measured on
// 8-bit photos.
const (
	wasmBytes      = 96 << 20
	avifPixelBytes = 58
	heicPixelBytes = 24
)

var errUndecodable = errors.New("its picture does not decode")

func (it item) memory(data []byte, perPixel int64) int64 {
	if it.depth > 8 {
		perPixel += perPixel * 2 / 3
	}
	coded := image.Pt(min(it.coded.X, MaxPixels), min(it.coded.Y, MaxPixels))
	return wasmBytes + 8*int64(len(data)) + perPixel*min(pixelsIn(coded), MaxMemory)
}

// readAVIF reads the primary image, which in an animation is the first frame.
func readAVIF(data []byte) (header, error) {
	c, err := readContainer(data)
	if err != nil {
		return header{}, err
	}
	return c.header(c.readAVIFItem, c.readAVIFSequence)
}

// readAVIFItem reads an image, which the decoder neither crops nor turns.
func (c *container) readAVIFItem(id int) (header, error) {
	it := c.item(id)
	return canvasHeader(it.crop, it.orientation, it.memory(c.data, avifPixelBytes), &it.matrix, func() (image.Image, error) {
		still, err := avif.DecodeAll(bytes.NewReader(c.showing(id, "avif")))
		// The decoder reports no error for a frame that fails, but only a frame that
		// decodes gets its duration, which for a still image is 1.
		if err != nil || len(still.Image) != 1 || still.Delay[0] != 1 || still.Image[0].Bounds().Size() != it.coded {
			return nil, errUndecodable
		}
		return still.Image[0], nil
	}), nil
}

// readAVIFSequence lists the frames of an animation, which the decoder returns all at once.
func (c *container) readAVIFSequence(first header) []frameHeader {
	const framePixelBytes = 24 // 16-bit RGBA, in memory that is copied as it grows
	it, delays := c.item(c.primary), c.sequenceDelays()
	memory := it.memory(c.data, avifPixelBytes) + framePixelBytes*int64(len(delays))*pixelsIn(first.stored)
	decode := sync.OnceValues(func() (*avif.AVIF, error) { return avif.DecodeAll(bytes.NewReader(c.showing(c.primary, "avis"))) })
	frames := make([]frameHeader, len(delays))
	for i, delay := range delays {
		frames[i].delay = delay
		frames[i].header = canvasHeader(it.crop, it.orientation, memory, &it.matrix, func() (image.Image, error) {
			all, err := decode()
			if err != nil || len(all.Image) != len(frames) || all.Delay[i] == 0 || all.Image[i].Bounds().Size() != it.coded {
				return nil, errUndecodable
			}
			return all.Image[i], nil
		})
	}
	return frames
}

// minHEICWidth is the narrowest picture whose rows the decoder returns in place.
const minHEICWidth = 97

// readHEIC reads the primary image, which the decoder crops and turns.
func readHEIC(data []byte) (header, error) {
	c, err := readContainer(data)
	if err != nil {
		return header{}, err
	}
	return c.header(c.readHEICItem, c.readHEICSequence)
}

// readHEICSequence lists the frames of a track. Only the first is decoded: the others are coded as video.
func (c *container) readHEICSequence(first header) []frameHeader {
	frames := slices.Repeat([]frameHeader{{err: unsupported("HEVC video")}}, len(c.sequenceDelays()))
	frames[0] = frameHeader{header: first}
	return frames
}

func (c *container) readHEICItem(id int) (header, error) {
	it, data := c.item(id), c.data
	upright := image.Rectangle{Max: it.orientation.size(it.crop.Size())}
	if upright.Dx() < minHEICWidth {
		return header{}, unsupported(fmt.Sprintf("HEIC narrower than %d pixels", minHEICWidth))
	}
	perPixel := int64(heicPixelBytes)
	if it.alpha != nil {
		perPixel *= 2
	}
	return header{stored: upright.Max, source: &whole{bytes: it.memory(data, perPixel), decode: func() (raster, error) {
		img, err := decodeHEIC(c, it)
		if err != nil || img.Bounds() != upright {
			return raster{}, errUndecodable
		}
		if it.alpha != nil {
			if img, err = withHEICAlpha(img, c, *it.alpha); err != nil {
				return raster{}, err
			}
		}
		return rasterOf(img, upright, &it.matrix), nil
	}}}, nil
}

// decodeHEIC decodes an item by making it the primary one of a copy.
func decodeHEIC(c *container, it item) (image.Image, error) {
	file := c.showing(it.id, "heic")
	img, _, err := decodeWasmHEIC(bytes.NewReader(file), false)
	switch img := img.(type) {
	case *image.YCbCr:
		mendFirstRow(img.Y, img.YStride)
	case *image.Gray:
		mendFirstRow(img.Pix, img.Stride)
	case *image.NRGBA:
		mendFirstRow(img.Pix, img.Stride)
	case *image.RGBA:
		mendFirstRow(img.Pix, img.Stride)
	}
	return img, err
}

// decodeWasmHEIC is heic.Decode without its preference for the system's libheif,
// some versions of which change the range and matrix of YCbCr without saying so.
//
//go:linkname decodeWasmHEIC github.com/gen2brain/heic.decode
func decodeWasmHEIC(r io.Reader, configOnly bool) (image.Image, image.Config, error)

// mendFirstRow covers its start with the second row's. The decoder returns memory
// that it has freed, where its allocator may have written six pointers.
func mendFirstRow(pix []uint8, stride int) { copy(pix[:6*4], pix[stride:]) }

// withHEICAlpha adds the transparency that the decoder drops from all but RGB images.
func withHEICAlpha(img image.Image, c *container, alpha item) (image.Image, error) {
	colour, ok := asYCbCr(img)
	if !ok {
		return img, nil
	}
	decoded, err := decodeHEIC(c, alpha)
	mask, ok := asYCbCr(decoded)
	if err != nil || !ok || mask.Rect != colour.Rect {
		return nil, errUndecodable
	}
	return &image.NYCbCrA{YCbCr: *colour, A: mask.Y, AStride: mask.YStride}, nil
}

func asYCbCr(img image.Image) (*image.YCbCr, bool) {
	if grey, ok := img.(*image.Gray); ok {
		neutral := bytes.Repeat([]byte{128}, grey.Rect.Dx()) // one row serves for all
		return &image.YCbCr{Y: grey.Pix, YStride: grey.Stride, Cb: neutral, Cr: neutral, Rect: grey.Rect}, true
	}
	colour, ok := img.(*image.YCbCr)
	return colour, ok
}
