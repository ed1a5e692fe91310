package vp8

import (
	"encoding/binary"
	"image"
)

func (d *decoder) paint(macroblock image.Point) {
	d.paintLuma(macroblock)
	d.paintChroma(macroblock)
}

func (d *decoder) paintLuma(at image.Point) {
	m, p := &d.macroblock, d.y
	corner := p.offset(at.Mul(MacroblockSide))
	if m.split {
		d.shareAboveRight(at)
	} else {
		p.predictSquare(corner, MacroblockSide, m.lumaMode, at)
	}
	for i, blockMode := range m.blockModes {
		offset := corner + blockSide*(i/4*p.stride+i%4)
		switch {
		case !m.split:
		case blockMode == gradient:
			p.predictGradient(offset, blockSide)
		default:
			predictBlock(p, offset, &blends[blockMode])
		}
		if m.nonzero&(1<<i) != 0 {
			addResidual(p, offset, &m.blocks[i])
		}
	}
}

// shareAboveRight gives the right column of blocks what they see to their upper right: the
// samples beside the macroblock's top (12.3). They go where the next macroblock will be.
func (d *decoder) shareAboveRight(at image.Point) {
	p := d.y
	beside := p.offset(at.Mul(MacroblockSide).Add(image.Pt(MacroblockSide, -1)))
	samples := [blockSide]uint8(p.pix[beside:])
	if at.X == d.grid.X-1 {
		last := p.pix[beside-1]
		samples = [blockSide]uint8{last, last, last, last}
	}
	for y := 0; y < MacroblockSide; y += blockSide {
		*(*[blockSide]uint8)(p.pix[beside+y*p.stride:]) = samples
	}
}

func (d *decoder) paintChroma(at image.Point) {
	m := &d.macroblock
	for c, p := range [...]plane{d.cb, d.cr} {
		corner := p.offset(at.Mul(chromaSide))
		p.predictSquare(corner, chromaSide, m.chromaMode, at)
		for i := range 4 {
			if n := firstCb + 4*c + i; m.nonzero&(1<<n) != 0 {
				addResidual(p, corner+blockSide*(i/2*p.stride+i%2), &m.blocks[n])
			}
		}
	}
}

// predictSquare fills one plane of a macroblock (12.2).
func (p plane) predictSquare(corner, side int, m mode, macroblock image.Point) {
	switch m {
	case gradient:
		p.predictGradient(corner, side)
	case vertical:
		for y := range side {
			copy(p.pix[corner+y*p.stride:][:side], p.pix[corner-p.stride:])
		}
	case horizontal:
		for y := range side {
			fill(p.pix[corner+y*p.stride:][:side], p.pix[corner+y*p.stride-1])
		}
	default:
		level := p.meanOfNeighbours(corner, side, macroblock)
		for y := range side {
			fill(p.pix[corner+y*p.stride:][:side], level)
		}
	}
}

// fill is for a multiple of 8 samples.
func fill(row []uint8, level uint8) {
	for ; len(row) >= 8; row = row[8:] {
		binary.LittleEndian.PutUint64(row, uint64(level)*0x0101010101010101)
	}
}

// meanOfNeighbours leaves out those that are outside the picture.
func (p plane) meanOfNeighbours(corner, side int, macroblock image.Point) uint8 {
	sum, count := 0, 0
	if macroblock.Y > 0 {
		for _, v := range p.pix[corner-p.stride:][:side] {
			sum += int(v)
		}
		count += side
	}
	if macroblock.X > 0 {
		for y := range side {
			sum += int(p.pix[corner+y*p.stride-1])
		}
		count += side
	}
	if count == 0 {
		return 128
	}
	return uint8((sum + count/2) / count)
}

// predictGradient sets each sample to left + above − corner.
func (p plane) predictGradient(corner, side int) {
	above := p.pix[corner-p.stride:][:side]
	for y := range side {
		row := p.pix[corner+y*p.stride:][:side]
		rise := int(p.pix[corner+y*p.stride-1]) - int(p.pix[corner-p.stride-1])
		for x, v := range above {
			row[x] = clampToByte(int(v) + rise)
		}
	}
}

// A blend says which mean of a block's edge each of its samples is (12.3). The edge runs up the left side
// from 1 to 4, through the corner at 5, and along the top from 6 to 13. Its ends are repeated at 0 and 14.
//
// A number i stands for (e[i−1] + 2e[i] + e[i+1]) / 4, and two+i for (e[i] + e[i+1]) / 2.
type blend [blockSide * blockSide]uint8

const (
	eight = 15 // the mean of the four to the left and the four above
	two   = 16
)

var blends = [modes]blend{
	flat:           {eight, eight, eight, eight, eight, eight, eight, eight, eight, eight, eight, eight, eight, eight, eight, eight},
	vertical:       {6, 7, 8, 9, 6, 7, 8, 9, 6, 7, 8, 9, 6, 7, 8, 9},
	horizontal:     {4, 4, 4, 4, 3, 3, 3, 3, 2, 2, 2, 2, 1, 1, 1, 1},
	downRight:      {5, 6, 7, 8, 4, 5, 6, 7, 3, 4, 5, 6, 2, 3, 4, 5},
	downLeft:       {7, 8, 9, 10, 8, 9, 10, 11, 9, 10, 11, 12, 10, 11, 12, 13},
	verticalRight:  {two + 5, two + 6, two + 7, two + 8, 5, 6, 7, 8, 4, two + 5, two + 6, two + 7, 3, 5, 6, 7},
	verticalLeft:   {two + 6, two + 7, two + 8, two + 9, 7, 8, 9, 10, two + 7, two + 8, two + 9, 11, 8, 9, 10, 12},
	horizontalDown: {two + 4, 5, 6, 7, two + 3, 4, two + 4, 5, two + 2, 3, two + 3, 4, two + 1, 2, two + 2, 3},
	horizontalUp:   {two + 3, 3, two + 2, 2, two + 2, 2, two + 1, 1, two + 1, 1, two, two, two, two, two, two},
}

func predictBlockPlain(p plane, corner int, b *blend) {
	var edge [16]uint16
	for y := range blockSide {
		edge[4-y] = uint16(p.pix[corner+y*p.stride-1])
	}
	for x, v := range p.pix[corner-p.stride-1:][:9] {
		edge[5+x] = uint16(v)
	}
	edge[0], edge[14] = edge[1], edge[13]

	var means [2 * two]uint8
	means[two] = uint8(edge[0])
	for i := 1; i < 14; i++ {
		means[i] = uint8((edge[i-1] + 2*edge[i] + edge[i+1] + 2) / 4)
		means[two+i] = uint8((edge[i] + edge[i+1] + 1) / 2)
	}
	means[eight] = uint8((edge[1] + edge[2] + edge[3] + edge[4] + edge[6] + edge[7] + edge[8] + edge[9] + 4) / 8)
	for y := range blockSide {
		row := p.pix[corner+y*p.stride:][:blockSide]
		for x := range row {
			row[x] = means[b[y*blockSide+x]%(2*two)]
		}
	}
}

// addResidualPlain adds the inverse DCT of a block (14.4), and zeroes it.
func addResidualPlain(p plane, corner int, b *block) {
	for x := range blockSide {
		b[x], b[4+x], b[8+x], b[12+x] = inverse(b[x], b[4+x], b[8+x], b[12+x])
	}
	for y := range blockSide {
		var sums [blockSide]int16
		sums[0], sums[1], sums[2], sums[3] = inverse(b[4*y]+4, b[4*y+1], b[4*y+2], b[4*y+3])
		row := p.pix[corner+y*p.stride:][:blockSide]
		for x, sum := range sums {
			row[x] = clampToByte(int(row[x]) + int(sum>>3))
		}
	}
	*b = block{}
}

// inverse works in 16 bits, as the kernel does, so that both overflow alike.
func inverse(t0, t1, t2, t3 int16) (s0, s1, s2, s3 int16) {
	const cosine, sine = 85627, 35468 // √2·cos(π/8) and √2·sin(π/8), in 65536ths
	outer := int16(int(t1)*cosine>>16 + int(t3)*sine>>16)
	inner := int16(int(t1)*sine>>16 - int(t3)*cosine>>16)
	return t0 + t2 + outer, t0 - t2 + inner, t0 - t2 - inner, t0 + t2 - outer
}
