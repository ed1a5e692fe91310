package picture

import (
	"bytes"
	"encoding/binary"
	"image"
	"io"
	"iter"
	"time"

	"golang.org/x/image/webp"

	"github.com/nearset-search/nearset/internal/imaging/system"
)

const chunkHeader = 8

// riffChunks yields the name of each whole chunk, and the chunk with its header.
func riffChunks(chunks []byte) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for rest := fields(chunks); len(rest) >= chunkHeader; {
			end := chunkHeader + int(binary.LittleEndian.Uint32(rest[4:]))
			if end > len(rest) || !yield(string(rest[:4]), rest.take(end)) {
				return
			}
			rest.take(end & 1)
		}
	}
}

// A webpFrame is a still WebP's picture or a frame of an animation (RFC 9649).
type webpFrame struct {
	patch
	alpha, pixels []byte // chunks, with their headers
}

// readWebP reads a still's picture or an animation's first frame.
func readWebP(data []byte) (header, error) {
	const riffHeader = 12
	chunks := data[riffHeader:]
	var canvas image.Rectangle
	var exif []byte
	var animated [][]byte
	for id, chunk := range riffChunks(chunks) {
		switch body := chunk[chunkHeader:]; {
		case id == "EXIF":
			exif = body
		case id == "VP8X" && len(body) >= 10:
			canvas.Max = point24(body[4:]).Add(image.Pt(1, 1))
		case id == "ANMF" && len(body) >= 16 && len(animated) <= maxFrames:
			animated = append(animated, body)
		}
	}
	first, err := readWebPFrame(chunks, image.Point{}, canvas)
	if animated != nil {
		first, err = readAnimatedFrame(animated[0], canvas)
	}
	if err != nil {
		return header{}, err
	}
	if canvas.Empty() {
		canvas = first.rect
	}
	h := canvasHeader(canvas.Sub(first.rect.Min), firstIFD(exif).orientation(), first.bytes, &video601, first.decode)
	h.describe = func(v *inventory) {
		v.Transparent = first.hasAlpha() || first.rect != canvas || len(animated) > 1
		v.addWebP(first, data)
	}
	if len(animated) > 1 || animated != nil && isCutRIFF(data) {
		h.frames = func() []frameHeader { return webpFrames(animated, canvas, h.orientation, isCutRIFF(data)) }
	}
	return h, nil
}

func riffEnd(data []byte) int { return chunkHeader + int(binary.LittleEndian.Uint32(data[4:])) }

func isCutRIFF(data []byte) bool { return riffEnd(data) > len(data) }

func webpFrames(bodies [][]byte, canvas image.Rectangle, o orientation, cut bool) []frameHeader {
	var patches []patch
	for _, body := range bodies {
		frame, err := readAnimatedFrame(body, canvas)
		if err != nil {
			return append(animate(canvas.Max, o, patches), frameHeader{err: err})
		}
		patches = append(patches, frame.patch)
	}
	if cut {
		return append(animate(canvas.Max, o, patches), frameHeader{err: io.ErrUnexpectedEOF})
	}
	return animate(canvas.Max, o, patches)
}

func readAnimatedFrame(body []byte, canvas image.Rectangle) (webpFrame, error) {
	frame, err := readWebPFrame(body[16:], point24(body).Mul(2), canvas)
	frame.delay = time.Duration(number24(body[12:])) * time.Millisecond
	frame.replaces = body[15]&2 != 0
	if body[15]&1 != 0 {
		frame.disposal = erase
	}
	return frame, err
}

func readWebPFrame(chunks []byte, corner image.Point, canvas image.Rectangle) (f webpFrame, err error) {
	for id, chunk := range riffChunks(chunks) {
		if id == "ALPH" {
			f.alpha = chunk
		}
		if id == "VP8 " || id == "VP8L" {
			f.pixels = chunk
			break
		}
	}
	if f.pixels == nil {
		return f, io.ErrUnexpectedEOF
	}
	c, err := webp.DecodeConfig(bytes.NewReader(webpFile(f.pixels)))
	if err != nil {
		return f, err
	}
	size := sizeOf(c)
	if err := checkPixels(size); err != nil {
		return f, err
	}
	f.rect = image.Rectangle{corner, corner.Add(size)}
	if !canvas.Empty() && !f.rect.In(canvas) {
		return f, errOffCanvas
	}
	f.bytes = 2*pixelsIn(size.Add(image.Pt(16, 16))) + 2*int64(len(f.pixels)+len(f.alpha))
	if f.alpha != nil || f.isLossless() {
		f.bytes += 7*pixelsIn(size) + 64<<20 // RGBA, packed palette indices, and Huffman trees
	}
	f.decode = f.decodeStill
	return f, nil
}

func (f webpFrame) isLossless() bool { return has(f.pixels, 0, "VP8L") }

func (f webpFrame) hasAlpha() bool {
	if f.isLossless() {
		return f.pixels[chunkHeader+4]&0x10 != 0
	}
	return f.alpha != nil
}

// decodeStill gives the same pixels with either decoder.
func (f webpFrame) decodeStill() (image.Image, error) {
	file := f.still()
	if f.isLossless() {
		if img, ok := system.LosslessWebP(file, f.rect.Size()); ok {
			return img, nil
		}
	} else if f.alpha == nil {
		if img, ok := system.LossyWebP(file, f.rect.Size()); ok {
			return img, nil
		}
	}
	return webp.Decode(bytes.NewReader(file))
}

// still makes a file of the frame alone, as the decoder reads no animation.
func (f webpFrame) still() []byte {
	if f.alpha == nil || f.isLossless() {
		return webpFile(f.pixels)
	}
	const withAlpha = "VP8X\x0a\x00\x00\x00\x10\x00\x00\x00"
	w, h := f.rect.Dx()-1, f.rect.Dy()-1
	return webpFile(append([]byte(withAlpha), byte(w), byte(w>>8), 0, byte(h), byte(h>>8), 0), f.alpha, f.pixels)
}

func webpFile(chunks ...[]byte) []byte {
	file := []byte("RIFF....WEBP")
	for _, chunk := range chunks {
		file = append(file, chunk...)
		file = append(file, make([]byte, len(chunk)&1)...)
	}
	binary.LittleEndian.PutUint32(file[4:], uint32(len(file)-chunkHeader))
	return file
}

func number24(b []byte) int { return int(b[0]) | int(b[1])<<8 | int(b[2])<<16 }

func point24(b []byte) image.Point { return image.Pt(number24(b), number24(b[3:])) }

func (v *inventory) addWebP(first webpFrame, data []byte) {
	if first.isLossless() {
		v.Coding = Lossless
	} else {
		v.Subsampling = image.Pt(2, 2)
	}
	v.Damaged = isCutRIFF(data)
	v.addTrailer(data[min(riffEnd(data), len(data)):])
	for id, chunk := range riffChunks(data[12:]) {
		switch body := chunk[chunkHeader:]; id {
		case "EXIF":
			v.addEXIF(firstIFD(body))
		case "XMP ":
			v.addXMP(body)
		case "ICCP":
			v.addProfile(body)
		case "VP8 ", "VP8L", "ALPH", "ANMF":
		default:
			v.addUnknown(body)
		}
	}
}
