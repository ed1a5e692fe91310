package fingerprint

import (
	"bytes"
	"image"

	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/imaging/plane"
)

const (
	thumbnailSide  = 32
	thumbnailBytes = 4 + 3 + thumbnailSide*thumbnailSide

	contentSteps = 255 // in which the content's bounds are stored
)

var thumbnailSize = image.Pt(thumbnailSide, thumbnailSide)

// A thumbnail is a picture without its plain margins, squeezed into a square. It
// matches pictures that have too few keypoints, and checks what keypoints suggest.
type thumbnail struct {
	content image.Rectangle // in contentSteps of the frame
	colour  [3]uint8        // the mean red, green and blue
	luma    []uint8
}

func newThumbnail(pic *picture.Picture, luma plane.Plane) thumbnail {
	content := contentOf(luma)
	cut := plane.New(content.Size())
	for y := range cut.Height {
		copy(cut.Row(y), luma.Row(content.Min.Y + y)[content.Min.X:])
	}
	inSteps := func(p image.Point) image.Point {
		return image.Pt((p.X*contentSteps+luma.Width/2)/luma.Width, (p.Y*contentSteps+luma.Height/2)/luma.Height)
	}
	t := thumbnail{content: image.Rectangle{Min: inSteps(content.Min), Max: inSteps(content.Max)}}
	for _, v := range cut.Scaled(thumbnailSize, plane.Bilinear).Pix {
		t.luma = append(t.luma, uint8(v+0.5))
	}
	const stride = 61 // a prime, so that the samples do not line up
	for c, channel := range [][]uint8{pic.R, pic.G, pic.B} {
		sum, count := 0, 0
		for i := 0; i < len(channel); i += stride {
			sum += int(channel[i])
			count++
		}
		t.colour[c] = uint8(sum / count)
	}
	return t
}

// contentOf returns what is left of a picture when plain lines are peeled from its
// sides. A picture that is plain lines all through, as a flag or a clear sky is, stays whole.
func contentOf(luma plane.Plane) image.Rectangle {
	const (
		plainRange   = 14 // grey levels that a line of a margin may span
		leastContent = 6  // a sixth of each dimension
	)
	isPlain := func(x0, y0, x1, y1 int) bool {
		line := luma.Summarise(image.Rect(x0, y0, x1, y1))
		return line.High-line.Low <= plainRange
	}
	r := luma.Bounds()
	for before := (image.Rectangle{}); r != before; {
		before = r
		if isPlain(r.Min.X, r.Min.Y, r.Max.X, r.Min.Y+1) {
			r.Min.Y++
		}
		if !r.Empty() && isPlain(r.Min.X, r.Max.Y-1, r.Max.X, r.Max.Y) {
			r.Max.Y--
		}
		if !r.Empty() && isPlain(r.Min.X, r.Min.Y, r.Min.X+1, r.Max.Y) {
			r.Min.X++
		}
		if !r.Empty() && isPlain(r.Max.X-1, r.Min.Y, r.Max.X, r.Max.Y) {
			r.Max.X--
		}
		if r.Dx()*leastContent <= luma.Width || r.Dy()*leastContent <= luma.Height {
			return luma.Bounds()
		}
	}
	return r
}

func (t thumbnail) append(data []byte) []byte {
	data = append(data, byte(t.content.Min.X), byte(t.content.Min.Y), byte(t.content.Max.X), byte(t.content.Max.Y))
	data = append(data, t.colour[:]...)
	return append(data, t.luma...)
}

// readThumbnail takes a stored fingerprint.
func readThumbnail(stored []byte) (thumbnail, bool) {
	if len(stored) < headerBytes+thumbnailBytes {
		return thumbnail{}, false
	}
	data := stored[headerBytes:]
	t := thumbnail{
		content: image.Rectangle{Min: image.Pt(int(data[0]), int(data[1])), Max: image.Pt(int(data[2]), int(data[3]))},
		colour:  [3]uint8(data[4:]),
		luma:    bytes.Clone(data[7:thumbnailBytes]), // so as not to hold the block that it is in
	}
	return t, !t.content.Empty()
}

func (t thumbnail) plane() plane.Plane {
	return plane.FromBytes(t.luma, thumbnailSide, image.Rectangle{Max: thumbnailSize})
}

// toFrame takes a place in the thumbnail to its place in the picture.
func (t thumbnail) toFrame() plane.Projection {
	fraction := func(p image.Point) plane.Place {
		return plane.Place{X: float64(p.X) / contentSteps, Y: float64(p.Y) / contentSteps}
	}
	return plane.Stretch(fraction(t.content.Size()), fraction(t.content.Min))
}

// FrameBytes is the length of a Frame.
const FrameBytes = thumbnailSide * thumbnailSide

// Frame returns the whole picture in grey, margins and all, as a vector of package vector.
func (f *Fingerprint) Frame() []byte { return f.thumbnail.frame() }

// LoadFrame is Load and Frame, but quicker. It is a mid grey for bytes that Make did not return.
func LoadFrame(data []byte) []byte {
	t, ok := readThumbnail(data)
	if !ok {
		return make([]byte, FrameBytes)
	}
	return t.frame()
}

func (t thumbnail) frame() []byte {
	luma := t.plane()
	if toFrame := t.toFrame(); toFrame != plane.Identity {
		luma = plane.Warp(thumbnailSize, toFrame.Inverse(), luma)[0]
	}
	frame := make([]byte, FrameBytes)
	for i, level := range luma.Pix {
		frame[i] = byte(max(int(level+0.5), 1) - 128)
	}
	return frame
}
