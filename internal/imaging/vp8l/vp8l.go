// Package vp8l decodes lossless WebP, and the alpha planes of lossy WebP. Numbers in
// comments are sections of RFC 9649.
package vp8l

import (
	"encoding/binary"
	"errors"
	"image"
	"io"
	"slices"
	"unsafe"
)

var (
	errHeader  = errors.New("bad VP8L header")
	errCorrupt = errors.New("corrupt compressed data")
)

const (
	headerLength = 5
	sideBits     = 14
)

// Size reads the size of an image (3.4).
func Size(data []byte) (image.Point, error) {
	const signature, sideMask = 0x2f, 1<<sideBits - 1
	if len(data) < headerLength {
		return image.Point{}, io.ErrUnexpectedEOF
	}
	fields := int(binary.LittleEndian.Uint32(data[1:]))
	if version := fields >> (2*sideBits + 1); data[0] != signature || version != 0 {
		return image.Point{}, errHeader
	}
	return image.Pt(fields&sideMask+1, fields>>sideBits&sideMask+1), nil
}

// HasAlpha reports whether an image that has a Size says that it uses transparency.
func HasAlpha(data []byte) bool { return data[headerLength-1]&0x10 != 0 }

// Memory is an upper estimate of the bytes that decoding data of some length takes.
func Memory(size image.Point, length int) int64 {
	const perPixel = 6 // its own four, an alpha plane, and the small images that steer the decoding
	pixels := int64(size.X) * int64(size.Y)
	return perPixel*pixels + int64(length) + min(maxGroups, 1+pixels/4)*groupBytes
}

// Decode decodes an image.
func Decode(data []byte) (*image.NRGBA, error) {
	size, err := Size(data)
	if err != nil {
		return nil, err
	}
	pixels, err := decodeStream(data[headerLength:], size)
	if err != nil {
		return nil, err
	}
	toRGBA(pixels)
	pix := unsafe.Slice((*uint8)(unsafe.Pointer(&pixels[0])), 4*len(pixels))
	return &image.NRGBA{Pix: pix, Stride: 4 * size.X, Rect: image.Rectangle{Max: size}}, nil
}

// A pixel is alpha, red, green and blue, from its highest byte down.
type pixel = uint32

func green(p pixel) uint8 { return uint8(p >> 8) }

// toRGBAPlain puts each pixel's bytes in the order of package image.
func toRGBAPlain(pixels []pixel) {
	for i, p := range pixels {
		pixels[i] = binary.NativeEndian.Uint32([]byte{uint8(p >> 16), green(p), uint8(p), uint8(p >> 24)})
	}
}

func decodeStream(data []byte, size image.Point) ([]pixel, error) {
	r := newReader(data)
	transforms, coded, err := r.readTransforms(size)
	if err != nil {
		return nil, err
	}
	pixels := make([]pixel, size.X*size.Y)
	if err := r.readImage(pixels, coded, true); err != nil {
		return nil, err
	}
	for _, undo := range slices.Backward(transforms) {
		undo(pixels)
	}
	return pixels, nil
}

// DecodeAlpha decodes the body of an ALPH chunk, row by row (2.7.1.2).
func DecodeAlpha(chunk []byte, size image.Point) ([]uint8, error) {
	const raw, lossless = 0, 1
	if len(chunk) == 0 {
		return nil, io.ErrUnexpectedEOF
	}
	alpha := make([]uint8, size.X*size.Y)
	switch compression := chunk[0] & 3; compression {
	case raw:
		if copy(alpha, chunk[1:]) < len(alpha) {
			return nil, io.ErrUnexpectedEOF
		}
	case lossless:
		pixels, err := decodeStream(chunk[1:], size)
		if err != nil {
			return nil, err
		}
		for i, p := range pixels {
			alpha[i] = green(p)
		}
	default:
		return nil, errHeader
	}
	unfilterAlpha(alpha, size.X, chunk[0]>>2&3)
	return alpha, nil
}

func unfilterAlpha(alpha []uint8, width int, filter uint8) {
	const none, horizontal, vertical = 0, 1, 2
	if filter == none {
		return
	}
	for x := 1; x < width; x++ {
		alpha[x] += alpha[x-1]
	}
	for start := width; start < len(alpha); start += width {
		above, row := alpha[start-width:start], alpha[start:start+width]
		row[0] += above[0]
		for x := 1; x < width; x++ {
			switch filter {
			case horizontal:
				row[x] += row[x-1]
			case vertical:
				row[x] += above[x]
			default:
				row[x] += clampToByte(int(row[x-1]) + int(above[x]) - int(above[x-1]))
			}
		}
	}
}

func clampToByte(v int) uint8 { return uint8(min(max(v, 0), 255)) }
