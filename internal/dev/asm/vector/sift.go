package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/nearset-search/nearset/internal/dev/asm/emit"
)

func siftAVX2() {
	emit.Begin("siftAVX2", "func(dots, laneBars, rowBars []int32, passed []uint16) int")
	dots, rowBars, passed := base("dots"), base("rowBars"), base("passed")
	laneBars, from := make([]reg.VecVirtual, lanes/8), base("laneBars")
	for i := range laneBars {
		laneBars[i] = YMM()
		VMOVDQU(Mem{Base: from, Disp: 32 * i}, laneBars[i])
	}
	// Packing works within each half of a register; this puts the lanes back in order.
	order, scalar := YMM(), GP64()
	MOVQ(U64(0x0703060205010400), scalar)
	VMOVQ(scalar, order.AsX())
	VPMOVZXBD(order.AsX(), order)

	count, position := GP64(), GP32()
	XORL(count.As32(), count.As32())
	XORL(position, position)
	inGroups(emit.Length("rowBars"), []int{2, 1}, func(rows int, label string) {
		mask := aboveBars(Mem{Base: dots}, Mem{Base: rowBars}, laneBars, order)
		if rows == 2 {
			next := aboveBars(Mem{Base: dots, Disp: 4 * lanes}, Mem{Base: rowBars, Disp: 4}, laneBars, order)
			SHLQ(U8(lanes), next)
			ORQ(next, mask)
		}
		at, found := GP64(), GP64()
		LEAQ(Mem{Base: passed, Index: count, Scale: 2}, at)
		POPCNTQ(mask, found)
		ADDQ(found, count)

		// Four positions are written whether or not there are that many, which
		// spares a branch that could not be predicted.
		Label(label)
		for i := range 4 {
			bit := GP64()
			TZCNTQ(mask, bit)
			ADDL(position, bit.As32())
			MOVW(bit.As16(), Mem{Base: at, Disp: 2 * i})
			BLSRQ(mask, mask)
		}
		LEAQ(Mem{Base: at, Disp: 8}, at)
		JNZ(LabelRef(label))

		ADDL(U8(rows*lanes), position)
		ADDQ(U32(4*rows*lanes), dots)
		ADDQ(U8(4*rows), rowBars)
	})
	Store(count, ReturnIndex(0))
	emit.End()
}

// aboveBars returns a bit for each of a row's dots that is above its lane's bar or the row's.
func aboveBars(dots, rowBar Mem, laneBars []reg.VecVirtual, order reg.VecVirtual) reg.GPVirtual {
	ofRow := YMM()
	VPBROADCASTD(rowBar, ofRow)
	above := make([]reg.VecVirtual, len(laneBars))
	for i, ofLanes := range laneBars {
		bar := YMM()
		above[i] = YMM()
		VPMINSD(ofLanes, ofRow, bar)
		VMOVDQU(dots.Offset(32*i), above[i])
		VPCMPGTD(bar, above[i], above[i])
	}
	VPACKSSDW(above[1], above[0], above[0])
	VPACKSSDW(above[3], above[2], above[2])
	VPACKSSWB(above[2], above[0], above[0])
	VPERMD(above[0], order, above[0])
	mask := GP64()
	VPMOVMSKB(above[0], mask.As32())
	return mask
}

// siftVBMI2 packs a row's passing positions with one instruction, and writes a whole register.
func siftVBMI2() {
	emit.Begin("siftVBMI2", "func(dots, laneBars, rowBars []int32, passed []uint16, firstRow *[32]uint16) int")
	dots, rowBars, passed, from := base("dots"), base("rowBars"), base("passed"), base("laneBars")
	laneBars, positions, step := []reg.VecVirtual{ZMM(), ZMM()}, ZMM(), emit.Splat(lanes<<16|lanes, ZMM())
	for i, bars := range laneBars {
		VMOVDQU32(Mem{Base: from, Disp: 64 * i}, bars)
	}
	VMOVDQU32(Mem{Base: Load(Param("firstRow"), GP64())}, positions)
	count := GP64()
	XORL(count.As32(), count.As32())
	inGroups(emit.Length("rowBars"), []int{4, 1}, func(rows int, _ string) {
		for row := range rows {
			above, packed, found := []reg.OpmaskVirtual{K(), K()}, ZMM(), GP64()
			for i, bars := range laneBars {
				const less = 1
				bar := ZMM()
				VPMINSD_BCST(Mem{Base: rowBars, Disp: 4 * row}, bars, bar)
				VPCMPD(U8(less), Mem{Base: dots, Disp: 4*lanes*row + 64*i}, bar, above[i])
			}
			KUNPCKWD(above[0], above[1], above[0])
			VPCOMPRESSW_Z(positions, above[0], packed)
			VMOVDQU32(packed, Mem{Base: passed, Index: count, Scale: 2})
			KMOVD(above[0], found.As32())
			POPCNTL(found.As32(), found.As32())
			ADDQ(found, count)
			VPADDW(step, positions, positions)
		}
		ADDQ(U32(4*rows*lanes), dots)
		ADDQ(U8(4*rows), rowBars)
	})
	Store(count, ReturnIndex(0))
	emit.End()
}
