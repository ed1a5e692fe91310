// Command clique generates the bit-set kernels of package clique.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/nearset-search/nearset/internal/dev/asm/emit"
)

// As in the package.
const setWords = 12

func main() {
	unite()
	count()
	pack()
	Generate()
}

// eachRow runs body for every vertex of the parameter list, with its place and its row of graph.
func eachRow(body func(place Register, row Mem)) {
	graph := Load(Param("graph"), GP64())
	list, place := Load(Param("list").Base(), GP64()), emit.Length("list")
	JMP(LabelRef("next"))
	Label("row")
	row := GP64()
	MOVWQZX(Mem{Base: list}.Idx(place, 2), row)
	IMUL3Q(Imm(8*setWords), row, row)
	ADDQ(graph, row)
	body(place, Mem{Base: row})
	Label("next")
	DECQ(place)
	JGE(LabelRef("row"))
}

func unite() {
	emit.Begin("uniteNeighboursAVX2", "func(union *uint64, graph *uint64, list []uint16)")
	var parts [setWords / 4]VecVirtual
	for i := range parts {
		parts[i] = YMM()
		VPXOR(parts[i], parts[i], parts[i])
	}
	eachRow(func(_ Register, row Mem) {
		for i, part := range parts {
			VPOR(row.Offset(32*i), part, part)
		}
	})
	union := emit.Target("union")
	for i, part := range parts {
		VMOVDQU(part, union.Offset(32*i))
	}
	emit.End()
}

func count() {
	emit.Begin("countNeighboursPOPCNT", "func(degrees []uint16, graph *uint64, list []uint16, within *uint64)")
	degrees := emit.Elements("degrees")
	within := emit.Target("within")
	eachRow(func(place Register, row Mem) {
		degree := GP64()
		XORQ(degree, degree)
		for w := range setWords {
			word := GP64()
			MOVQ(row.Offset(8*w), word)
			ANDQ(within.Offset(8*w), word)
			POPCNTQ(word, word)
			ADDQ(word, degree)
		}
		MOVW(degree.As16(), degrees.Idx(place, 2))
	})
	RET()
}

func pack() {
	emit.Begin("packNeighboursBMI2", "func(rows []uint64, graph *uint64, list []uint16, within *uint64)")
	rows := emit.Elements("rows")
	within := emit.Target("within")

	Comment("A multiplier for each word moves its bits above those of the words before it.")
	multipliers := AllocLocal(8 * setWords)
	below := GP64()
	one := GP64()
	XORQ(below, below)
	MOVQ(U32(1), one)
	for w := range setWords {
		word := GP64()
		SHLXQ(below, one, word)
		MOVQ(word, multipliers.Offset(8*w))
		POPCNTQ(within.Offset(8*w), word)
		ADDQ(word, below)
	}
	eachRow(func(place Register, row Mem) {
		packed := GP64()
		XORQ(packed, packed)
		for w := range setWords {
			word := GP64()
			MOVQ(row.Offset(8*w), word)
			PEXTQ(within.Offset(8*w), word, word)
			IMULQ(multipliers.Offset(8*w), word)
			ORQ(word, packed)
		}
		MOVQ(packed, rows.Idx(place, 8))
	})
	RET()
}
