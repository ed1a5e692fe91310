package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/nearset-search/nearset/internal/dev/asm/emit"
)

// prefetchDistance is how far ahead, in bytes, a scan asks for memory.
const prefetchDistance = 12288

// multiplyAdd adds to each 32-bit lane of sum the four products of the bytes of a
// and b. VPMADDUBSW wants one side unsigned, so a's signs move to b. Two products
// fit its 16 bits because no byte is −128.
func multiplyAdd(a, magnitudeOfA, b, ones, sum reg.VecVirtual) {
	product := YMM()
	VPSIGNB(a, b, product)
	VPMADDUBSW(product, magnitudeOfA, product)
	VPMADDWD(ones, product, product)
	VPADDD(product, sum, sum)
}

const dotsSignature = "func(query, rows []byte, out []int32)"

// emitDots walks the rows one register at a time. start returns the sums for a number
// of rows, and accumulate adds the products of a part of the query and of each row.
func emitDots(register func() reg.VecVirtual, start func(count int) []reg.VecVirtual,
	accumulate func(query reg.VecVirtual, rows []Mem, sums []reg.VecVirtual),
) {
	query, dims, out := base("query"), emit.Length("query"), base("out")
	walker := newRowWalker(base("rows"), dims)
	ahead, step := clone(walker.first), int(register().Size())
	inGroups(emit.Length("out"), []int{4, 1}, func(count int, label string) {
		sums, at := start(count), clone(query)
		walker.walk(label, count, step, dims, func(rows []Mem) {
			if count > 1 { // nothing follows the last rows, which are often the only one
				for line := range step * count / 64 {
					PREFETCHT0(Mem{Base: ahead, Disp: prefetchDistance + 64*line})
				}
				ADDQ(U32(step*count), ahead)
			}
			part := register()
			VMOVUPS(Mem{Base: at}, part)
			ADDQ(U8(step), at)
			accumulate(part, rows, sums)
		})
		for i, sum := range sums {
			if step == 64 {
				sums[i] = YMM()
				VEXTRACTI64X4(U8(1), sum, sums[i])
				VPADDD(sum.AsY(), sums[i], sums[i])
			}
		}
		storeTotals(sums, out, VPHADDD, func(a, b, to Op) { VPADDD(a, b, to) })
	})
	emit.End()
}

func dotsAVX2() {
	emit.Begin("dotsAVX2", dotsSignature)
	ones := emit.Splat(0x00010001, YMM())
	start := func(count int) []reg.VecVirtual { return zeroed(count, YMM) }
	emitDots(YMM, start, func(query reg.VecVirtual, rows []Mem, sums []reg.VecVirtual) {
		magnitude := YMM()
		VPABSB(query, magnitude)
		for i, row := range rows {
			loaded := YMM()
			VMOVDQU(row, loaded)
			multiplyAdd(query, magnitude, loaded, ones, sums[i])
		}
	})
}

// dotsVNNI needs a multiple of 64 bytes. It raises the rows by 128, and so starts
// each sum from −128 times the sum of the query.
func dotsVNNI() {
	emit.Begin("dotsVNNI", dotsSignature)
	signBits, excess, origin := emit.Splat(0x80808080, ZMM()), emit.Splat(0, ZMM()), emit.Splat(0, ZMM())
	query, left := base("query"), emit.Length("query")
	Label("sum_query")
	VPDPBUSD(Mem{Base: query, Index: left, Scale: 1, Disp: -64}, signBits, excess)
	SUBQ(U8(64), left)
	JG(LabelRef("sum_query"))
	VPSUBD(excess, origin, origin)

	start := func(count int) []reg.VecVirtual { return copies(origin, count, ZMM) }
	emitDots(ZMM, start, func(query reg.VecVirtual, rows []Mem, sums []reg.VecVirtual) {
		for i, row := range rows {
			raised := ZMM()
			VPXORD(row, signBits, raised)
			VPDPBUSD(query, raised, sums[i])
		}
	})
}

func matVecAVX2() {
	emit.Begin("matVecAVX2", "func(matrix, x, out []float32, stride int)")
	x, width, out := base("x"), emit.Length("x"), base("out")
	stride := Load(Param("stride"), GP64())
	SHLQ(U8(2), width)
	SHLQ(U8(2), stride)
	walker := newRowWalker(base("matrix"), stride)
	inGroups(emit.Length("out"), []int{8, 1}, func(count int, label string) {
		sums, at := zeroed(count, YMM), clone(x)
		walker.walk(label, count, 32, width, func(rows []Mem) {
			factors := YMM()
			VMOVUPS(Mem{Base: at}, factors)
			ADDQ(U8(32), at)
			for i, row := range rows {
				product := YMM()
				VMULPS(row, factors, product)
				VADDPS(product, sums[i], sums[i])
			}
		})
		for group := range slices.Chunk(sums, 4) {
			storeTotals(group, out, VHADDPS, func(a, b, to Op) { VADDPS(a, b, to) })
		}
	})
	emit.End()
}
