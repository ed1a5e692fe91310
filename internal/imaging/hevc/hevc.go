// Package hevc decodes the intra pictures of ITU-T H.265, which is what HEIC files hold:
// 8 to 12 bits, grey or in any chroma format, without the optional tools of the range
// extensions. Numbers in comments are sections of that standard.
package hevc

import (
	"bytes"
	"errors"
	"image"
	"io"

	"github.com/nearset-search/nearset/internal/imaging/bitstream"
)

// UnsupportedError names a valid kind of picture that this package does not read.
type UnsupportedError string

func (e UnsupportedError) Error() string { return string(e) + " is not supported" }

var (
	errHeader   = errors.New("bad HEVC header")
	errCorrupt  = errors.New("corrupt compressed data")
	errOversize = errors.New("its picture is larger than its header says")
)

// Picture is a decoded picture, with the high 8 bits of each sample.
type Picture struct {
	Size        image.Point
	Planes      []Plane     // Y, or Y, Cb and Cr
	Subsampling image.Point // pixels to a chroma sample
	Matrix      int         // its number in ITU-T H.273
	FullRange   bool
}

// Plane holds one component, row by row.
type Plane struct {
	Pix    []uint8
	Stride int
}

// Padding is the most by which a side of the coded picture may exceed the size given to Decode.
const Padding = 128

// Memory is an upper estimate of the bytes that a Decoder holds for pictures of the given
// size, subsampling and length.
func Memory(size, subsampling image.Point, length int) int64 {
	const perSample, tables = 3, 1 << 20
	pixels := int64(size.X+Padding) * int64(size.Y+Padding)
	samples := pixels + 2*pixels/int64(subsampling.X*subsampling.Y)
	return perSample*samples + pixels + int64(length) + tables
}

// A Decoder keeps its buffers from one picture to the next. The zero value is ready.
type Decoder struct {
	sequences map[int]*sequence
	settings  map[int]*settings
	payload   []byte
	limit     image.Point
	claimed   image.Point // subsampling
	frame
}

// Kinds of NAL unit (table 7-1).
const (
	nalIDRWithLeading = 19
	nalIDR            = 20
	nalFirstRandom    = 16 // to nalLastRandom: pictures at which decoding can start
	nalLastRandom     = 21
	nalSequence       = 33
	nalSettings       = 34
)

// Decode decodes an image item of a HEIF file, given the body of its hvcC box (ISO/IEC
// 14496-15) and the size and subsampling that the file claims, which bound its
// memory. The result is valid until the next call.
func (d *Decoder) Decode(config, data []byte, size, subsampling image.Point) (*Picture, error) {
	d.sequences, d.settings = map[int]*sequence{}, map[int]*settings{}
	d.limit = size.Add(image.Pt(Padding, Padding))
	d.claimed = subsampling
	d.slice = nil

	r := bitstream.NewReader(config)
	r.Skip(21*8 + 6)
	lengthBits := 8 * (r.Bits(2) + 1)
	for range r.Bits(8) {
		r.Skip(8)
		for count := r.Bits(16); count > 0 && !r.Ended(); count-- {
			if err := d.readUnit(r.Bytes(r.Bits(16))); err != nil {
				return nil, err
			}
		}
	}
	for r = bitstream.NewReader(data); !r.Ended() && !d.complete(); {
		if err := d.readUnit(r.Bytes(r.Bits(lengthBits))); err != nil {
			return nil, err
		}
	}
	if !d.complete() {
		return nil, io.ErrUnexpectedEOF
	}
	d.deblock()
	return d.output(), nil
}

func (d *Decoder) complete() bool { return d.slice != nil && d.next == len(d.trees) }

func (d *Decoder) readUnit(unit []byte) error {
	if len(unit) < 2 {
		return errCorrupt
	}
	kind := int(unit[0] >> 1 & 63)
	layer := unit[0]&1<<5 | unit[1]>>3
	if layer != 0 || kind > nalLastRandom && kind != nalSequence && kind != nalSettings {
		return nil
	}
	d.payload = unescape(d.payload[:0], unit[2:])
	r := bitstream.NewReader(d.payload)
	switch kind {
	case nalSequence:
		s, err := readSequence(r)
		d.sequences[s.id] = s
		return err
	case nalSettings:
		s, err := readSettings(r)
		d.settings[s.id] = s
		return err
	}
	return d.readSlice(r, kind)
}

// unescape appends a NAL unit without the bytes that keep it from imitating a start code.
func unescape(out, unit []byte) []byte {
	for {
		at := bytes.Index(unit, []byte{0, 0, 3})
		if at < 0 {
			return append(out, unit...)
		}
		out = append(out, unit[:at+2]...)
		unit = unit[at+3:]
	}
}
