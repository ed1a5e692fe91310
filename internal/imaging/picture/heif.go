package picture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
	"slices"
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

// branded copies a HEIF file under another major brand.
func branded(data []byte, brand string) []byte {
	data = slices.Clone(data)
	copy(data[8:], brand)
	return data
}

func (it item) memory(data []byte, perPixel int64) int64 {
	if it.deep {
		perPixel += perPixel * 2 / 3
	}
	coded := image.Pt(min(it.coded.X, MaxPixels), min(it.coded.Y, MaxPixels))
	return wasmBytes + 8*int64(len(data)) + perPixel*min(pixelsIn(coded), MaxMemory)
}

// readAVIF reads the primary image, which in an animation is the first frame.
// The decoder neither crops nor turns it.
func readAVIF(data []byte) (header, error) {
	it, err := primaryItem(data)
	if err != nil {
		return header{}, err
	}
	return header{it.crop.Size(), it.orientation, &whole{bytes: it.memory(data, avifPixelBytes), decode: func() (raster, error) {
		still, err := avif.DecodeAll(bytes.NewReader(branded(data, "avif")))
		// The decoder reports no error for a frame that fails, but only a frame that
		// decodes gets its duration, which for a still image is 1.
		if err != nil || len(still.Image) != 1 || still.Delay[0] != 1 || still.Image[0].Bounds().Size() != it.coded {
			return raster{}, errUndecodable
		}
		return rasterOf(still.Image[0], it.crop, &it.matrix), nil
	}}}, nil
}

// minHEICWidth is the narrowest picture whose rows the decoder returns in place.
const minHEICWidth = 97

// readHEIC reads the primary image, which the decoder crops and turns.
func readHEIC(data []byte) (header, error) {
	it, err := primaryItem(data)
	if err != nil {
		return header{}, err
	}
	upright := image.Rectangle{Max: it.orientation.size(it.crop.Size())}
	if upright.Dx() < minHEICWidth {
		return header{}, unsupported(fmt.Sprintf("HEIC narrower than %d pixels", minHEICWidth))
	}
	perPixel := int64(heicPixelBytes)
	if it.alpha != nil {
		perPixel *= 2
	}
	return header{upright.Max, orientation{}, &whole{bytes: it.memory(data, perPixel), decode: func() (raster, error) {
		img, err := decodeHEIC(data, it)
		if err != nil || img.Bounds() != upright {
			return raster{}, errUndecodable
		}
		if it.alpha != nil {
			if img, err = withHEICAlpha(img, data, *it.alpha); err != nil {
				return raster{}, err
			}
		}
		return rasterOf(img, upright, &it.matrix), nil
	}}}, nil
}

// decodeHEIC decodes an item by making it the primary one of a copy.
func decodeHEIC(data []byte, it item) (image.Image, error) {
	file := branded(data, "heic")
	copy(file[it.primaryAt:], binary.BigEndian.AppendUint32(nil, uint32(it.id))[4-it.idBytes:])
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
func withHEICAlpha(img image.Image, data []byte, alpha item) (image.Image, error) {
	colour, ok := asYCbCr(img)
	if !ok {
		return img, nil
	}
	decoded, err := decodeHEIC(data, alpha)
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
