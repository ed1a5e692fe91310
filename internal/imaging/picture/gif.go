package picture

import (
	"bytes"
	"compress/lzw"
	"errors"
	"image"
	"image/color"
	"io"
	"math/bits"
	"time"
)

// A gifFile is the blocks of a GIF (GIF89a). The standard decoder refuses files that
// browsers show, and holds all frames at once.
type gifFile struct {
	rest        fields
	screen      image.Point
	colours     []byte // the global table
	patches     []patch
	transparent bool // the first frame has a transparent index, or one is disposed of
	depth       int
	comments    [][]byte
	xmp         []byte
	ended       bool
}

// gifControl is a graphic control extension, which applies to the next frame.
type gifControl struct {
	disposal    disposal
	delay       time.Duration
	transparent int // an index, or -1
}

// readGIF reads the first frame.
func readGIF(data []byte) (header, error) {
	first := parseGIF(data, 1)
	if len(first.patches) == 0 {
		if err := checkPixels(first.screen); err != nil && len(data) >= 13 {
			return header{}, err
		}
		return header{}, io.ErrUnexpectedEOF
	}
	p := first.patches[0]
	canvas := image.Rectangle{Max: first.screen}
	h := canvasHeader(canvas.Sub(p.rect.Min), orientation{}, p.bytes, &jfif, p.decode)
	h.frames = func() []frameHeader {
		if patches := parseGIF(data, maxFrames+1).patches; len(patches) > 1 {
			return animate(canvas.Max, orientation{}, patches)
		}
		return nil
	}
	h.describe = func(v *inventory) {
		g := parseGIF(data, maxFrames+1)
		v.Coding, v.Depth = Palette, g.depth
		v.Transparent = g.transparent || p.rect != canvas
		v.Damaged = !g.ended && len(g.patches) <= maxFrames
		for _, comment := range g.comments {
			v.addComment(string(comment))
		}
		v.addXMP(g.xmp)
		v.addTrailer(g.rest)
	}
	return h, nil
}

func parseGIF(data []byte, frames int) *gifFile {
	const extension, frame, trailer = '!', ',', ';'
	g := &gifFile{rest: data[6:]}
	g.screen = g.point()
	flags := g.rest.number(1)
	g.rest.take(2) // the background colour and the aspect ratio, which browsers ignore
	g.colours = g.colourTable(flags)
	control := gifControl{transparent: -1}
	for len(g.rest) > 0 && len(g.patches) < frames && !g.ended {
		switch g.rest.number(1) { // stray bytes between blocks are stepped over
		case extension:
			g.extension(&control)
		case frame:
			g.frame(control)
			control = gifControl{transparent: -1}
		case trailer:
			g.ended = true
		}
	}
	return g
}

func (g *gifFile) point() image.Point {
	number := func() int { return int(bits.ReverseBytes16(uint16(g.rest.number(2)))) }
	return image.Pt(number(), number())
}

func (g *gifFile) colourTable(flags int) []byte {
	if flags&0x80 == 0 {
		return nil
	}
	return g.rest.take(3 << (1 + flags&7))
}

// blocks takes a chain of sub-blocks, as stored, and reports whether it is whole.
func (g *gifFile) blocks() (chain fields, whole bool) {
	end := 0
	for end < len(g.rest) && g.rest[end] != 0 {
		end += 1 + int(g.rest[end])
	}
	whole = end < len(g.rest)
	return g.rest.take(end + 1), whole
}

// joinBlocks returns the content of a chain of sub-blocks.
func joinBlocks(chain fields) []byte {
	joined := make([]byte, 0, len(chain))
	for len(chain) > 0 {
		joined = append(joined, chain.take(chain.number(1))...)
	}
	return joined
}

func (g *gifFile) extension(control *gifControl) {
	const graphicControl, comment, xmpHead = 0xf9, 0xfe, "\x0bXMP DataXMP"
	label := g.rest.number(1)
	body, _ := g.blocks()
	switch {
	case label == graphicControl && len(body) >= 5:
		flags := body[1]
		hundredths := int(body[2]) | int(body[3])<<8
		*control = gifControl{delay: time.Duration(hundredths) * 10 * time.Millisecond, transparent: -1}
		control.disposal = [8]disposal{2: erase, 3: restore, 4: restore}[flags>>2&7]
		if flags&1 != 0 {
			control.transparent = int(body[4])
		}
	case label == comment && len(g.comments) < maxNotes:
		g.comments = append(g.comments, joinBlocks(body))
	case has(body, 0, xmpHead):
		// The packet is not cut into sub-blocks; a run of descending bytes follows it.
		g.xmp, _, _ = bytes.Cut(body[len(xmpHead):], []byte{1, 0xff})
	}
}

func (g *gifFile) frame(control gifControl) {
	corner := g.point()
	size := g.point()
	flags := g.rest.number(1)
	f := gifFrame{size: size, interlaced: flags&0x40 != 0, transparent: control.transparent, colours: g.colours}
	if local := g.colourTable(flags); local != nil {
		f.colours = local
	}
	f.literalBits = g.rest.number(1)
	f.data, f.whole = g.blocks()
	if len(f.data) == 0 {
		return
	}
	rect := image.Rectangle{corner, corner.Add(size)}
	if len(g.patches) == 0 {
		g.screen = image.Pt(max(g.screen.X, rect.Max.X), max(g.screen.Y, rect.Max.Y)) // as browsers do
		g.transparent = control.transparent >= 0
	} else if g.patches[len(g.patches)-1].disposal != leave {
		g.transparent = true
	}
	g.depth = max(g.depth, bits.Len(uint(len(f.colours)/3))-1)
	g.patches = append(g.patches, patch{
		rect: rect, delay: control.delay, disposal: control.disposal,
		bytes: pixelsIn(size) + int64(len(f.data)), decode: f.decode,
	})
}

type gifFrame struct {
	size              image.Point
	colours           []byte
	transparent       int
	literalBits       int
	data              fields
	interlaced, whole bool
}

func (f gifFrame) decode() (image.Image, error) {
	if f.colours == nil {
		return nil, errors.New("a frame has no colour table")
	}
	palette := paletteOf(f.colours)
	if f.transparent >= 0 {
		palette[f.transparent] = color.NRGBA{}
	}
	img := image.NewPaletted(image.Rectangle{Max: f.size}, palette)
	indices := lzw.NewReader(bytes.NewReader(joinBlocks(f.data)), lzw.LSB, f.literalBits)
	passes := []struct{ first, step int }{{0, 1}}
	if f.interlaced {
		passes = []struct{ first, step int }{{0, 8}, {4, 8}, {2, 4}, {1, 2}}
	}
	missing := f.size.Y
	for _, pass := range passes {
		for y := pass.first; y < f.size.Y; y += pass.step {
			row := img.Pix[y*img.Stride:][:f.size.X]
			if _, err := io.ReadFull(indices, row); err != nil {
				if f.whole || !isShortTail(missing, f.size.Y) {
					return nil, err
				}
				copy(row, img.Pix[(y-1)*img.Stride:])
			}
			missing--
		}
	}
	return img, nil
}
