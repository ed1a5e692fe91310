// Command quantiser generates the amd64 kernels of internal/base/quantiser. Their twin
// in that package's kernels.go says what they compute.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/nearset-search/nearset/internal/dev/asm/emit"
)

const (
	blockRows = 64
	words     = 16
)

func main() {
	sumCodesAVX2()
	sumCodesAVX512()
	Generate()
}

// kernel is what differs between the instruction sets.
type kernel struct {
	name      string
	register  func() reg.VecVirtual
	broadcast func(table Mem, to reg.VecVirtual)
	and       func(a, b, to Op)

	// mark stores a bit for each of the sums of a register's even and odd bytes that is above bar.
	mark func(even, odd, bar reg.VecVirtual, to Mem)
}

func (k kernel) emit() {
	emit.Begin(k.name, "func(tables, codes, next []byte, bar int, sums []uint16, above []uint64)")
	size := int(k.register().Size())
	lowHalves := emit.Splat(0x0f0f0f0f, k.register())
	bar := k.register()
	VMOVD(Load(Param("bar"), GP64()).(reg.GPVirtual).As32(), bar.AsX())
	VPBROADCASTW(bar.AsX(), bar)
	tables, tableBytes := emit.Elements("tables"), emit.Length("tables")
	codes := emit.Elements("codes")
	next := emit.Elements("next")
	sums := emit.Elements("sums")
	above := emit.Elements("above")

	emit.UpTo("block", emit.Length("above"), 1, func(block reg.Register) {
		// Bytes are added as pairs, in words. The odd ones are added again apart, and taken out at the end.
		var pairs, odd []reg.VecVirtual
		for range blockRows / size {
			pairs, odd = append(pairs, k.zero()), append(odd, k.zero())
		}
		emit.UpTo("line", tableBytes, 2*words, func(table reg.Register) {
			first, second := k.register(), k.register()
			k.broadcast(tables.Idx(table, 1), first)
			k.broadcast(tables.Idx(table, 1).Offset(words), second)
			PREFETCHT0(next)
			for i := range pairs {
				low, high := k.register(), k.register()
				VMOVUPS(codes.Offset(i*size), low)
				VPSRLW(U8(4), low, high)
				k.and(lowHalves, low, low)
				k.and(lowHalves, high, high)
				VPSHUFB(low, first, low)
				VPSHUFB(high, second, high)
				VPADDB(low, high, low)
				VPADDW(low, pairs[i], pairs[i])
				VPSRLW(U8(8), low, low)
				VPADDW(low, odd[i], odd[i])
			}
			ADDQ(U8(blockRows), codes.Base)
			ADDQ(U8(blockRows), next.Base)
		})
		for i, even := range pairs {
			shifted := k.register()
			VPSLLW(U8(8), odd[i], shifted)
			VPSUBW(shifted, even, even)
			VMOVUPS(even, sums.Offset(i*size))
			VMOVUPS(odd[i], sums.Offset(blockRows+i*size))
			k.mark(even, odd[i], bar, above.Idx(block, 8).Offset(2*i))
		}
		ADDQ(U32(2*blockRows), sums.Base)
	})
	emit.End()
}

func (k kernel) zero() reg.VecVirtual { return emit.Splat(0, k.register()) }

func sumCodesAVX2() {
	kernel{
		name: "sumCodesAVX2", register: YMM, and: VPAND,
		broadcast: func(table Mem, to reg.VecVirtual) { VBROADCASTI128(table, to) },
		mark: func(even, odd, bar reg.VecVirtual, to Mem) {
			// Packing works within each half of a register; this puts the even bytes' marks first.
			const inOrder = 0b11_01_10_00
			VPCMPGTW(bar, even, even)
			VPCMPGTW(bar, odd, odd)
			VPACKSSWB(odd, even, even)
			VPERMQ(U8(inOrder), even, even)
			marks := GP32()
			VPMOVMSKB(even, marks)
			MOVW(marks.As16(), to)
			SHRL(U8(16), marks)
			MOVW(marks.As16(), to.Offset(4))
		},
	}.emit()
}

func sumCodesAVX512() {
	kernel{
		name: "sumCodesAVX512", register: ZMM,
		and:       func(a, b, to Op) { VPANDD(a, b, to) },
		broadcast: func(table Mem, to reg.VecVirtual) { VBROADCASTI32X4(table, to) },
		mark: func(even, odd, bar reg.VecVirtual, to Mem) {
			for i, sums := range []reg.VecVirtual{even, odd} {
				marks := K()
				VPCMPGTW(bar, sums, marks)
				KMOVD(marks, to.Offset(4*i))
			}
		},
	}.emit()
}
