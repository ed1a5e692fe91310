// Command histogram generates the assembly of package histogram.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/nearset-search/nearset/internal/dev/asm/emit"
)

const bins = 256

func main() {
	emit.Begin("overlapAVX2", "func(a, b *[256]uint8) (lesser, greater uint32)")
	Doc("overlapAVX2 gives what overlapPlain does.")
	a, b := Load(Param("a"), GP64()), Load(Param("b"), GP64())
	zero, lesser, greater := YMM(), YMM(), YMM()
	for _, v := range []reg.VecVirtual{zero, lesser, greater} {
		VPXOR(v, v, v)
	}
	addSquares := func(roots, sum reg.VecVirtual) {
		low, high := YMM(), YMM()
		VPUNPCKLBW(zero, roots, low)
		VPUNPCKHBW(zero, roots, high)
		for _, half := range []reg.VecVirtual{low, high} {
			VPMADDWD(half, half, half)
			VPADDD(half, sum, sum)
		}
	}
	for at := 0; at < bins; at += 32 {
		x, y, pick := YMM(), YMM(), YMM()
		VMOVDQU(Mem{Base: a, Disp: at}, x)
		VMOVDQU(Mem{Base: b, Disp: at}, y)
		VPMINUB(x, y, pick)
		addSquares(pick, lesser)
		VPMAXUB(x, y, pick)
		addSquares(pick, greater)
	}

	Comment("Fold the lanes: lesser ends in the first, greater in the second.")
	sums := YMM()
	upper := XMM()
	first := GP32()
	second := GP32()
	VPHADDD(greater, lesser, sums)
	VPHADDD(sums, sums, sums)
	VEXTRACTI128(U8(1), sums, upper)
	VPADDD(sums.AsX(), upper, upper)
	VMOVD(upper, first)
	VPEXTRD(U8(1), upper, second)
	Store(first, Return("lesser"))
	Store(second, Return("greater"))
	emit.End()
	Generate()
}
