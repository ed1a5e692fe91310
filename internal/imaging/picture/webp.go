package picture

import (
	"encoding/binary"
	"image"
	"io"
	"iter"
	"time"

	"github.com/nearset-search/nearset/internal/imaging/vp8"
	"github.com/nearset-search/nearset/internal/imaging/vp8l"
)

const chunkHeader, riffHeader = 8, 12

// riffChunks yields the name and the body of each whole chunk.
func riffChunks(chunks []byte) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for rest := fields(chunks); len(rest) >= chunkHeader; {
			end := chunkHeader + int(binary.LittleEndian.Uint32(rest[4:]))
			if end > len(rest) || !yield(string(rest[:4]), rest.take(end)[chunkHeader:]) {
				return
			}
			rest.take(end & 1)
		}
	}
}

// A webpFrame is a still WebP's picture or a frame of an animation (RFC 9649).
type webpFrame struct {
	patch
	alpha, pixels []byte // the bodies of chunks
	lossless      bool
}

// readWebP reads a still's picture or an animation's first frame.
func readWebP(data []byte) (header, error) {
	chunks := data[riffHeader:]
	var canvas image.Rectangle
	var exif []byte
	var animated [][]byte
	for id, body := range riffChunks(chunks) {
		switch {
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
	if animated == nil && !first.lossless && first.rect == canvas {
		h.vp8 = first.pixels
	}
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
	for id, body := range riffChunks(chunks) {
		if id == "ALPH" {
			f.alpha = body
		}
		if id == "VP8 " || id == "VP8L" {
			f.pixels = body
			f.lossless = id == "VP8L"
			break
		}
	}
	readSize := vp8.Size
	if f.lossless {
		readSize = vp8l.Size
	}
	size, err := readSize(f.pixels)
	if err != nil {
		return f, err
	}
	if err := checkPixels(size); err != nil {
		return f, err
	}
	f.rect = image.Rectangle{corner, corner.Add(size)}
	if !canvas.Empty() && !f.rect.In(canvas) {
		return f, errOffCanvas
	}
	if !f.lossless {
		f.bytes += vp8.Memory(size)
	}
	if f.lossless || f.alpha != nil {
		f.bytes += vp8l.Memory(size, len(f.pixels)+len(f.alpha))
	}
	f.decode = f.decodeStill
	return f, nil
}

func (f webpFrame) hasAlpha() bool {
	if f.lossless {
		return vp8l.HasAlpha(f.pixels)
	}
	return f.alpha != nil
}

func (f webpFrame) decodeStill() (image.Image, error) {
	if f.lossless {
		return vp8l.Decode(f.pixels)
	}
	colour, err := vp8.Decode(f.pixels)
	if err != nil || f.alpha == nil {
		return colour, err
	}
	alpha, err := vp8l.DecodeAlpha(f.alpha, f.rect.Size())
	return &image.NYCbCrA{YCbCr: *colour, A: alpha, AStride: f.rect.Dx()}, err
}

func number24(b []byte) int { return int(b[0]) | int(b[1])<<8 | int(b[2])<<16 }

func point24(b []byte) image.Point { return image.Pt(number24(b), number24(b[3:])) }

func (v *inventory) addWebP(first webpFrame, data []byte) {
	if first.lossless {
		v.Coding = Lossless
	} else {
		v.Subsampling = image.Pt(2, 2)
	}
	v.Damaged = isCutRIFF(data)
	v.addTrailer(data[min(riffEnd(data), len(data)):])
	for id, body := range riffChunks(data[riffHeader:]) {
		switch id {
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
