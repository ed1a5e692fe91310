package hevc

import (
	"image"

	"github.com/nearset-search/nearset/internal/base/sliceutil"
)

// Kinds of sample adaptive offset.
const (
	noOffsets = iota
	byBand    // of brightness
	byShape   // of a sample and its two neighbours: valley, corner or peak
)

type sampleOffsets struct {
	kind      uint8
	firstBand uint8
	direction uint8
	amounts   [4]int16
}

// readOffsets follows 7.3.8.3.
func (f *frame) readOffsets() {
	if f.slice.offsets == [3]bool{} {
		return
	}
	for _, step := range [...]image.Point{{-1, 0}, {0, -1}} {
		if f.usable[1+step.Y][1+step.X] && f.cabac.flag(&f.contexts.mergeOffsets[0]) {
			f.tree.offsets = f.treeAt(f.at.Add(step)).offsets
			return
		}
	}
	for c, present := range f.slice.offsets {
		o := &f.tree.offsets[c]
		if c == 2 {
			*o = f.tree.offsets[1] // for its kind and direction
		} else if present && f.cabac.flag(&f.contexts.offsetKind[0]) {
			o.kind = uint8(byBand + f.cabac.bypass(1))
		}
		if o.kind != noOffsets {
			f.readAmounts(o, c)
		}
	}
}

func (f *frame) readAmounts(o *sampleOffsets, c int) {
	most := 1<<(min(f.sps.depth[c], 10)-5) - 1
	for i := range o.amounts {
		o.amounts[i] = int16(f.cabac.unary(most) << f.pps.offsetScale[c])
	}
	if o.kind == byShape {
		o.amounts[2], o.amounts[3] = -o.amounts[2], -o.amounts[3]
		if c < 2 {
			o.direction = uint8(f.cabac.bypass(2))
		}
		return
	}
	for i, amount := range o.amounts {
		if amount != 0 && f.cabac.bypass(1) == 1 {
			o.amounts[i] = -amount
		}
	}
	o.firstBand = uint8(f.cabac.bypass(5))
}

// output applies the offsets (8.7.3) on the way to 8 bits.
func (f *frame) output() *Picture {
	window := f.sps.window
	unit := f.sps.subsampling(1)
	picture := &Picture{Size: window.Size(), Subsampling: image.Pt(1<<unit.X, 1<<unit.Y), Matrix: f.sps.matrix, FullRange: f.sps.fullRange}
	for c := range f.sps.components() {
		p := &f.planes[c]
		f.shown[c] = sliceutil.Resized(f.shown[c], len(p.pix))
		narrow(f.shown[c], p.pix, p.depth-8)
		for address := range f.trees {
			if f.trees[address].offsets[c].kind != noOffsets {
				f.offsetTree(c, f.position(address))
			}
		}
		corner := window.Min.Y>>p.shift.Y*p.size.X + window.Min.X>>p.shift.X
		picture.Planes = append(picture.Planes, Plane{Pix: f.shown[c][corner:], Stride: p.size.X})
	}
	return picture
}

func narrowPlain(out []uint8, samples []uint16, shift int) {
	for i, v := range samples[:len(out)] {
		out[i] = uint8(v >> (shift & 7))
	}
}

func (f *frame) offsetTree(c int, at image.Point) {
	p, t := &f.planes[c], f.treeAt(at)
	size := image.Pt(1<<(f.sps.tree-p.shift.X), 1<<(f.sps.tree-p.shift.Y))
	corner := image.Pt(at.X*size.X, at.Y*size.Y)
	area := image.Rectangle{corner, corner.Add(size)}.Intersect(image.Rectangle{Max: p.size})
	if t.offsets[c].kind == byBand {
		p.offsetBands(f.shown[c], area, t.offsets[c])
	} else {
		var usable [3][3]bool
		for i := range 9 {
			usable[i/3][i%3] = f.filtersAcross(t, f.treeAt(at.Add(image.Pt(i%3-1, i/3-1))))
		}
		p.offsetShapes(f.shown[c], area, t.offsets[c], &usable)
	}
	if !t.unfiltered {
		return
	}
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			if i := y*p.size.X + x; f.cellAt(x<<p.shift.X, y<<p.shift.Y).unfiltered {
				f.shown[c][i] = uint8(p.pix[i] >> (p.depth - 8))
			}
		}
	}
}

func (p *plane) offsetBands(out []uint8, area image.Rectangle, o sampleOffsets) {
	var amounts [32]int32
	for i, amount := range o.amounts {
		amounts[(int(o.firstBand)+i)%32] = int32(amount)
	}
	shift := (p.depth - 8) & 7
	for y := area.Min.Y; y < area.Max.Y; y++ {
		from := y*p.size.X + area.Min.X
		row := out[from:][:area.Dx()]
		for x, v := range p.pix[from:][:len(row)] {
			row[x] = uint8(clamp((int32(v)+amounts[v>>shift>>3&31])>>shift, 0, 255))
		}
	}
}

// offsetShapes leaves a sample alone if one of its neighbours is in a tree that is not usable.
func (p *plane) offsetShapes(out []uint8, area image.Rectangle, o sampleOffsets, usable *[3][3]bool) {
	step := [4]image.Point{{1, 0}, {0, 1}, {1, 1}, {-1, 1}}[o.direction]
	amounts := [8]int16{o.amounts[0], o.amounts[1], 0, o.amounts[2], o.amounts[3]}
	third := func(v, lo, hi int) int { return 1 + clamp(v-hi+1, 0, 1) - clamp(lo-v, 0, 1) }
	isUsable := func(x, y int) bool { return usable[third(y, area.Min.Y, area.Max.Y)][third(x, area.Min.X, area.Max.X)] }
	applies := func(x, y int) bool { return isUsable(x-step.X, y-step.Y) && isUsable(x+step.X, y+step.Y) }
	distance := step.Y*p.size.X + step.X
	offset := func(from, to, y int) {
		at := y*p.size.X + from
		offsetRow(out[at:][:to-from], p.pix[at-distance:], p.pix[at:], p.pix[at+distance:], &amounts, p.depth-8)
	}
	for y := area.Min.Y; y < area.Max.Y; y++ {
		from, to := area.Min.X, area.Max.X
		first, last := applies(from, y), applies(to-1, y)
		if !applies(from+1, y) {
			if first {
				offset(from, from+1, y)
			}
			if last {
				offset(to-1, to, y)
			}
			continue
		}
		if !first {
			from++
		}
		if !last {
			to--
		}
		offset(from, to, y)
	}
}

// offsetRowPlain adds to each sample the amount for 2 + sign(sample − before) + sign(sample − after).
func offsetRowPlain(out []uint8, before, samples, after []uint16, amounts *[8]int16, shift int) {
	sign := func(v int32) int32 { return v>>31 - (-v)>>31 }
	before, after = before[:len(out)], after[:len(out)]
	for i, sample := range samples[:len(out)] {
		v := int32(sample)
		shape := 2 + sign(v-int32(before[i])) + sign(v-int32(after[i]))
		out[i] = uint8(clamp((v+int32(amounts[shape&7]))>>(shift&7), 0, 255))
	}
}
