package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/nearset-search/nearset/internal/dev/asm/emit"
)

// emitCount takes rowsAtOnce rows of a tile in each turn, each with counters of its own.
// countIfAbove adds one to the counters of the lanes whose dots are above their bars.
func emitCount(register func() reg.VecVirtual, rowsAtOnce int, countIfAbove func(dots Mem, bars, counters reg.VecVirtual)) {
	size := int(register().Size())
	perRow := 4 * lanes / size
	bars, from := make([]reg.VecVirtual, perRow), emit.Target("bars")
	for i := range bars {
		bars[i] = register()
		VMOVUPS(from.Offset(i*size), bars[i])
	}
	counters, dots := zeroed(rowsAtOnce*perRow, register), base("dots")
	emit.UpTo("rows", emit.Length("dots"), uint64(rowsAtOnce*lanes), func(at reg.Register) {
		for i := range counters {
			countIfAbove(Mem{Base: dots, Index: at, Scale: 4, Disp: i * size}, bars[i%perRow], counters[i])
		}
	})
	for i := perRow; i < len(counters); i++ {
		VPADDD(counters[i], counters[i%perRow], counters[i%perRow])
	}
	counts := emit.Target("counts")
	for i := range perRow {
		VMOVUPS(counters[i], counts.Offset(i*size))
	}
	emit.End()
}

const countSignature = "func(dots []int32, bars, counts *[32]int32)"

func countAboveAVX2() {
	emit.Begin("countAboveAVX2", countSignature)
	emitCount(YMM, 2, func(dots Mem, bars, counters reg.VecVirtual) {
		loaded := YMM()
		VMOVDQU(dots, loaded)
		VPCMPGTD(bars, loaded, loaded)
		VPSUBD(loaded, counters, counters)
	})
}

func countAboveAVX512() {
	emit.Begin("countAboveAVX512", countSignature)
	ones := emit.Splat(1, ZMM())
	emitCount(ZMM, 4, func(dots Mem, bars, counters reg.VecVirtual) {
		const less = 1
		above := K()
		VPCMPD(U8(less), dots, bars, above)
		VPADDD(ones, counters, above, counters)
	})
}
