package jpegscale

import (
	"image"
	"sync"

	"github.com/nearset-search/nearset/internal/base/sliceutil"
)

// Image is the part of a file that a Plan names, one plane to a component.
type Image struct{ Planes []Plane }

// Plane holds one component, row by row.
type Plane struct {
	Pix    []uint8
	Stride int
	Size   image.Point
	// Along each axis, Samples of the plane lie over Pixels of the file.
	Samples, Pixels image.Point
}

// A channel is one component on its way from coefficients to samples.
type channel struct {
	layout
	prediction   int16
	quant        block
	coefficients []int16
	nonzero      []uint64 // for each block, a bit to a coefficient in zigzag order
	pix          []uint8
}

type decoder struct {
	channels [4]channel
	dc, ac   [4]table
	openings [4]opening
	stream   stream
	end      uint32 // of the restart interval being read
	units    []unit
	band     band
	discard  block
}

var (
	decoders = sync.Pool{New: func() any { return new(decoder) }}
	images   = sync.Pool{New: func() any { return &Image{Planes: make([]Plane, 4)} }}
)

// Decode carries out a plan made by f.
func (f *File) Decode(p Plan) (*Image, error) {
	d, img := decoders.Get().(*decoder), images.Get().(*Image)
	defer d.release()
	img.Planes = img.Planes[:len(f.components)]
	for i, c := range f.components {
		l, plane := f.layout(p, i), &img.Planes[i]
		*plane = Plane{
			Pix:     sliceutil.Resized(plane.Pix, l.sampleCount()),
			Stride:  l.stride(),
			Size:    ceilDiv(mul(f.samples(i, p.Rect.Size()), l.scale), blockSize),
			Samples: mul(c.sampling, l.scale),
			Pixels:  f.mcu.Mul(8),
		}
		d.channels[i].reset(l, c.quant, plane.Pix)
	}
	for i := range f.scans {
		if s := &f.scans[i]; f.needs(p, s) {
			if err := d.readScan(f, s); err != nil {
				img.Release()
				return nil, err
			}
		}
	}
	if f.progressive {
		for i := range f.components {
			c := &d.channels[i]
			for y := range c.blocks.Y {
				c.render(y)
			}
		}
	}
	return img, nil
}

// Release lets a later Decode use the image's planes.
func (img *Image) Release() { images.Put(img) }

func (d *decoder) release() {
	d.band.scan = nil // or the pool would keep the whole file alive
	decoders.Put(d)
}

func (c *channel) reset(l layout, quant []byte, pix []uint8) {
	c.layout, c.pix = l, pix
	c.coefficients = sliceutil.Resized(c.coefficients, l.coefficientCount())
	c.nonzero = sliceutil.Resized(c.nonzero, l.masks)
	clear(c.coefficients)
	clear(c.nonzero)
	for k, at := range place {
		c.quant[at] = quantStep(quant, k)
	}
}

// coefficientRow is what is kept of row y of the blocks: nothing outside the window.
func (c *channel) coefficientRow(y int) []int16 {
	if y < c.window.Min.Y || y >= c.window.Max.Y {
		return nil
	}
	n := c.window.Dx() * c.depth
	return c.coefficients[(y-c.window.Min.Y)%c.rows*n:][:n]
}

// render turns row y of the blocks into samples.
func (c *channel) render(y int) {
	row := c.coefficientRow(y)
	if row == nil {
		return
	}
	pix := c.pix[(y-c.window.Min.Y)*c.scale.Y*c.stride():]
	if c.depth == 1 {
		blockMeans(pix, row, c.quant[0])
		clear(row)
		return
	}
	inverse(pix, c.stride(), row, &c.quant, basisOf(c.scale.X), basisOf(c.scale.Y))
}
