package picture

import (
	"errors"
	"fmt"
	"image"
	"math"
)

// Limits on one image, checked before it is decoded.
const (
	MaxBytes  = 256 << 20
	MaxPixels = 300_000_000
	MaxMemory = 4 << 30 // to decode it
)

// maxSide bounds the side of a picture made from a file.
const maxSide = 8192

// File is an image file whose header has been read. It is not safe for
// concurrent use. Every error from it says why the file cannot be used, in words
// for the file's owner.
type File struct {
	Format        string // "jpeg", "png", …
	Width, Height int    // upright

	header
	data        []byte
	inventoried *inventory
}

// A header is what a format's reader learns without decoding.
type header struct {
	stored      image.Point // the size before orientation
	orientation orientation
	source      source

	describe func(*inventory)
	frames   func() []frameHeader // nil, or returning none, for a still
	vp8      []byte               // the picture of a still, lossy WebP
}

// A source decodes the stored image, and keeps what a later call can use.
type source interface {
	// raster covers part with at least side samples along its longer side, if the file has them.
	raster(part image.Rectangle, side int) (raster, error)
	// memory is an upper estimate of the bytes that raster needs.
	memory(part image.Rectangle, side int) int64
	release()
}

// Region is a rectangle of an upright image, in fractions of its width and height.
type Region struct{ X, Y, Width, Height float64 }

var everything = Region{Width: 1, Height: 1}

// Validate reports a region that is empty or reaches outside the image.
func (r Region) Validate() error {
	const edge = 1 + 1e-6 // fractions that add up to 1 may round to more
	if r.X >= 0 && r.Y >= 0 && r.Width > 0 && r.Height > 0 && r.X+r.Width <= edge && r.Y+r.Height <= edge {
		return nil
	}
	return fmt.Errorf("the region x=%g, y=%g, width=%g, height=%g is empty or not inside the image: give fractions from 0 to 1",
		r.X, r.Y, r.Width, r.Height)
}

// pixels rounds r to whole pixels, and to one at least.
func (r Region) pixels(size image.Point) image.Rectangle {
	span := func(from, length float64, n int) (lo, hi int) {
		lo = min(int(math.Round(from*float64(n))), n-1)
		return lo, min(max(int(math.Round((from+length)*float64(n))), lo+1), n)
	}
	left, right := span(r.X, r.Width, size.X)
	top, bottom := span(r.Y, r.Height, size.Y)
	return image.Rect(left, top, right, bottom)
}

// Open recognises data by its content and checks the limits. It keeps data.
func Open(data []byte) (f *File, err error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("the file has %d bytes; the limit is %d MiB", len(data), MaxBytes>>20)
	}
	format, read, err := recognise(data)
	if err != nil {
		return nil, err
	}
	defer explain(format, &err)
	h, err := read(data)
	if err != nil {
		return nil, err
	}
	if err := h.checkLimits(); err != nil {
		return nil, err
	}
	upright := h.orientation.size(h.stored)
	return &File{Format: format, Width: upright.X, Height: upright.Y, header: h, data: data}, nil
}

func checkPixels(size image.Point) error {
	if size.X < 1 || size.Y < 1 {
		return errors.New("it has no pixels")
	}
	if size.X > MaxPixels/size.Y {
		return refusal(fmt.Sprintf("the image has %d×%d pixels; the limit is %d megapixels", size.X, size.Y, MaxPixels/1_000_000))
	}
	return nil
}

func (h header) checkLimits() error {
	if err := checkPixels(h.stored); err != nil {
		return err
	}
	if need := h.memory(image.Rectangle{Max: h.stored}, 1); need > MaxMemory {
		return refusal(fmt.Sprintf("decoding %d×%d pixels in this format takes %d MiB; the limit is %d MiB (a JPEG takes far less)",
			h.stored.X, h.stored.Y, (need-1)>>20+1, MaxMemory>>20))
	}
	return nil
}

// CropMemory is an upper estimate of the bytes that Crop(r, side) needs at its peak,
// beyond the file itself. It covers what is kept from smaller sides.
func (f *File) CropMemory(r Region, side int) int64 {
	if r.Validate() != nil {
		return 0
	}
	return f.memory(f.part(r), min(side, maxSide))
}

// part is where r lies in the stored image.
func (f *File) part(r Region) image.Rectangle {
	return f.orientation.stored(r.pixels(image.Pt(f.Width, f.Height)), f.stored)
}

// perEdgePixel is the bytes of rows and filters for each pixel along a side.
const perEdgePixel = 64

func (h header) memory(part image.Rectangle, side int) int64 {
	const perPicturePixel = 12 // the planes, a turned copy, the grey plane, and Image
	return h.source.memory(part, side) +
		perEdgePixel*int64(h.stored.X+h.stored.Y+2*side) + perPicturePixel*int64(side)*int64(side)
}

// Picture decodes the file with its longer side scaled, up or down, to side. The
// result depends only on the file and side, and stays valid after Close.
func (f *File) Picture(side int) (*Picture, error) { return f.Crop(everything, side) }

// Crop is Picture for a part of the image.
func (f *File) Crop(r Region, side int) (p *Picture, err error) {
	if err := r.Validate(); err != nil {
		return nil, err
	}
	if side < 1 || side > maxSide {
		return nil, fmt.Errorf("a picture's side must be from 1 to %d pixels, not %d", maxSide, side)
	}
	defer explain(f.Format, &err)
	part := f.part(r)
	decoded, err := f.source.raster(part, side)
	if err != nil {
		return nil, err
	}
	return f.orientation.apply(decoded.picture(part, fit(part.Size(), side))), nil
}

// Close lets the file's decoding buffers be used again.
func (f *File) Close() { f.source.release() }
