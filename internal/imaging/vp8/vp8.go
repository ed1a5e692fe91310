// Package vp8 decodes the key frames of VP8, which is what lossy WebP files hold. Numbers
// in comments are sections of RFC 6386.
package vp8

import (
	"encoding/binary"
	"errors"
	"image"
	"io"
)

var errHeader = errors.New("bad VP8 header")

// startLength is the bytes of a frame that are not compressed.
const startLength = 10

// Size reads the size of a frame (9.1).
func Size(data []byte) (image.Point, error) {
	const interFrame, startCode, sideMask = 1, "\x9d\x01\x2a", 1<<14 - 1
	if len(data) < startLength {
		return image.Point{}, io.ErrUnexpectedEOF
	}
	if data[0]&interFrame != 0 || string(data[3:6]) != startCode {
		return image.Point{}, errHeader
	}
	size := image.Pt(int(binary.LittleEndian.Uint16(data[6:])&sideMask), int(binary.LittleEndian.Uint16(data[8:])&sideMask))
	if size.X == 0 || size.Y == 0 {
		return image.Point{}, errHeader
	}
	return size, nil
}

// Memory is an upper estimate of the bytes that decoding a frame of some size takes.
func Memory(size image.Point) int64 {
	return 2 * int64(size.X+3*MacroblockSide) * int64(size.Y+2*MacroblockSide)
}

// Decode decodes a frame. Its samples have the range and matrix of BT.601.
func Decode(data []byte) (*image.YCbCr, error) {
	d, err := newDecoder(data)
	if err != nil {
		return nil, err
	}
	if err := d.reconstruct(d.paint); err != nil {
		return nil, err
	}
	d.deblock()
	return &image.YCbCr{
		Y: d.y.visible(), YStride: d.y.stride,
		Cb: d.cb.visible(), Cr: d.cr.visible(), CStride: d.cb.stride,
		SubsampleRatio: image.YCbCrSubsampleRatio420,
		Rect:           image.Rectangle{Max: d.size},
	}, nil
}

// MacroblockSide is the side of the squares that are coded in turn.
const MacroblockSide = 16

const blockSide, chromaSide = 4, 8

type decoder struct {
	header
	grid      image.Point // of macroblocks
	y, cb, cr plane
	filters   []edgeFilter // of each macroblock

	macroblock macroblock // the one being read
}

func newDecoder(data []byte) (*decoder, error) {
	d := new(decoder)
	if err := d.read(data); err != nil {
		return nil, err
	}
	d.grid = d.size.Add(image.Pt(MacroblockSide-1, MacroblockSide-1)).Div(MacroblockSide)
	d.y = newPlane(d.grid.Mul(MacroblockSide))
	d.cb = newPlane(d.grid.Mul(chromaSide))
	d.cr = newPlane(d.grid.Mul(chromaSide))
	d.filters = make([]edgeFilter, 0, d.grid.X*d.grid.Y)
	return d, nil
}

// reconstruct makes the picture as it is before deblocking. It calls paint for each macroblock that it has read.
func (d *decoder) reconstruct(paint func(macroblock image.Point)) error {
	above := make([]neighbour, d.grid.X)
	for y := range d.grid.Y {
		tokens := &d.tokens[y%len(d.tokens)]
		var left neighbour
		for x := range d.grid.X {
			d.readModes(&above[x], &left)
			d.readTerms(tokens, &above[x], &left)
			d.filters = append(d.filters, d.macroblock.filter())
			paint(image.Pt(x, y))
		}
		if d.modes.isOverrun() || tokens.isOverrun() {
			return io.ErrUnexpectedEOF
		}
	}
	return nil
}

// A plane has a margin, which holds what prediction sees outside the picture (12.2).
type plane struct {
	pix    []uint8
	stride int
}

const margin = 16 // to the left and right; there is one row above

func newPlane(size image.Point) plane {
	const aboveLevel, leftLevel = 127, 129
	p := plane{stride: size.X + 2*margin}
	p.pix = make([]uint8, p.stride*(size.Y+1))
	for x := range p.stride {
		p.pix[x] = aboveLevel
	}
	for y := range size.Y {
		p.pix[p.offset(image.Pt(-1, y))] = leftLevel
	}
	return p
}

func (p plane) offset(at image.Point) int { return (at.Y+1)*p.stride + margin + at.X }

func (p plane) visible() []uint8 { return p.pix[p.offset(image.Point{}):] }

func clampToByte(v int) uint8 { return uint8(min(max(v, 0), 255)) }
