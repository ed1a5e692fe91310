package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/nearset-search/nearset/internal/dev/asm/emit"
)

const (
	ranksPerRegister = 8
	mostSplit        = 1024
	mostShort        = 32
)

// firstOf returns a mask of the first count ranks of a register, or of all. count is not negative.
func firstOf(count reg.Register) reg.OpmaskVirtual {
	bits, most, mask := clone(count), GP64(), K()
	MOVQ(U32(ranksPerRegister), most)
	CMPQ(bits, most)
	CMOVQGT(most, bits)
	MOVQ(U32(0xff), most)
	BZHIQ(bits, most, most)
	KMOVW(most.As32(), mask)
	return mask
}

func countOf(mask reg.OpmaskVirtual) reg.GPVirtual {
	count := GP64()
	KMOVD(mask, count.As32())
	POPCNTL(count.As32(), count.As32())
	return count
}

// splitAVX512 takes from 1 to mostSplit ranks. It packs the better ones in place and the others
// on the stack, and then copies those back.
func splitAVX512() {
	TEXT("splitAVX512", 0, "func(ranks []int64, pivot int64) int")
	Pragma("noescape")
	others := AllocLocal(8 * (mostSplit + ranksPerRegister))
	ranks, length, pivot := emit.Elements("ranks"), emit.Length("ranks"), ZMM()
	VPBROADCASTQ(Load(Param("pivot"), GP64()), pivot)
	betterCount, otherCount, left := GP64(), GP64(), clone(length)
	XORQ(betterCount, betterCount)
	XORQ(otherCount, otherCount)
	emit.UpTo("split", length, ranksPerRegister, func(i reg.Register) {
		present, isBetter, isOther := firstOf(left), K(), K()
		loaded, better, other := ZMM(), ZMM(), ZMM()
		VMOVDQU64_Z(ranks.Idx(i, 8), present, loaded)
		VPCMPGTQ(pivot, loaded, present, isBetter)
		KXORW(present, isBetter, isOther)
		VPCOMPRESSQ_Z(loaded, isBetter, better)
		VPCOMPRESSQ_Z(loaded, isOther, other)
		VMOVDQU64(better, present, ranks.Idx(betterCount, 8))
		VMOVDQU64(other, others.Idx(otherCount, 8))
		ADDQ(countOf(isBetter), betterCount)
		ADDQ(countOf(isOther), otherCount)
		SUBQ(U8(ranksPerRegister), left)
	})
	LEAQ(ranks.Idx(betterCount, 8), ranks.Base)
	MOVQ(otherCount, left)
	emit.UpTo("copy", otherCount, ranksPerRegister, func(i reg.Register) {
		other := ZMM()
		VMOVDQU64(others.Idx(i, 8), other)
		VMOVDQU64(other, firstOf(left), ranks.Idx(i, 8))
		SUBQ(U8(ranksPerRegister), left)
	})
	Store(betterCount, ReturnIndex(0))
	emit.End()
}

// sortShortAVX512 takes from 1 to mostShort ranks. A rank's place is the number of better ones.
// Equal ranks thus leave gaps, which a last pass fills from before.
func sortShortAVX512() {
	emit.Begin("sortShortAVX512", "func(ranks []int64)")
	sorted := AllocLocal(8 * mostShort)
	ranks, length := emit.Elements("ranks"), emit.Length("ranks")
	least, largest, present := GP64(), GP64(), GP64()
	MOVQ(I64(math.MinInt64), least)
	MOVQ(I64(math.MaxInt64), largest)
	MOVQ(I64(-1), present)
	BZHIQ(length, present, present)
	gaps, all := ZMM(), make([]reg.VecVirtual, mostShort/ranksPerRegister)
	VPBROADCASTQ(largest, gaps)
	for i := range all {
		mask := K()
		all[i] = ZMM()
		KMOVW(present.As32(), mask)
		SHRQ(U8(ranksPerRegister), present)
		VPBROADCASTQ(least, all[i])
		VMOVDQU64(ranks.Offset(64*i), mask, all[i])
		VMOVDQU64(gaps, sorted.Offset(64*i))
	}
	emit.UpTo("place", length, 1, func(i reg.Register) {
		rank, spread, better := GP64(), ZMM(), make([]reg.OpmaskVirtual, len(all))
		MOVQ(ranks.Idx(i, 8), rank)
		VPBROADCASTQ(ranks.Idx(i, 8), spread)
		for j, some := range all {
			better[j] = K()
			VPCMPGTQ(spread, some, better[j])
		}
		KUNPCKBW(better[0], better[1], better[0])
		KUNPCKBW(better[2], better[3], better[2])
		KUNPCKWD(better[0], better[2], better[0])
		MOVQ(rank, sorted.Idx(countOf(better[0]), 8))
	})
	emit.UpTo("fill", length, 1, func(i reg.Register) {
		CMPQ(largest, sorted.Idx(i, 8))
		CMOVQGT(sorted.Idx(i, 8), largest)
		MOVQ(largest, ranks.Idx(i, 8))
	})
	emit.End()
}
