package picture

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"hash/crc32"
	"image"
	"io"
	"iter"
	"strings"
	"time"

	"github.com/klauspost/compress/zlib"
)

// A pngChunk is a chunk of a PNG file (ISO/IEC 15948). It has no checksum if the file ends in it.
type pngChunk struct {
	kind     string
	body     fields
	checksum []byte
	rest     []byte // of the file
}

func pngChunks(data []byte) iter.Seq[pngChunk] {
	return func(yield func(pngChunk) bool) {
		for rest := fields(data); len(rest) >= 8; {
			length := rest.number(4)
			c := pngChunk{kind: string(rest.take(4)), body: rest.take(length), checksum: rest.take(4)}
			c.rest = rest
			if !yield(c) || c.kind == "IEND" {
				return
			}
		}
	}
}

func (c pngChunk) isCut() bool { return len(c.checksum) < 4 }

func (c pngChunk) isCorrupt() bool {
	sum := crc32.Update(crc32.ChecksumIEEE([]byte(c.kind)), crc32.IEEETable, c.body)
	return !c.isCut() && sum != binary.BigEndian.Uint32(c.checksum)
}

var errPNGChecksum = errors.New("invalid checksum")

// readPNG reads the default image of an animated PNG, as a browser without animation
// does. As in browsers, only a fault in the chunks that hold the picture is an error.
func readPNG(data []byte) (header, error) {
	const signature = 8
	chunks := data[signature:]
	var img pngImage
	var exif []byte
	animated := false
	for c := range pngChunks(chunks) {
		switch c.kind {
		case "IHDR", "PLTE":
			if c.isCorrupt() {
				return header{}, errPNGChecksum
			}
			if err := img.set(c); err != nil {
				return header{}, err
			}
		case "tRNS":
			img.transparency = c.body
		case "IDAT":
			if img.chunks == nil {
				img.chunks = chunks[len(chunks)-len(c.rest)-len(c.checksum)-len(c.body)-8:]
			}
		case "eXIf":
			exif = c.body
		case "acTL":
			animated = true
		case "CgBI":
			return header{}, unsupported("PNG as Xcode rewrites it for apps")
		}
	}
	const densest = 8 * 1032 // pixels of one bit in a byte of deflate
	if img.depth == 0 || img.chunks == nil || checkPixels(img.size) == nil && pixelsIn(img.size) > densest*int64(len(data)) {
		return header{}, io.ErrUnexpectedEOF
	}
	h := wholeHeader(img.size, firstIFD(exif).orientation(), img.memory(), img.decode)
	h.describe = func(v *inventory) { v.addPNG(img, chunks) }
	if animated {
		h.frames = func() []frameHeader { return img.frames(chunks, h) }
	}
	return h, nil
}

// frames lists the frames of an animated PNG. A default image that is not one of them comes first.
func (p pngImage) frames(chunks []byte, still header) (frames []frameHeader) {
	var patches []patch
	for c := range pngChunks(chunks) {
		if c.kind == "IDAT" && patches == nil && frames == nil {
			frames = []frameHeader{{header: still}}
		}
		if c.kind != "fcTL" || len(patches) > maxFrames {
			continue
		}
		control, frame := c.body, p
		control.take(4) // the sequence number
		frame.size = image.Pt(control.number(4), control.number(4))
		frame.chunks = c.rest
		corner := image.Pt(control.number(4), control.number(4))
		rect := image.Rectangle{corner, corner.Add(frame.size)}
		if rect.Empty() || !rect.In(image.Rectangle{Max: p.size}) {
			frames = append(frames, animate(p.size, still.orientation, patches)...)
			return append(frames, frameHeader{err: errOffCanvas})
		}
		patches = append(patches, patch{
			rect:     rect,
			delay:    time.Duration(control.number(2)) * time.Second / time.Duration(cmp.Or(control.number(2), 100)),
			disposal: disposal(control.number(1)),
			replaces: control.number(1) == 0,
			bytes:    frame.memory(),
			decode:   frame.decode,
		})
	}
	return append(frames, animate(p.size, still.orientation, patches)...)
}

func (v *inventory) addPNG(img pngImage, chunks []byte) {
	v.Coding, v.Depth = Lossless, img.depth
	if img.colourType == pngPalette {
		v.Coding = Palette
	}
	v.Transparent = img.hasAlpha() || img.hasTransparency() || v.Frames > 1
	var ended, profiled bool
	var spaces []pngChunk
	for c := range pngChunks(chunks) {
		// Strict programs refuse the file for any bad checksum. One in the picture stops its decoding.
		v.Damaged = v.Damaged || c.kind != "IDAT" && c.isCorrupt()
		switch c.kind {
		case "IEND":
			ended = !c.isCut()
			v.addTrailer(c.rest)
		case "eXIf":
			v.addEXIF(firstIFD(c.body))
		case "iCCP":
			_, compressed, _ := bytes.Cut(c.body, []byte{0, 0})
			v.addProfile(v.inflate(compressed))
			profiled = true
		case "sRGB":
			profiled = true
		case "cICP":
			v.addPNGSpace(c)
		case "gAMA", "cHRM":
			spaces = append(spaces[max(len(spaces)-1, 0):], c) // a file has one of each at most
		case "tEXt", "zTXt", "iTXt":
			v.addPNGText(c)
		case "IDAT", "fdAT", "PLTE", "sPLT", "hIST":
		default:
			v.addUnknown(c.body)
		}
	}
	v.Damaged = v.Damaged || !ended
	if !profiled { // which overrides these
		for _, c := range spaces {
			v.addPNGSpace(c)
		}
	}
}

// inflate unpacks metadata. What is broken, or too much, is returned as it is.
func (v *inventory) inflate(compressed []byte) []byte {
	const mostPerFile = 4 << 20
	reader, err := zlib.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return compressed
	}
	unpacked, err := io.ReadAll(io.LimitReader(reader, int64(mostPerFile-v.inflated)))
	v.inflated += len(unpacked)
	if err != nil || v.inflated == mostPerFile {
		return compressed
	}
	return unpacked
}

func (v *inventory) addPNGText(c pngChunk) {
	if len(c.body) > maxXMPBytes {
		v.add(OtherNotes, c.body)
		return
	}
	name, rest, _ := bytes.Cut(c.body, []byte{0})
	text := fields(rest)
	switch c.kind {
	case "zTXt":
		text.take(1)
		text = v.inflate(text)
	case "iTXt":
		compressed := text.number(2)>>8 == 1
		for range 2 { // the language, and the name in it
			_, text, _ = bytes.Cut(text, []byte{0})
		}
		if compressed {
			text = v.inflate(text)
		}
	}
	switch keyword := strings.ToLower(string(name)); keyword {
	case "xml:com.adobe.xmp":
		v.addXMP(text)
	case "raw profile type xmp":
		v.addXMP(rawProfile(text))
	case "raw profile type exif", "raw profile type app1":
		v.addEXIF(firstIFD(rawProfile(text)))
	case "raw profile type iptc", "raw profile type 8bim":
		v.addIPTC(rawProfile(text))
		v.addPhotoshop(rawProfile(text))
	case "software":
		v.Software = cmp.Or(v.Software, shortText(string(text)))
	case "creation time":
		v.addTime(string(text))
	case "title", "description", "comment":
		v.addComment(string(text))
	case "author", "copyright":
		v.addText(Credit, string(text))
	default:
		// Converters and thumbnailers record their work under these prefixes.
		if !has([]byte(keyword), 0, "date:", "jpeg:", "png:", "icc:", "exif:", "thumb::", "create-date", "modify-date") {
			v.addField(OtherNotes, keyword, string(text))
		}
	}
}

// rawProfile decodes ImageMagick's form of metadata: a name, a length, and lines of hexadecimal.
func rawProfile(text []byte) []byte {
	var profile []byte
	skipped := 0
	for word := range bytes.FieldsSeq(text) {
		if skipped < 2 {
			skipped++
			continue
		}
		profile, _ = hex.AppendDecode(profile, word) // as far as it goes
	}
	return profile
}
