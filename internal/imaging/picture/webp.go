package picture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"io"

	"github.com/bep/imagemeta"
	"golang.org/x/image/webp"
)

// A webpFrame is a still WebP's picture or an animation's first.
type webpFrame struct {
	canvas        image.Point // zero without an extended header
	offset        image.Point
	alpha, pixels []byte // chunks, with their headers
	exif          []byte
}

const chunkHeader = 8

func readWebP(data []byte) (header, error) {
	var frame webpFrame
	if frame.find(data[12:], false); frame.pixels == nil {
		return header{}, io.ErrUnexpectedEOF
	}
	c, err := webp.DecodeConfig(webpFile(frame.pixels))
	if err != nil {
		return header{}, err
	}
	size := sizeOf(c)
	if frame.canvas == (image.Point{}) {
		frame.canvas = size
	}
	if !(image.Rectangle{Max: size}).Add(frame.offset).In(image.Rectangle{Max: frame.canvas}) {
		return header{}, errors.New("the picture is larger than its canvas")
	}
	memory := 2*pixelsIn(size.Add(image.Pt(16, 16))) + int64(len(frame.pixels))
	if frame.alpha != nil || has(frame.pixels, 0, "VP8L") {
		memory += 7*pixelsIn(size) + 64<<20 // RGBA, packed palette indices, and Huffman trees
	}
	return header{frame.canvas, exifOrientation(frame.exif, imagemeta.TIFF), &whole{bytes: memory, decode: func() (raster, error) {
		img, err := webp.Decode(frame.still(size))
		if err != nil {
			return raster{}, err
		}
		return rasterOf(img, image.Rectangle{Max: frame.canvas}.Sub(frame.offset), &video601), nil
	}}}, nil
}

// find walks RIFF chunks, and those of the first frame among them.
func (f *webpFrame) find(chunks []byte, inFrame bool) {
	for len(chunks) >= chunkHeader {
		end := chunkHeader + int64(binary.LittleEndian.Uint32(chunks[4:]))
		if end > int64(len(chunks)) {
			return
		}
		chunk, body := chunks[:end], chunks[chunkHeader:end]
		chunks = chunks[min(end+end&1, int64(len(chunks))):]
		switch id := string(chunk[:4]); {
		case id == "EXIF":
			f.exif = bytes.TrimPrefix(body, []byte("Exif\x00\x00")) // copied from a JPEG by many writers
		case f.pixels != nil:
		case id == "VP8X" && len(body) >= 10:
			f.canvas = point24(body[4:]).Add(image.Pt(1, 1))
		case id == "ANMF" && len(body) >= 16 && !inFrame:
			f.offset = point24(body).Mul(2)
			f.find(body[16:], true)
		case id == "ALPH":
			f.alpha = chunk
		case id == "VP8 ", id == "VP8L":
			f.pixels = chunk
		}
	}
}

func point24(b []byte) image.Point {
	return image.Pt(int(b[0])|int(b[1])<<8|int(b[2])<<16, int(b[3])|int(b[4])<<8|int(b[5])<<16)
}

// still makes a file of the frame alone, as the decoder reads no animation.
func (f *webpFrame) still(size image.Point) io.Reader {
	if f.alpha == nil || has(f.pixels, 0, "VP8L") {
		return webpFile(f.pixels)
	}
	const withAlpha = "VP8X\x0a\x00\x00\x00\x10\x00\x00\x00"
	w, h := size.X-1, size.Y-1
	return webpFile(append([]byte(withAlpha), byte(w), byte(w>>8), 0, byte(h), byte(h>>8), 0), f.alpha, f.pixels)
}

func webpFile(chunks ...[]byte) io.Reader {
	head := []byte("RIFF....WEBP")
	parts, length := []io.Reader{bytes.NewReader(head)}, 4
	for _, chunk := range chunks {
		padding := make([]byte, len(chunk)&1)
		parts = append(parts, bytes.NewReader(chunk), bytes.NewReader(padding))
		length += len(chunk) + len(padding)
	}
	binary.LittleEndian.PutUint32(head[4:], uint32(length))
	return io.MultiReader(parts...)
}
