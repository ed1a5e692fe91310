package vp8

import "image"

// Rounding is the luma of a frame as its encoder rounded it, before deblocking.
type Rounding struct {
	Luma        *image.Gray
	Macroblocks []Macroblock // row by row
	Columns     int
}

// A Macroblock says how the cosine terms of its 16 blocks were rounded.
type Macroblock struct {
	Coded [firstCb]uint16 // by block, a bit for each term after the first that is not zero
	Step  int16           // twice what it is in an orthonormal transform

	// SharesMeans says that the first terms were rounded together, after a Walsh–Hadamard transform.
	SharesMeans bool
}

// ReadRounding decodes a frame as far as its rounding.
func ReadRounding(data []byte) (*Rounding, error) {
	d, err := newDecoder(data)
	if err != nil {
		return nil, err
	}
	r := &Rounding{
		Luma:        &image.Gray{Pix: d.y.visible(), Stride: d.y.stride, Rect: image.Rectangle{Max: d.size}},
		Macroblocks: make([]Macroblock, d.grid.X*d.grid.Y),
		Columns:     d.grid.X,
	}
	return r, d.reconstruct(func(at image.Point) {
		m := &r.Macroblocks[at.Y*r.Columns+at.X]
		m.Step = d.macroblock.segment.steps[lumaBlock][1]
		m.SharesMeans = !d.macroblock.split
		for i, terms := range d.macroblock.blocks[:firstCb] {
			for term := 1; term < len(terms); term++ {
				if terms[term] != 0 {
					m.Coded[i] |= 1 << term
				}
			}
		}
		d.paint(at)
	})
}
