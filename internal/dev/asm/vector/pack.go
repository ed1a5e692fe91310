package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/nearset-search/nearset/internal/dev/asm/emit"
)

// packEightAVX2 fills eight lanes of a panel. It transposes eight groups of four bytes of each row at a time.
func packEightAVX2() {
	emit.Begin("packEightAVX2", "func(panel, rows []byte)")
	panel, dims, signBits := emit.Elements("panel"), emit.Length("rows"), emit.Splat(0x80808080, YMM())
	SHRQ(U8(3), dims)
	newRowWalker(base("rows"), dims).walk("groups", 8, 32, dims, func(rows []Mem) {
		var raised [8]reg.VecVirtual
		for i, row := range rows {
			raised[i] = emit.Of(VPXOR, row, signBits)
		}
		emit.Transpose(raised, func(i int, group reg.VecVirtual) { VMOVDQU(group, panel.Offset(4*lanes*i)) })
		ADDQ(U32(32*lanes), panel.Base)
	})
	emit.End()
}
