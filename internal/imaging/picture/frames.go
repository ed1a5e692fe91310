package picture

import (
	"bytes"
	"fmt"
	"image"
	"iter"
	"time"
)

// Frame is a frame of an animation, as a viewer shows it, or a page. It is upright,
// and its picture is always laid on white.
type Frame struct {
	*Picture
	Alpha  []uint8       // a plane like the picture's, or nil if the frame is opaque
	Delay  time.Duration // until the next frame; 0 for a page
	Native image.Point   // the size before any reduction
}

// maxFrames bounds the frames that are read from one file.
const maxFrames = 10_000

var errTooManyFrames = refusal(fmt.Sprintf("the file has more than %d frames", maxFrames))

// A frameHeader is the header of a frame or page, or the reason why it has none.
// The frames of one list are decoded in order.
type frameHeader struct {
	header
	delay time.Duration
	err   error
}

func (f *File) frameHeaders() []frameHeader {
	var frames []frameHeader
	if f.frames != nil {
		frames = f.frames()
	}
	if len(frames) == 0 {
		return []frameHeader{{header: f.header}}
	}
	if len(frames) > maxFrames {
		return append(frames[:maxFrames], frameHeader{err: errTooManyFrames})
	}
	return frames
}

// Frames decodes every frame or page in turn, at its native size if side is 0, or else
// reduced by the mean over each pixel's area until no side is longer. A frame that
// cannot be decoded ends the sequence with an error.
func (f *File) Frames(side int) iter.Seq2[*Frame, error] {
	return func(yield func(*Frame, error) bool) {
		frames := f.frameHeaders()
		for i, h := range frames {
			frame, err := h.decode(f.Format, side)
			if err != nil && len(frames) > 1 {
				err = fmt.Errorf("frame %d of %d: %w", i+1, len(frames), err)
			}
			if !yield(frame, err) || err != nil {
				return
			}
		}
	}
}

// FramesMemory is an upper estimate of the bytes that Frames(side) needs at its peak,
// beyond the file itself, if each frame is dropped before the one after next.
func (f *File) FramesMemory(side int) (peak int64) {
	const perPixel = 14 // four planes, their turned copies, the frame before, and grey planes
	for _, h := range f.frameHeaders() {
		if h.err != nil || h.checkLimits() != nil {
			break
		}
		size, detail := h.reduction(side)
		source := h.source.memory(image.Rectangle{Max: h.stored}, detail)
		peak = max(peak, source+2*perEdgePixel*int64(h.stored.X+h.stored.Y)+perPixel*pixelsIn(size))
	}
	return peak
}

// reduction returns the size of a frame for side, and the samples along its longer side
// to decode. A JPEG's reduced samples are means of squares that straddle the edges of
// the result's pixels, which shows unless they are much smaller than those.
func (h header) reduction(side int) (size image.Point, detail int) {
	const oversampling = 4
	native := max(h.stored.X, h.stored.Y)
	if side <= 0 || side >= native {
		side = native
	}
	return fit(h.stored, side), oversampling * side
}

func (h frameHeader) decode(format string, side int) (frame *Frame, err error) {
	defer explain(format, &err)
	if h.err != nil {
		return nil, h.err
	}
	if err := h.checkLimits(); err != nil {
		return nil, err
	}
	whole := image.Rectangle{Max: h.stored}
	size, detail := h.reduction(side)
	defer h.source.release()
	decoded, err := h.source.raster(whole, detail)
	if err != nil {
		return nil, err
	}
	frame = &Frame{Delay: h.delay, Native: h.orientation.size(h.stored)}
	if decoded.layered == nil {
		frame.Picture = h.orientation.apply(decoded.picture(whole, size))
		return frame, nil
	}
	p := newPicture(size)
	alpha := make([]uint8, size.X*size.Y)
	decoded.layered(white).resample(whole, size, p.R, p.G, p.B, alpha)
	frame.Picture = h.orientation.apply(p)
	if bytes.Count(alpha, []byte{255}) < len(alpha) {
		frame.Alpha = h.orientation.turn(alpha, size)
	}
	return frame, nil
}
