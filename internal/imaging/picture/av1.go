package picture

import (
	"encoding/binary"
	"errors"
	"image"

	"github.com/nearset-search/nearset/internal/imaging/bitstream"
)

// An av1Extent is how much an AVIF image takes to decode, by its coded data. The
// container's word for its size binds no decoder.
type av1Extent struct {
	pixels int64
	deep   bool // more than 8 bits to a sample
	// open says that a frame has the room to claim far more than its sequence. Only the
	// decoder that is built in is known to refuse that.
	open bool
}

var errUnderstated = errors.New("its picture is larger than its header says")

func (c *container) av1Extent(it item) (av1Extent, error) {
	extent := av1Extent{deep: it.depth > 8}
	read := 0
	for part := &it; part != nil; part = part.alpha {
		var tiled int64
		for _, tile := range c.tiles(part.id) {
			data, err := c.itemData(tile)
			if err != nil {
				return extent, err
			}
			read += len(data)
			if read > MaxBytes { // tiles that share their bytes
				return extent, errBadGrid
			}
			coded, open := av1Size(data)
			if understates(c.plainItem(tile).coded, coded) {
				return extent, errUnderstated
			}
			tiled += pixelsIn(coded)
			extent.open = extent.open || open
		}
		extent.pixels = max(extent.pixels, tiled, pixelsIn(image.Pt(min(part.coded.X, MaxPixels), min(part.coded.Y, MaxPixels))))
	}
	return extent, nil
}

func understates(claimed, coded image.Point) bool {
	const padding = 128 // encoders may pad a picture to whole blocks
	return coded.X > claimed.X+padding || coded.Y > claimed.Y+padding
}

// checkAV1Tracks refuses an animation whose samples are more or larger than its memory is reckoned for.
func (c *container) checkAV1Tracks(claimed image.Point, frames int) error {
	tracks, _ := c.data.child("moov").boxes()
	read := 0
	for _, track := range tracks {
		table := track.body.child("mdia").child("minf").child("stbl")
		if !has(table.child("stsd"), 12, "av01") {
			continue
		}
		count := 0
		for sample := range c.samples(table) {
			count++
			read += len(sample)
			if coded, _ := av1Size(sample); count > frames || read > MaxBytes || understates(claimed, coded) {
				return errUnderstated
			}
		}
	}
	return nil
}

// av1Size returns the largest frame that the sequence headers in data allow (AV1, 5.3 and 5.5).
func av1Size(data fields) (size image.Point, open bool) {
	const sequenceHeader, hasExtension, hasLength = 1, 4, 2
	for len(data) > 0 {
		head := data.number(1)
		if head&hasExtension != 0 {
			data.take(1)
		}
		length := uint64(len(data))
		if head&hasLength != 0 {
			stated, n := binary.Uvarint(data)
			if n <= 0 {
				break
			}
			length = min(length, stated)
			data.take(n)
		}
		if body := data.take(int(length)); head>>3&15 == sequenceHeader {
			stated, room := av1SequenceSize(bitstream.NewReader(body))
			size = image.Pt(max(size.X, stated.X), max(size.Y, stated.Y))
			open = open || pixelsIn(room) > 4*pixelsIn(stated)
		}
	}
	return size, open || size == image.Point{}
}

// av1SequenceSize returns the size that a sequence states, and the largest that a frame could spell.
func av1SequenceSize(r *bitstream.Reader) (stated, room image.Point) {
	r.Skip(4)
	reduced := r.Flag()
	if reduced {
		r.Skip(5)
	} else {
		skipOperatingPoints(r)
	}
	bits := image.Pt(1+r.Bits(4), 1+r.Bits(4))
	stated = image.Pt(1+r.Bits(bits.X), 1+r.Bits(bits.Y))
	if reduced {
		return stated, stated
	}
	return stated, image.Pt(1<<bits.X, 1<<bits.Y)
}

func skipOperatingPoints(r *bitstream.Reader) {
	delayBits := 0
	if r.Flag() { // timing
		r.Skip(64)
		r.SkipNumbers(r.Bits(1))
		if r.Flag() { // the decoder's model
			delayBits = 1 + r.Bits(5)
			r.Skip(42)
		}
	}
	displayDelays := r.Flag()
	for range 1 + r.Bits(5) {
		r.Skip(12)
		r.SkipIf(r.Bits(5) > 7, 1) // level and tier
		r.SkipIf(delayBits > 0 && r.Flag(), 2*delayBits+1)
		r.SkipIf(displayDelays && r.Flag(), 4)
	}
}
