// Package jpegscale reads 8-bit baseline and progressive JPEG files (ITU-T T.81)
// at full size, 1/2, 1/4 or 1/8.
//
// A reduced sample is the mean of the full-size samples that it covers. At 1/8
// that is a block's DC coefficient, so the others are stepped over in a baseline
// file, and their scans are never read in a progressive one.
package jpegscale

import (
	"errors"
	"fmt"
	"image"
)

// maxScans bounds the passes over one image. Encoders write about ten.
const maxScans = 100

// ErrTruncated reports a file that ends before its picture does.
var ErrTruncated = errors.New("the data ends before the picture does")

// UnsupportedError names a valid kind of JPEG that this package does not read.
type UnsupportedError string

func (e UnsupportedError) Error() string { return string(e) + " is not supported" }

var errTooManyScans = UnsupportedError(fmt.Sprintf("JPEG with more than %d scans", maxScans))

// Model says what a file's components hold.
type Model int

// The colour models. In CMYK, 255 is no ink, as Adobe stores it. YCCK holds
// 255−C, 255−M and 255−Y as YCbCr, followed by the same K.
const (
	Grey Model = iota
	YCbCr
	RGB
	CMYK
	YCCK
)

// File is a JPEG file whose markers have been read.
type File struct {
	Size  image.Point
	Model Model

	progressive bool
	components  []component
	mcu         image.Point // the largest sampling factors
	scans       []scan
}

type component struct {
	id       uint8
	sampling image.Point // blocks in one minimum coded unit (MCU)
	table    uint8
	quant    []byte // that table as it stood at the component's first scan
}

// A scan holds the coefficients from first to last, in zigzag order, of some
// components: either their bits down to shift, or, when it refines, that one bit.
type scan struct {
	members     []member
	first, last int
	shift       uint
	refines     bool
	restart     int    // MCUs between restart markers, or 0
	data        []byte // entropy-coded, as stored
}

type member struct {
	component int
	dc, ac    []byte // Huffman tables, as stored
}

// samples converts a size in pixels to one in samples of component i.
func (f *File) samples(i int, pixels image.Point) image.Point {
	return ceilDiv(mul(pixels, f.components[i].sampling), f.mcu)
}

func (f *File) blocks(i int) image.Point { return ceilDiv(f.samples(i, f.Size), blockSize) }

// grid is the number of MCUs in s. A lone component's MCU is one block.
func (f *File) grid(s *scan) image.Point {
	if len(s.members) == 1 {
		return f.blocks(s.members[0].component)
	}
	return ceilDiv(f.Size, f.mcu.Mul(8))
}

// intervals is the number of restart intervals in s.
func (f *File) intervals(s *scan) int {
	if s.restart == 0 {
		return 1
	}
	return (area(f.grid(s)) + s.restart - 1) / s.restart
}

var blockSize = image.Pt(8, 8)

func mul(a, b image.Point) image.Point { return image.Pt(a.X*b.X, a.Y*b.Y) }

func floorDiv(a, b image.Point) image.Point { return image.Pt(a.X/b.X, a.Y/b.Y) }

func ceilDiv(a, b image.Point) image.Point { return floorDiv(a.Add(b).Sub(image.Pt(1, 1)), b) }

func area(size image.Point) int { return size.X * size.Y }
