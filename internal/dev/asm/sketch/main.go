// Command sketch generates the assembly of package sketch.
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
		row, k, weight, term := GP64(), GP64(), YMM(), YMM()
		MOVQ(in, row)
		XORQ(k, k)
		Label(tap)
		VBROADCASTSS(Mem{Base: weights, Index: k, Scale: 4}, weight)
		for i, sum := range sums {
			VMULPS(Mem{Base: row, Disp: 4 * lanes * i}, weight, term)
			VADDPS(term, sum, sum)
		}
		LEAQ(Mem{Base: row, Index: stride, Scale: 4}, row)
		INCQ(k)
		CMPQ(k, taps)
		JL(LabelRef(tap))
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
	Generate()
}
