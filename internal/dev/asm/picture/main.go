// Command picture generates the resampling and colour kernels of package picture.
// Each takes a whole, positive number of vectors.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/nearset-search/nearset/internal/dev/asm/emit"
)

// As in the package.
const (
	weightBits = 14
	lineBits   = 7
)

func main() {
	addRow()
	drain()
	filterRow()
	toRGB()
	paeth()
	Generate()
}

// each ends the function with a loop over the named slice.
func each(name string, lanes uint64, body func(i Register)) {
	emit.UpTo("next", emit.Length(name), lanes, body)
	emit.End()
}

func addRow() {
	emit.Begin("addRowAVX2", "func(sums []int32, row []uint8, weight int32)")
	sums := emit.Elements("sums")
	row := emit.Elements("row")
	weight := emit.Broadcast(Load(Param("weight"), GP32()), YMM())
	each("sums", 8, func(i Register) {
		v := YMM()
		VPMOVZXBD(row.Idx(i, 1), v)
		VPMADDWD(weight, v, v)
		VPADDD(sums.Idx(i, 4), v, v)
		VMOVDQU(v, sums.Idx(i, 4))
	})
}

func drain() {
	emit.Begin("drainAVX2", "func(line []int16, sums []int32)")
	line, sums := emit.Elements("line"), emit.Elements("sums")
	half, zero := emit.Splat(1<<(weightBits-lineBits-1), YMM()), emit.Splat(0, YMM())
	each("sums", 16, func(i Register) {
		v := [2]VecVirtual{YMM(), YMM()}
		for j := range v {
			at := sums.Idx(i, 4).Offset(32 * j)
			VPADDD(at, half, v[j])
			VMOVDQU(zero, at)
			VPSRAD(Imm(weightBits-lineBits), v[j], v[j])
		}
		VPACKSSDW(v[1], v[0], v[0])
		VPERMQ(Imm(0b11_01_10_00), v[0], v[0]) // packing interleaves the two halves
		VMOVDQU(v[0], line.Idx(i, 2))
	})
}

func filterRow() {
	emit.Begin("filterRowAVX2", "func(out []uint8, line []int16, first []int32, weights []int16, stride int)")
	out := emit.Elements("out")
	line := emit.Elements("line")
	first := emit.Elements("first")
	weights := emit.Elements("weights")
	stride := Load(Param("stride"), GP64())
	half := emit.Splat(1<<(weightBits+lineBits-1), YMM())
	each("out", 4, func(i Register) {
		var sums [4]VecVirtual
		for j := range sums {
			samples := GP64()
			MOVLQSX(first.Idx(i, 4).Offset(4*j), samples)
			LEAQ(line.Idx(samples, 2), samples)
			sums[j] = XMM()
			VPXOR(sums[j], sums[j], sums[j])
			emit.UpTo("taps"+string(rune('0'+j)), stride, 8, func(k Register) {
				v := XMM()
				VMOVDQU(Mem{Base: samples}.Idx(k, 2), v)
				VPMADDWD(weights.Idx(k, 2), v, v)
				VPADDD(v, sums[j], sums[j])
			})
			LEAQ(weights.Idx(stride, 2), weights.Base)
		}
		v := sums[0]
		VPHADDD(sums[1], v, v)
		VPHADDD(sums[3], sums[2], sums[2])
		VPHADDD(sums[2], v, v)
		VPADDD(half.AsX(), v, v)
		VPSRAD(Imm(weightBits+lineBits), v, v)
		VPACKSSDW(v, v, v)
		VPACKUSWB(v, v, v)
		VMOVD(v, out.Idx(i, 1))
	})
}

func toRGB() {
	emit.Begin("toRGBAVX2", "func(m *[6]int32, y, cb, cr []uint8)")
	matrix := emit.Target("m")
	var m [6]VecVirtual
	for i := range m {
		m[i] = YMM()
		VPBROADCASTD(matrix.Offset(4*i), m[i])
	}
	black, gain, crR, cbG, crG, cbB := m[0], m[1], m[2], m[3], m[4], m[5]
	y, cb, cr := emit.Elements("y"), emit.Elements("cb"), emit.Elements("cr")
	neutral, half := emit.Splat(128, YMM()), emit.Splat(1<<15, YMM())
	each("y", 8, func(i Register) {
		load := func(plane Mem, zero VecVirtual) VecVirtual {
			v := YMM()
			VPMOVZXBD(plane.Idx(i, 1), v)
			VPSUBD(zero, v, v)
			return v
		}
		plus := func(sum, a, b VecVirtual) VecVirtual {
			v := YMM()
			VPMULLD(a, b, v)
			VPADDD(sum, v, v)
			return v
		}
		store := func(v VecVirtual, plane Mem) {
			high := XMM()
			VPSRAD(Imm(16), v, v)
			VEXTRACTI128(Imm(1), v, high)
			VPACKSSDW(high, v.AsX(), high)
			VPACKUSWB(high, high, high)
			VMOVQ(high, plane.Idx(i, 1))
		}
		luma := plus(half, load(y, black), gain)
		blue := load(cb, neutral)
		red := load(cr, neutral)
		store(plus(luma, crR, red), y)
		store(plus(plus(luma, cbG, blue), crG, red), cb)
		store(plus(luma, cbB, blue), cr)
	})
}

// paeth undoes PNG's filter of that name for the pixels from the second up to end, four
// bytes at a time. With 3 bytes to a pixel, the fourth is put back afterwards.
func paeth() {
	emit.Begin("paethAVX2", "func(row, above []uint8, step, end int)")
	row, above := emit.Elements("row"), emit.Elements("above")
	step, end := Load(Param("step"), GP64()), Load(Param("end"), GP64())
	left, corner, up, stored, next := XMM(), XMM(), XMM(), XMM(), XMM()
	widen := func(from Mem, to VecVirtual) {
		VMOVD(from, to)
		VPMOVZXBW(to, to)
	}
	widen(row, left)
	widen(above, corner)
	i, following := GP64(), GP64()
	MOVQ(step, i)
	widen(row.Idx(i, 1), stored)
	Label("pixel")
	LEAQ(Mem{Base: i}.Idx(step, 1), following)
	widen(row.Idx(following, 1), next) // before the store below spoils its first byte
	widen(above.Idx(i, 1), up)
	offLeft, offUp, offCorner, mask := XMM(), XMM(), XMM(), XMM()
	VPSUBW(corner, up, offLeft)
	VPSUBW(corner, left, offUp)
	VPADDW(offLeft, offUp, offCorner)
	for _, off := range []VecVirtual{offLeft, offUp, offCorner} {
		VPABSW(off, off)
	}
	VPCMPGTW(offCorner, offUp, mask)
	VPBLENDVB(mask, corner, up, corner)
	VPMINSW(offCorner, offUp, offUp)
	VPCMPGTW(offUp, offLeft, mask)
	VPBLENDVB(mask, corner, left, left)
	VPADDB(stored, left, left)
	VPACKUSWB(left, left, mask)
	VMOVD(mask, row.Idx(i, 1))
	VMOVDQA(up, corner)
	VMOVDQA(next, stored)
	MOVQ(following, i)
	CMPQ(i, end)
	JB(LabelRef("pixel"))
	VPACKUSWB(stored, stored, stored)
	VMOVD(stored, row.Idx(i, 1))
	RET()
}
