package picture

import (
	"bytes"
	"errors"
	"image"
	"sync"

	"github.com/gen2brain/avif"

	"github.com/nearset-search/nearset/internal/imaging/system"
)

var errUndecodable = errors.New("its picture does not decode")

// readAVIF reads the primary image, which in an animation is the first frame.
func readAVIF(data []byte) (header, error) {
	c, err := readContainer(data)
	if err != nil {
		return header{}, err
	}
	return c.header(c.readAVIFItem, c.readAVIFSequence)
}

// avifMemory is for the decoder that is built in, which is WebAssembly. Its memory is one
// slice that is copied as it grows; the figures cover the resident size measured on photos.
func (c *container) avifMemory(coded av1Extent) int64 {
	const fixed = 96 << 20
	perPixel := int64(58)
	if coded.deep {
		perPixel = 96
	}
	return fixed + 8*int64(len(c.data)) + perPixel*min(coded.pixels, MaxMemory)
}

// readAVIFItem reads an image, which the decoders neither crop nor turn.
func (c *container) readAVIFItem(id int) (header, error) {
	it := c.item(id)
	coded, err := c.av1Extent(it)
	if err != nil {
		return header{}, err
	}
	return header{stored: it.crop.Size(), orientation: it.orientation, source: &whole{bytes: c.avifMemory(coded), decode: func() (raster, error) {
		file := c.showing(id, "avif")
		if !coded.open {
			if decoded, ok := system.AVIF(file, it.coded); ok && isCommonMatrix(decoded.Matrix) {
				img := planar{it.coded, decoded.Planes, decoded.Alpha, decoded.Subsampling, colourCoding{decoded.Matrix, decoded.FullRange}}
				return img.raster(it.crop), nil
			}
		}
		still, err := avif.DecodeAll(bytes.NewReader(file))
		// The decoder reports no error for a frame that fails, but only a frame that
		// decodes gets its duration, which for a still image is 1.
		if err != nil || len(still.Image) != 1 || still.Delay[0] != 1 || still.Image[0].Bounds().Size() != it.coded {
			return raster{}, errUndecodable
		}
		return rasterOf(still.Image[0], it.crop, nil), nil
	}}}, nil
}

// readAVIFSequence lists the frames of an animation, which the decoder returns all at once.
func (c *container) readAVIFSequence(first header) []frameHeader {
	const framePixelBytes = 24 // 16-bit RGBA, in memory that is copied as it grows
	it := c.item(c.primary)
	delays := c.sequenceDelays()
	memory := first.source.memory(it.crop, 0) + framePixelBytes*int64(len(delays))*min(pixelsIn(it.coded), MaxMemory)
	decode := sync.OnceValues(func() (*avif.AVIF, error) {
		if err := c.checkAV1Tracks(it.coded, len(delays)); err != nil {
			return nil, err
		}
		file := c.showing(c.primary, "avis")
		if track, err := avif.DecodeConfig(bytes.NewReader(file)); err != nil || sizeOf(track) != it.coded {
			return nil, errUndecodable
		}
		return avif.DecodeAll(bytes.NewReader(file))
	})
	frames := make([]frameHeader, len(delays))
	for i, delay := range delays {
		frames[i].delay = delay
		frames[i].header = canvasHeader(it.crop, it.orientation, memory, nil, func() (image.Image, error) {
			all, err := decode()
			if errors.Is(err, errUnderstated) {
				return nil, err
			}
			if err != nil || len(all.Image) != len(frames) || all.Delay[i] == 0 {
				return nil, errUndecodable
			}
			return all.Image[i], nil
		})
	}
	return frames
}
