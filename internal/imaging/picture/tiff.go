package picture

import (
	"bytes"
	"errors"
	"image"
	"io"
	"slices"

	"github.com/hhrutter/tiff"
)

// readTIFF reads the first page.
func readTIFF(data []byte) (header, error) {
	first := firstIFD(data)
	// Most raw files are TIFF files whose first page is a preview.
	if t := readTags(first); first.has(tagDNGVersion) || t.photometric == colourFilterArray || t.subfileType == reducedResolution && first.has(tagMake) {
		return header{}, unsupported(cameraRaw)
	}
	h, err := readPage(first)
	if err != nil {
		return header{}, err
	}
	h.describe = func(v *inventory) { v.addTIFF(first) }
	h.frames = func() []frameHeader {
		frames := []frameHeader{{header: h}}
		for _, page := range pagesFrom(first)[1:] {
			next, err := readPage(page)
			frames = append(frames, frameHeader{header: next, err: err})
		}
		return frames
	}
	return h, nil
}

// pagesFrom follows the chain of directories, without the previews in it. If the chain
// leaves the file, the last page has no entries.
func pagesFrom(page ifd) []ifd {
	pages, seen := []ifd{page}, map[int]bool{page.offset: true}
	entryBytes := 0 // directories that overlap could make the work quadratic
	for page.next != 0 && !seen[page.next] && len(pages) <= maxFrames {
		page = page.at(page.next)
		seen[page.offset] = true
		entryBytes += len(page.entries) + ifdEntryBytes
		if entryBytes > len(page.file) {
			return append(pages, ifd{})
		}
		if page.number(tagSubfileType)&reducedResolution == 0 {
			pages = append(pages, page)
		}
	}
	return pages
}

func (v *inventory) addTIFF(first ifd) {
	t := readTags(first)
	v.Depth = t.depths()[0]
	switch {
	case t.photometric == paletteColour:
		v.Coding = Palette
	case !t.isJPEG():
		v.Coding = Lossless
	}
	v.addEXIF(first)
	for i, page := range pagesFrom(first) {
		v.Transparent = v.Transparent || page.number(tagPhotometric) == rgbColour && page.number(tagSamples) > 3
		v.Damaged = len(page.entries) == 0
		if i > 0 {
			v.add(Caption, bytes.TrimRight(page.textBytes(tagDescription), "\x00 "))
		}
	}
}

func readPage(page ifd) (h header, err error) {
	if len(page.entries) == 0 {
		return header{}, io.ErrUnexpectedEOF
	}
	defer catch(&err)
	data := page.file
	offset := int64(page.offset)
	tags := readTags(page)
	if kind := tags.unreadKind(); kind != "" {
		return header{}, unsupported(kind)
	}
	c, err := tiff.DecodeConfigAt(bytes.NewReader(data), offset)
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
	return wholeHeader(size, page.orientation(), pixelBytes(c.ColorModel)*pixels, func() (image.Image, error) {
		img, err := tiff.DecodeAt(bytes.NewReader(data), offset)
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
