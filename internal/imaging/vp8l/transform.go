package vp8l

import (
	"image"
	"slices"
)

// A transform undoes, in place, one of the steps that made an image easier to compress (3.5).
type transform func(pixels []pixel)

// readTransforms also returns the size of the image that they leave to be coded.
func (r *reader) readTransforms(size image.Point) (transforms []transform, coded image.Point, err error) {
	const prediction, crossColour, subtractGreen, palette = 0, 1, 2, 3
	var seen [4]bool
	for err == nil && r.flag() {
		kind := r.number(2)
		if seen[kind] {
			return nil, size, errCorrupt
		}
		seen[kind] = true
		var undo transform
		switch kind {
		case prediction:
			undo, err = r.readPrediction(size)
		case crossColour:
			undo, err = r.readCrossColour(size)
		case subtractGreen:
			count := size.X * size.Y
			undo = func(pixels []pixel) { addGreen(pixels[:count]) }
		case palette:
			undo, size.X, err = r.readPalette(size)
		}
		transforms = append(transforms, undo)
	}
	return transforms, size, err
}

func addGreenPlain(pixels []pixel) {
	for i, p := range pixels {
		pixels[i] = add(p, uint32(green(p))*0x00010001)
	}
}

func (r *reader) readCrossColour(size image.Point) (transform, error) {
	factors, err := r.readTiling(size)
	return func(pixels []pixel) {
		for y := range size.Y {
			uncross(pixels[y*size.X:][:size.X], factors.row(y), factors.bits)
		}
	}, err
}

// uncrossPlain gives the red back its share of green, and the blue its shares of both (3.5.2). It starts at from.
func uncrossPlain(row, factors []pixel, tileBits uint, from int) {
	share := func(factor, level uint32) uint32 { return uint32(int32(int8(factor)) * int32(int8(level)) >> 5) }
	for x := from; x < len(row); x++ {
		p, f := row[x], factors[x>>tileBits]
		red := p>>16 + share(f, p>>8)
		blue := p + share(f>>8, p>>8) + share(f>>16, red)
		row[x] = p&0xff00ff00 | red&0xff<<16 | blue&0xff
	}
}

// readPalette also returns the width that is left once several indices share a pixel (3.5.4).
func (r *reader) readPalette(size image.Point) (undo transform, packedWidth int, err error) {
	var colours [256]pixel
	count := 1 + r.number(8)
	err = r.readImage(colours[:], image.Pt(count, 1), false)
	for i := 1; i < count; i++ {
		colours[i] = add(colours[i], colours[i-1])
	}
	packing := uint(0) // log₂ of the indices in a pixel
	for _, most := range []int{16, 4, 2} {
		if count <= most {
			packing++
		}
	}
	packedWidth = tilesOver(size.X, packing)
	indexBits := uint(8) >> packing
	return func(pixels []pixel) {
		// From the end, so that no index is overwritten before it is read.
		for y := size.Y - 1; y >= 0; y-- {
			packed, row := pixels[y*packedWidth:][:packedWidth], pixels[y*size.X:][:size.X]
			for x := range slices.Backward(row) {
				shift := uint(x) & (1<<(packing&3) - 1) * indexBits
				row[x] = colours[green(packed[x>>(packing&3)])>>(shift&7)&uint8(1<<(indexBits&15)-1)]
			}
		}
	}, packedWidth, err
}
