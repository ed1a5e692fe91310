package picture

import (
	"image"
	"image/draw"
	"time"
)

// A patch is a frame as GIF, PNG and WebP store it: pixels for a part of the canvas.
type patch struct {
	rect     image.Rectangle
	delay    time.Duration
	replaces bool // the canvas's pixels, rather than being drawn over them
	disposal disposal
	bytes    int64                       // at the decoder's peak
	decode   func() (image.Image, error) // into an image of rect's size
}

// A disposal says what becomes of a patch when its time is up.
type disposal int

const (
	leave disposal = iota
	erase
	restore // what was there before
)

// An animation composites patches on a canvas that starts transparent, as in browsers.
type animation struct {
	size   image.Point
	canvas *image.RGBA
	saved  *image.RGBA // the canvas before a patch that is to be restored
	shown  patch
}

// animate lists the frames that the patches make.
func animate(size image.Point, o orientation, patches []patch) []frameHeader {
	const canvasBytes = 8 // for each pixel, with the saved copy
	a := &animation{size: size}
	frames := make([]frameHeader, len(patches))
	for i, p := range patches {
		memory := p.bytes + 4*pixelsIn(p.rect.Size()) + canvasBytes*pixelsIn(size)
		frames[i].header = wholeHeader(size, o, memory, func() (image.Image, error) { return a.show(p) })
		frames[i].delay = p.delay
	}
	return frames
}

func (a *animation) show(p patch) (image.Image, error) {
	img, err := p.decode()
	if err != nil {
		return nil, err
	}
	if a.canvas == nil {
		a.canvas = image.NewRGBA(image.Rectangle{Max: a.size})
	}
	switch a.shown.disposal {
	case erase:
		draw.Draw(a.canvas, a.shown.rect, image.Transparent, image.Point{}, draw.Src)
	case restore:
		draw.Draw(a.canvas, a.saved.Rect, a.saved, a.saved.Rect.Min, draw.Src)
	}
	if p.disposal == restore {
		a.saved = image.NewRGBA(p.rect.Intersect(a.canvas.Rect))
		draw.Draw(a.saved, a.saved.Rect, a.canvas, a.saved.Rect.Min, draw.Src)
	}
	operation := draw.Over
	if p.replaces {
		operation = draw.Src
	}
	draw.Draw(a.canvas, p.rect, premultiplied(img), image.Point{}, operation)
	a.shown = p
	return a.canvas, nil
}

// premultiplied converts img by the same arithmetic as a still. The only YCbCr frames are WebP's.
func premultiplied(img image.Image) *image.RGBA {
	bounds := img.Bounds()
	converted := image.NewRGBA(image.Rectangle{Max: bounds.Size()})
	flatten := flattener(img, &video601, black)
	for y := range bounds.Dy() {
		flatten(converted.Pix[y*converted.Stride:][:converted.Stride], bounds.Min.Add(image.Pt(0, y)))
	}
	return converted
}
