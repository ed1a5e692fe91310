package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/nearset-search/nearset/internal/dev/asm/emit"
)

// shuffled picks bytes of v. An index of 0x80 picks zero.
func shuffled(v VecVirtual, name, indices string) VecVirtual {
	return emit.HalfOf(VPSHUFB, ConstData(name, String(indices)), v)
}

func storeBlock(samples VecVirtual, rows []Mem) {
	for y, row := range rows {
		VPEXTRD(Imm(uint64(y)), samples, row)
	}
}

func predictBlock() {
	emit.Begin("predictBlockAVX2", "func(corner *uint8, stride int, blend *[16]uint8)")
	stride := Load(Param("stride"), GP64())
	rows := rowsAt("corner", stride, 4)
	above := Mem{Base: GP64()}
	MOVQ(rows[0].Base, above.Base)
	SUBQ(stride, above.Base)

	// Each load takes what one earlier store wrote, so that none waits for the cache.
	known := emit.HalfOf(VMOVD, above)
	VPINSRD(Imm(1), above.Offset(4), known, known)
	for y, row := range append([]Mem{above}, rows...) {
		VPINSRB(Imm(uint64(8+y)), row.Offset(-1), known, known)
	}
	edge := shuffled(known, "edge", "\x0c\x0c\x0b\x0a\x09\x08\x00\x01\x02\x03\x04\x05\x06\x07\x07\x80")
	before, after := XMM(), XMM()
	VPSLLDQ(Imm(1), edge, before)
	VPSRLDQ(Imm(1), edge, after)

	// The mean of the outer two is rounded down, and then that with the middle one is exact.
	odd := emit.HalfOf(VPAND, words(0x0101), emit.HalfOf(VPXOR, before, after))
	ofThree := emit.HalfOf(VPAVGB, edge, emit.HalfOf(VPSUBB, odd, emit.HalfOf(VPAVGB, before, after)))
	ofTwo := emit.HalfOf(VPAVGB, edge, after)

	zero := XMM()
	VPXOR(zero, zero, zero)
	ofEight := emit.HalfOf(VPSADBW, zero, shuffled(known, "nearest", "\x00\x01\x02\x03\x09\x0a\x0b\x0c\x80\x80\x80\x80\x80\x80\x80\x80"))
	VPMULHRSW(words(1<<12), ofEight, ofEight)
	VPSLLDQ(Imm(1), ofThree, ofThree)
	VPALIGNR(Imm(1), ofThree, ofEight, ofThree) // into the last byte

	blend := emit.HalfOf(VMOVDQU, emit.Target("blend"))
	samples := XMM()
	VPBLENDVB(emit.HalfOf(VPSLLW, Imm(3), blend), emit.HalfOf(VPSHUFB, blend, ofTwo), emit.HalfOf(VPSHUFB, blend, ofThree), samples)
	storeBlock(samples, rows)
	RET()
}

// inverse transforms the low four words of each register. A product's whole part is added apart.
func inverse(t [4]VecVirtual) [4]VecVirtual {
	const cosine, sine = 85627 - 1<<16, 35468 - 1<<16
	times := func(v VecVirtual, fraction int16) VecVirtual {
		return emit.HalfOf(VPADDW, v, emit.HalfOf(VPMULHW, words(fraction), v))
	}
	outer := emit.HalfOf(VPADDW, times(t[3], sine), times(t[1], cosine))
	inner := emit.HalfOf(VPSUBW, times(t[3], cosine), times(t[1], sine))
	sum, difference := emit.HalfOf(VPADDW, t[2], t[0]), emit.HalfOf(VPSUBW, t[2], t[0])
	return [4]VecVirtual{emit.HalfOf(VPADDW, outer, sum), emit.HalfOf(VPADDW, inner, difference), emit.HalfOf(VPSUBW, inner, difference), emit.HalfOf(VPSUBW, outer, sum)}
}

// transposedPairs returns the first two columns in one register, and the last two in another.
func transposedPairs(rows [4]VecVirtual) (first, last VecVirtual) {
	upper, lower := emit.HalfOf(VPUNPCKLWD, rows[1], rows[0]), emit.HalfOf(VPUNPCKLWD, rows[3], rows[2])
	return emit.HalfOf(VPUNPCKLDQ, lower, upper), emit.HalfOf(VPUNPCKHDQ, lower, upper)
}

func addResidual() {
	emit.Begin("addResidualAVX2", "func(corner *uint8, stride int, block *[16]int16)")
	rows := rowsAt("corner", Load(Param("stride"), GP64()), 4)
	block := emit.Target("block")
	var terms [4]VecVirtual
	for y := range terms {
		terms[y] = emit.HalfOf(VMOVQ, block.Offset(8*y))
	}
	zero := XMM()
	VPXOR(zero, zero, zero)
	VMOVDQU(zero, block)
	VMOVDQU(zero, block.Offset(16))

	first, last := transposedPairs(inverse(terms))
	first, last = transposedPairs(inverse([4]VecVirtual{
		emit.HalfOf(VPADDW, words(4), first), emit.HalfOf(VPUNPCKHQDQ, first, first), last, emit.HalfOf(VPUNPCKHQDQ, last, last),
	}))
	for i, pair := range []VecVirtual{first, last} {
		predicted := emit.HalfOf(VMOVD, rows[2*i])
		VPINSRD(Imm(1), rows[2*i+1], predicted, predicted)
		VPSRAW(Imm(3), pair, pair)
		VPADDW(emit.HalfOf(VPMOVZXBW, predicted), pair, pair)
	}
	storeBlock(emit.HalfOf(VPACKUSWB, last, first), rows)
	RET()
}
