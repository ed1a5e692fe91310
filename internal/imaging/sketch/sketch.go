// Package sketch decides whether two images are the same picture. An image is
// stored as a small thumbnail (Make). Vectors derived from it find candidates
// (Keys), and Verify lays two thumbnails over each other and compares them.
// docs/duplicates.md explains each step.
package sketch

import (
	"image"

	"github.com/nearset-search/nearset/internal/imaging/picture"
)

const (
	// Side is the longer side of the picture that Make takes.
	Side = 192
	// Revision changes whenever Make's bytes do.
	Revision = 2
)

// The stored form: a header, two planes of colour differences, and the luma. The
// planes are square whatever the picture's shape, and show only its content.
const (
	headerSize = 7 // width, height; the content's left, top, right, bottom; sharpness
	colourSide = 8
	lumaSide   = 56
	colourSize = colourSide * colourSide
	size       = headerSize + 2*colourSize + lumaSide*lumaSide
)

// A thumbnail is a sketch that has been read.
type thumbnail struct {
	frame     image.Point
	content   image.Rectangle // the frame without its plain margins
	sharpness uint8
	blue, red []uint8 // B−Y and R−Y, halved, plus 128
	luma      plane
}

// Make returns the sketch of a picture whose longer side is Side.
func Make(pic *picture.Picture) []byte {
	r := content(pic.Grey(), pic.Width, pic.Height)
	s := append(make([]byte, 0, size), byte(pic.Width), byte(pic.Height),
		byte(r.Min.X), byte(r.Min.Y), byte(r.Max.X), byte(r.Max.Y), sharpness(pic, r))
	s = appendColour(s, pic.B, pic, r)
	s = appendColour(s, pic.R, pic, r)

	luma := newPlane(r.Dx(), r.Dy())
	for y := range r.Dy() {
		widen(luma.row(y), pic.Grey()[(r.Min.Y+y)*pic.Width+r.Min.X:])
	}
	for _, v := range luma.scaled(lumaSide, 1).pix {
		s = append(s, byte(v+0.5))
	}
	return s
}

// read reports false for bytes that Make cannot have written.
func read(s []byte) (thumbnail, bool) {
	if len(s) != size {
		return thumbnail{}, false
	}
	point := func(at int) image.Point { return image.Pt(int(s[at]), int(s[at+1])) }
	t := thumbnail{
		frame:     point(0),
		content:   image.Rectangle{Min: point(2), Max: point(4)},
		sharpness: s[6],
		blue:      s[headerSize:][:colourSize],
		red:       s[headerSize+colourSize:][:colourSize],
		luma:      squareOf(s[headerSize+2*colourSize:], lumaSide),
	}
	return t, !t.content.Empty() && t.content.In(image.Rectangle{Max: t.frame})
}

// framing maps places in the content to places in the frame.
func (t thumbnail) framing() affine {
	w, h := float32(t.frame.X), float32(t.frame.Y)
	return affine{
		xx: float32(t.content.Dx()) / w, x: float32(t.content.Min.X) / w,
		yy: float32(t.content.Dy()) / h, y: float32(t.content.Min.Y) / h,
	}
}

// spot returns the index in pic of the middle of cell (x, y) of an n×n grid over r.
func spot(pic *picture.Picture, r image.Rectangle, x, y, n int) int {
	return (r.Min.Y+(2*y+1)*r.Dy()/(2*n))*pic.Width + r.Min.X + (2*x+1)*r.Dx()/(2*n)
}

// sharpness is 128 times the ratio of the luma's curvature over one pixel to that over three.
func sharpness(pic *picture.Picture, r image.Rectangle) byte {
	const spots, far = 32, 3
	if r = r.Inset(far); r.Empty() {
		return 0
	}
	grey := pic.Grey()
	curvature := func(i, d int) int {
		c := int(grey[i-d]) + int(grey[i+d]) + int(grey[i-d*pic.Width]) + int(grey[i+d*pic.Width]) - 4*int(grey[i])
		return max(c, -c)
	}
	fine, coarse := 0, 1
	for y := range spots {
		for x := range spots {
			i := spot(pic, r, x, y, spots)
			fine, coarse = fine+curvature(i, 1), coarse+curvature(i, far)
		}
	}
	return byte(min(128*fine/coarse, 255))
}
