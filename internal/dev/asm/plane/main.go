// Command plane generates the assembly of package plane.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/nearset-search/nearset/internal/dev/asm/emit"
)

const lanes = 8

func main() {
	mix()
	widen()
	transposeSquare()
	subtract()
	summarise()
	markExtrema()
	Generate()
}

func mix() {
	emit.Begin("mixAVX2", "func(out, in, weights []float32, stride int)")
	Doc("mixAVX2 is mixPlain for at least 8 outputs and one weight.")
	out, left := Load(Param("out").Base(), GP64()), emit.Length("out")
	in := Load(Param("in").Base(), GP64())
	weights, taps := Load(Param("weights").Base(), GP64()), emit.Length("weights")
	stride := Load(Param("stride"), GP64())

	for _, width := range []int{6, 3, 1} {
		block, tap, next := fmt.Sprint("block", width), fmt.Sprint("tap", width), fmt.Sprint("after", width)
		Label(block)
		CMPQ(left, U8(width*lanes))
		JL(LabelRef(next))
		sums := make([]reg.VecVirtual, width)
		for i := range sums {
			sums[i] = YMM()
			VXORPS(sums[i], sums[i], sums[i])
		}
		row := GP64()
		weight := YMM()
		term := YMM()
		MOVQ(in, row)
		emit.UpTo(tap, taps, 1, func(k reg.Register) {
			VBROADCASTSS(Mem{Base: weights, Index: k, Scale: 4}, weight)
			for i, sum := range sums {
				VMULPS(Mem{Base: row, Disp: 4 * lanes * i}, weight, term)
				VADDPS(term, sum, sum)
			}
			LEAQ(Mem{Base: row, Index: stride, Scale: 4}, row)
		})
		for i, sum := range sums {
			VMOVUPS(sum, Mem{Base: out, Disp: 4 * lanes * i})
		}
		ADDQ(U32(4*lanes*width), in)
		ADDQ(U32(4*lanes*width), out)
		SUBQ(U8(lanes*width), left)
		JMP(LabelRef(block))
		Label(next)
	}

	Comment("Step back, so that one more vector ends at the last output.")
	TESTQ(left, left)
	JZ(LabelRef("done"))
	for _, pointer := range []reg.Register{in, out} {
		LEAQ(Mem{Base: pointer, Index: left, Scale: 4, Disp: -4 * lanes}, pointer)
	}
	MOVQ(U32(lanes), left)
	JMP(LabelRef("block1"))
	Label("done")
	emit.End()
}

func widen() {
	emit.Begin("widenAVX2", "func(out []float32, in []uint8)")
	Doc("widenAVX2 is widenPlain for a positive multiple of 8 outputs.")
	out, in, count := emit.Elements("out"), emit.Elements("in"), emit.Length("out")
	emit.UpTo("next", count, lanes, func(i reg.Register) {
		VMOVUPS(emit.Of(VCVTDQ2PS, emit.Of(VPMOVZXBD, in.Idx(i, 1))), out.Idx(i, 4))
	})
	emit.End()
}

func transposeSquare() {
	emit.Begin("transposeSquareAVX2", "func(out, in *float32, outStride, inStride int)")
	Doc("transposeSquareAVX2 transposes 8×8 samples.")
	out, in := emit.Target("out"), emit.Target("in")
	outStride, inStride := Load(Param("outStride"), GP64()), Load(Param("inStride"), GP64())

	var rows [lanes]reg.VecVirtual
	for i := range rows {
		rows[i] = emit.Of(VMOVUPS, in)
		LEAQ(in.Idx(inStride, 4), in.Base)
	}
	emit.Transpose(rows, func(_ int, column reg.VecVirtual) {
		VMOVUPS(column, out)
		LEAQ(out.Idx(outStride, 4), out.Base)
	})
	emit.End()
}

func subtract() {
	emit.Begin("subtractAVX2", "func(out, a, b []float32)")
	Doc("subtractAVX2 is subtractPlain for a positive multiple of 8 outputs.")
	out, a, b, count := emit.Elements("out"), emit.Elements("a"), emit.Elements("b"), emit.Length("out")
	emit.UpTo("next", count, lanes, func(i reg.Register) {
		VMOVUPS(emit.Of(VSUBPS, b.Idx(i, 4), emit.Of(VMOVUPS, a.Idx(i, 4))), out.Idx(i, 4))
	})
	emit.End()
}

func summarise() {
	emit.Begin("summariseAVX2", "func(out *[4]float32, pix []float32, height, stride int)")
	Doc("summariseAVX2 is summarisePlain for rows of 8 samples.")
	out := emit.Target("out")
	pix := emit.Elements("pix")
	height, stride := Load(Param("height"), GP64()), Load(Param("stride"), GP64())
	low := emit.Of(VMOVUPS, pix)
	high := emit.Of(VMOVUPS, pix)
	sum := emit.Zero()
	squares := emit.Zero()
	emit.Repeat("next", height, func() {
		row := emit.Of(VMOVUPS, pix)
		VMINPS(row, low, low)
		VMAXPS(row, high, high)
		VADDPS(row, sum, sum)
		VADDPS(emit.Of(VMULPS, row, row), squares, squares)
		LEAQ(pix.Idx(stride, 4), pix.Base)
	})

	fold := func(combine func(...Op), values reg.VecVirtual, field int) {
		half, other := values.AsX(), XMM()
		VEXTRACTF128(U8(1), values, other)
		combine(other, half, half)
		for _, swap := range []U8{0x4e, 0xb1} { // pairs, then neighbours
			VPERMILPS(swap, half, other)
			combine(other, half, half)
		}
		VMOVSS(half, out.Offset(4*field))
	}
	fold(VMINPS, low, 0)
	fold(VMAXPS, high, 1)
	fold(VADDPS, sum, 2)
	fold(VADDPS, squares, 3)
	emit.End()
}

func markExtrema() {
	const atLeast, atMost = U8(0x1d), U8(0x12)
	const marksAtOnce = 4
	emit.Begin("markExtremaAVX2", "func(marks []uint8, pix *float32, offsets []int, floor, ceiling float32)")
	Doc("markExtremaAVX2 is markExtremaPlain for a positive multiple of 4 marks. ceiling is −floor.")
	marks, left, pix := emit.Elements("marks"), emit.Length("marks"), emit.Target("pix")
	offsets, count := emit.Elements("offsets"), emit.Length("offsets")
	floor := emit.Of(VBROADCASTSS, Load(Param("floor"), XMM()))
	ceiling := emit.Of(VBROADCASTSS, Load(Param("ceiling"), XMM()))

	// Several vectors at a time, since each maximum waits for the one before it.
	Label("samples")
	var high, low [marksAtOnce]reg.VecVirtual
	for i := range marksAtOnce {
		high[i], low[i] = emit.Of(VMOVAPS, floor), emit.Of(VMOVAPS, ceiling)
	}
	emit.UpTo("neighbour", count, 1, func(k reg.Register) {
		offset := GP64()
		MOVQ(offsets.Idx(k, 8), offset)
		for i := range marksAtOnce {
			near := emit.Of(VMOVUPS, pix.Idx(offset, 4).Offset(4*lanes*i))
			VMAXPS(near, high[i], high[i])
			VMINPS(near, low[i], low[i])
		}
	})
	for i := range marksAtOnce {
		own := emit.Of(VMOVUPS, pix.Offset(4*lanes*i))
		bits := GP32()
		VMOVMSKPS(emit.Of(VORPS, emit.Of(VCMPPS, atLeast, high[i], own), emit.Of(VCMPPS, atMost, low[i], own)), bits)
		MOVB(bits.As8(), marks.Offset(i))
	}
	ADDQ(U8(marksAtOnce), marks.Base)
	ADDQ(U32(4*lanes*marksAtOnce), pix.Base)
	SUBQ(U8(marksAtOnce), left)
	JNZ(LabelRef("samples"))
	emit.End()
}
