package hevc

import (
	"slices"

	"github.com/nearset-search/nearset/internal/imaging/bitstream"
)

// A codingUnit is a square of 8 to 64 pixels, predicted whole or in quarters.
type codingUnit struct {
	x, y, size int
	quartered  bool
	lossless   bool
	modes      [2][4]uint8 // of luma and of chroma, in each quarter
}

// mode is how component c is predicted at a pixel.
func (u *codingUnit) mode(c, x, y int) int {
	half := u.size - 1
	return int(u.modes[min(c, 1)][(y-u.y)>>half<<1|(x-u.x)>>half])
}

// readQuadtree follows 7.3.8.4.
func (f *frame) readQuadtree(x, y, size int) {
	split := size > f.sps.minCoding
	if split && x+1<<size <= f.sps.size.X && y+1<<size <= f.sps.size.Y {
		smaller := 0
		if f.precedes(x-1, y, x, y) && int(f.cellAt(x-1, y).size) < size {
			smaller++
		}
		if f.precedes(x, y-1, x, y) && int(f.cellAt(x, y-1).size) < size {
			smaller++
		}
		split = f.cabac.flag(&f.contexts.splitUnit[smaller])
	}
	if size >= f.sps.tree-f.pps.qpDepth {
		f.beginQPGroup(x, y)
	}
	if !split {
		f.readCodingUnit(x, y, size)
		return
	}
	half := 1 << (size - 1)
	for i := range 4 {
		if x, y := x+i&1*half, y+i>>1*half; x < f.sps.size.X && y < f.sps.size.Y {
			f.readQuadtree(x, y, size-1)
		}
	}
}

// readCodingUnit follows 7.3.8.5.
func (f *frame) readCodingUnit(x, y, size int) {
	u := &f.unit
	*u = codingUnit{x: x, y: y, size: size}
	if !f.hasQPDelta {
		f.qp = f.predictedQP
	}
	u.lossless = f.pps.bypass && f.cabac.flag(&f.contexts.bypass[0])
	u.quartered = size == f.sps.minCoding && !f.cabac.flag(&f.contexts.wholeUnit[0])
	unfiltered := u.lossless
	if !u.quartered && size >= f.sps.minPCM && size <= f.sps.maxPCM && f.cabac.terminate() {
		f.readPCM()
		unfiltered = unfiltered || f.sps.pcmUnfiltered
	} else {
		f.readLumaModes()
		f.readChromaModes()
		f.readTransformTree(x, y, size, codedChroma{})
	}
	f.tree.unfiltered = f.tree.unfiltered || unfiltered
	for row := range 1 << (size - 3) {
		cells := f.cells[(y>>3+row)*f.cellStride+x>>3:][:1<<(size-3)]
		for i := range cells {
			cells[i] = cell{qp: int8(f.qp), size: uint8(size), unfiltered: unfiltered, edges: cells[i].edges}
		}
	}
}

// readPCM reads a unit whose samples are stored as they are (7.3.8.7).
func (f *frame) readPCM() {
	u := &f.unit
	r := bitstream.NewReader(f.cabac.rest())
	for c, p := range f.planes[:f.sps.components()] {
		for y := range 1 << (u.size - p.shift.Y) {
			row := p.pix[(u.y>>p.shift.Y+y)*p.size.X+u.x>>p.shift.X:][:1<<(u.size-p.shift.X)]
			for x := range row {
				row[x] = uint16(r.Bits(f.sps.pcmDepth[c]) << (p.depth - f.sps.pcmDepth[c]))
			}
		}
	}
	f.cabac.start(r.Rest())
	f.rememberMode(u.x, u.y, u.size, modeDC)
	f.markEdges(u.x, u.y, u.size)
}

func (f *frame) rememberMode(x, y, size int, mode uint8) {
	for i := range 1 << (size - 2) {
		f.modesAbove[(x>>2+i)&15] = mode
		f.modesLeft[(y>>2+i)&15] = mode
	}
}

// readLumaModes follows 8.4.2.
func (f *frame) readLumaModes() {
	u := &f.unit
	parts, size := 1, u.size
	if u.quartered {
		parts, size = 4, u.size-1
	}
	var isLikely [4]bool
	for i := range parts {
		isLikely[i] = f.cabac.flag(&f.contexts.likelyMode[0])
	}
	for i := range parts {
		x, y := u.x+i&1<<size, u.y+i>>1<<size
		likely := likelyModes(f.modesLeft[y>>2&15], f.modesAbove[x>>2&15])
		var mode uint8
		if isLikely[i] {
			mode = likely[f.cabac.unary(2)]
		} else {
			mode = uint8(f.cabac.bypass(5))
			slices.Sort(likely[:])
			for _, skipped := range likely {
				if mode >= skipped {
					mode++
				}
			}
		}
		f.rememberMode(x, y, size, mode)
		for quarter := i; quarter < 4; quarter++ {
			u.modes[0][quarter] = mode
		}
	}
}

func likelyModes(left, above uint8) [3]uint8 {
	switch {
	case left == above && left <= modeDC:
		return [3]uint8{modePlanar, modeDC, modeVertical}
	case left == above:
		return [3]uint8{left, 2 + (left+29)%32, 2 + (left-1)%32}
	case left != modePlanar && above != modePlanar:
		return [3]uint8{left, above, modePlanar}
	case left != modeDC && above != modeDC:
		return [3]uint8{left, above, modeDC}
	}
	return [3]uint8{left, above, modeVertical}
}

// modes422 bends the directions for samples that are twice as wide as high (table 8-3).
var modes422 = [35]uint8{0, 1, 2, 2, 2, 2, 3, 5, 7, 8, 10, 12, 13, 15, 17, 18, 19, 20, 21, 22, 23, 23, 24, 24, 25, 25, 26, 27, 27, 28, 28, 29, 29, 30, 31}

// readChromaModes follows 8.4.3.
func (f *frame) readChromaModes() {
	if f.sps.chroma == grey {
		return
	}
	u := &f.unit
	for i, luma := range u.modes[0] {
		if i > 0 && (!u.quartered || f.sps.chroma != chroma444) {
			u.modes[1][i] = u.modes[1][0]
			continue
		}
		mode := luma
		if f.cabac.flag(&f.contexts.chromaMode[0]) {
			mode = [4]uint8{modePlanar, modeVertical, modeHorizontal, modeDC}[f.cabac.bypass(2)]
			if mode == luma {
				mode = modeLast
			}
		}
		if f.sps.chroma == chroma422 {
			mode = modes422[mode]
		}
		u.modes[1][i] = mode
	}
}

// codedChroma says which blocks of Cb and Cr have a residual. In 4:2:2 each has two, one above the other.
type codedChroma [2][2]bool

// readTransformTree follows 7.3.8.8. Blocks of 4×4 pixels share their parent's subsampled chroma.
func (f *frame) readTransformTree(x, y, size int, coded codedChroma) {
	u := &f.unit
	depth := u.size - size
	deepest := f.sps.transformDepth
	if u.quartered {
		deepest++
	}
	split := size > f.sps.maxTransform || u.quartered && depth == 0
	if !split && size > f.sps.minTransform && depth < deepest {
		split = f.cabac.flag(&f.contexts.splitTransform[5-size])
	}
	ownsChroma := f.sps.chroma == chroma444 || f.sps.chroma != grey && size > 2
	if ownsChroma {
		for c := range coded {
			if depth == 0 || coded[c][0] {
				ctx := &f.contexts.codedChroma[depth]
				coded[c][0] = f.cabac.flag(ctx)
				coded[c][1] = f.sps.chroma == chroma422 && (!split || size == 3) && f.cabac.flag(ctx)
			}
		}
	}
	if split {
		half := 1 << (size - 1)
		for i := range 4 {
			f.readTransformTree(x+i&1*half, y+i>>1*half, size-1, coded)
		}
		return
	}

	codedLuma := f.cabac.flag(&f.contexts.codedLuma[1-min(depth, 1)])
	if f.pps.qpDeltas && !f.hasQPDelta && (codedLuma || coded != codedChroma{}) {
		f.readQPDelta()
	}
	f.markEdges(x, y, size)
	f.reconstruct(0, x, y, size, u.mode(0, x, y), codedLuma)
	if ownsChroma {
		f.reconstructChroma(x, y, size, coded)
	} else if f.sps.chroma != grey && x&y&4 != 0 {
		f.reconstructChroma(x-4, y-4, 3, coded)
	}
}

func (f *frame) reconstructChroma(x, y, size int, coded codedChroma) {
	mode := f.unit.mode(1, x, y)
	size -= f.planes[1].shift.X
	for i, blocks := range coded {
		f.reconstruct(1+i, x, y, size, mode, blocks[0])
		if f.sps.chroma == chroma422 {
			f.reconstruct(1+i, x, y+1<<size, size, mode, blocks[1])
		}
	}
}

// reconstruct makes 2^size samples a side of component c, from the pixel (x, y).
func (f *frame) reconstruct(c, x, y, size, mode int, coded bool) {
	p := &f.planes[c]
	target := square{pix: p.pix[y>>p.shift.Y*p.size.X+x>>p.shift.X:], stride: p.size.X, size: size, depth: p.depth}
	f.predict(target, c, x, y, mode)
	if coded {
		f.readResidual(c, size, mode)
		f.block.addTo(target)
	}
}

// A square is a block of a plane, of 2^size samples a side.
type square struct {
	pix                 []uint16
	stride, size, depth int
}

func (s square) row(y int) []uint16 { return s.pix[y*s.stride:][:1<<s.size] }

func (s square) brightest() int32 { return 1<<s.depth - 1 }
