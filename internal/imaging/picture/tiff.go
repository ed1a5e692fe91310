package picture

import (
	"bytes"
	"errors"
	"image"
	"slices"

	"github.com/bep/imagemeta"
	"github.com/hhrutter/tiff"
)

// readTIFF reads the first page.
func readTIFF(data []byte) (header, error) {
	tags := readTags(data, imagemeta.TIFF)
	// Most raw files are TIFF files whose first page is a preview.
	if tags.dng || tags.photometric == colourFilterArray || tags.subfileType == reducedResolution && tags.camera {
		return header{}, unsupported(cameraRaw)
	}
	if kind := tags.unreadKind(); kind != "" {
		return header{}, unsupported(kind)
	}
	c, err := tiff.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return header{}, tiffError(err)
	}
	size := sizeOf(c)
	block := size
	if tags.tile.X > 0 {
		block = tags.tile
	} else if tags.rowsPerStrip > 0 {
		block.Y = min(block.Y, tags.rowsPerStrip)
	}
	// A strip or tile is unpacked into a buffer that doubles as it grows.
	pixels := pixelsIn(size) + 4*min(pixelsIn(block), MaxPixels)
	return wholeHeader(size, tags.orientation, pixelBytes(c.ColorModel)*pixels, func() (image.Image, error) {
		img, err := tiff.Decode(bytes.NewReader(data))
		return tags.corrected(img), tiffError(err)
	}), nil
}

// corrected mends what the decoder takes for something else.
func (t tags) corrected(img image.Image) image.Image {
	switch img := img.(type) {
	case *image.Gray:
		// A fax's "white" runs are drawn white, though they stand for zeros.
		if t.photometric == blackIsZero && t.isFax() {
			for i := range img.Pix {
				img.Pix[i] ^= 255
			}
		}
	case *image.RGBA:
		if t.mendFourthSample(img.Pix, 1) {
			return (*image.NRGBA)(img)
		}
	case *image.RGBA64:
		if t.mendFourthSample(img.Pix, 2) {
			return (*image.NRGBA64)(img)
		}
	}
	return img
}

// mendFourthSample makes padding opaque, and reports whether the sample is straight
// alpha, as an undeclared one is. The decoder takes both for premultiplied alpha.
func (t tags) mendFourthSample(pix []uint8, sampleBytes int) (straight bool) {
	if t.extraSample != nil && *t.extraSample == unspecified {
		for pixel := range slices.Chunk(pix, 4*sampleBytes) {
			copy(pixel[3*sampleBytes:], "\xff\xff")
		}
	}
	return t.samples == 4 && t.extraSample == nil
}

func tiffError(err error) error {
	if feature, ok := errors.AsType[tiff.UnsupportedError](err); ok {
		return refusal("this kind of TIFF is not supported: " + string(feature))
	}
	return err
}
