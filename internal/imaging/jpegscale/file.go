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

// maxSegments bounds the segments of metadata. Full ones would make a file of 4 GiB.
const maxSegments = 1 << 16

// ShortTail bounds what a file may lack and still be decoded: one part in so many.
const ShortTail = 20

// ErrTruncated reports a file that ends before its picture does.
var ErrTruncated = errors.New("the data ends before the picture does")

// UnsupportedError names a valid kind of JPEG that this package does not read.
type UnsupportedError string

func (e UnsupportedError) Error() string { return string(e) + " is not supported" }

var errTooManyScans = UnsupportedError(fmt.Sprintf("JPEG with more than %d scans", maxScans))

var errTooManySegments = UnsupportedError(fmt.Sprintf("JPEG with more than %d segments", maxSegments))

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

// File is a JPEG file whose markers have been read. It is not safe for concurrent use.
type File struct {
	Size  image.Point
	Model Model
	// Segments are the application segments and comments, in order.
	Segments []Segment
	// Trailer is whatever follows the picture.
	Trailer []byte
	// Unfinished says that the file has no end marker, or that Decode found its last scan short.
	Unfinished bool

	progressive bool
	components  []component
	mcu         image.Point // the largest sampling factors
	scans       []scan
}

// Segment is a marker and the bytes that it introduces.
type Segment struct {
	Marker byte
	Body   []byte
}

// Steps is the first component's quantisation table, row by row.
func (f *File) Steps() (steps [64]uint16) {
	for k, at := range place {
		u, v := at%16/2, at/16*2+at%2
		steps[8*v+u] = uint16(quantStep(f.components[0].quant, k))
	}
	return steps
}

// quantStep reads entry k of a table of 8 or 16 bits.
func quantStep(table []byte, k int) int16 {
	if len(table) == 64 {
		return int16(table[k])
	}
	return int16(table[2*k])<<8 | int16(table[2*k+1])
}

// Subsampling is the number of pixels to one sample of the second component.
func (f *File) Subsampling() image.Point {
	if len(f.components) == 1 {
		return image.Pt(1, 1)
	}
	return floorDiv(f.mcu, f.components[1].sampling)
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
