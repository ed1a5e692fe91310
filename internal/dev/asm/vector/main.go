// Command vector generates the amd64 kernels of internal/base/vector. Each has a twin
// in that package's kernels.go, which says what it computes.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/nearset-search/nearset/internal/dev/asm/emit"
)

// lanes is the number of vectors in a panel.
const lanes = 32

func main() {
	dotsAVX2()
	dotsVNNI()
	tileAVX2()
	narrowTileAVX2()
	tileVNNI()
	siftAVX2()
	siftVBMI2()
	countAboveAVX2()
	countAboveAVX512()
	matVecAVX2()
	packEightAVX2()
	splitAVX512()
	sortShortAVX512()
	Generate()
}

func base(slice string) reg.Register { return emit.Elements(slice).Base }
func clone(r reg.Register) reg.Register {
	c := GP64()
	MOVQ(r, c)
	return c
}

func copies(original reg.VecVirtual, count int, register func() reg.VecVirtual) []reg.VecVirtual {
	registers := make([]reg.VecVirtual, count)
	for i := range registers {
		registers[i] = register()
		VMOVUPS(original, registers[i])
	}
	return registers
}

func zeroed(count int, register func() reg.VecVirtual) []reg.VecVirtual {
	return copies(emit.Splat(0, register()), count, register)
}

// inGroups emits body in a loop for each group size in turn, which takes that
// many items off count for as long as there are enough.
func inGroups(count reg.Register, sizes []int, body func(size int, label string)) {
	for _, size := range sizes {
		label := "by" + string(rune('0'+size))
		Label(label)
		CMPQ(count, U8(size))
		JL(LabelRef(label + "_done"))
		body(size, label+"_inner")
		SUBQ(U8(size), count)
		JMP(LabelRef(label))
		Label(label + "_done")
	}
}

// rowWalker steps through up to eight consecutive rows side by side.
type rowWalker struct {
	first, stride, stride3 reg.Register
}

func newRowWalker(first, stride reg.Register) rowWalker {
	stride3 := GP64()
	LEAQ(Mem{Base: stride, Index: stride, Scale: 2}, stride3)
	return rowWalker{first, stride, stride3}
}

// walk emits body in a loop over the first width bytes of count rows, step bytes
// at a time, and then moves past those rows.
func (w rowWalker) walk(label string, count, step int, width reg.Register, body func(rows []Mem)) {
	cursors := []reg.Register{clone(w.first)}
	if count > 4 {
		cursors = append(cursors, GP64())
		LEAQ(Mem{Base: w.first, Index: w.stride, Scale: 4}, cursors[1])
	}
	var rows []Mem
	for _, c := range cursors {
		rows = append(rows, Mem{Base: c}, Mem{Base: c, Index: w.stride, Scale: 1},
			Mem{Base: c, Index: w.stride, Scale: 2}, Mem{Base: c, Index: w.stride3, Scale: 1})
	}
	left := clone(width)
	Label(label)
	body(rows[:count])
	for _, c := range cursors {
		ADDQ(U8(step), c)
	}
	SUBQ(U8(step), left)
	JG(LabelRef(label))
	LEAQ(Mem{Base: w.first, Index: w.stride, Scale: uint8(count)}, w.first)
}

// storeTotals adds up the eight lanes of each of one or four sums, neighbours
// first, stores the totals at out and moves past them.
func storeTotals(sums []reg.VecVirtual, out reg.Register, addPairs, add func(a, b, to Op)) {
	total := sums[0]
	if len(sums) == 4 {
		addPairs(sums[1], total, total)
		addPairs(sums[3], sums[2], sums[2])
		addPairs(sums[2], total, total)
	} else {
		addPairs(total, total, total)
		addPairs(total, total, total)
	}
	high := XMM()
	VEXTRACTI128(U8(1), total, high)
	add(high, total.AsX(), high)
	if len(sums) == 4 {
		VMOVDQU(high, Mem{Base: out})
	} else {
		VMOVD(high, Mem{Base: out})
	}
	ADDQ(U8(4*len(sums)), out)
}
