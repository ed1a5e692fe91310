// Command tolerance generates the distance kernels of package tolerance.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/nearset-search/nearset/internal/dev/asm/emit"
)

const (
	tileSize  = 16 // as in the package
	lineBytes = 4 * tileSize
	signature = "func(squares *[16][16]int32, near *[16]uint16, left, right [][16]int32, limit int32)"
)

func main() {
	measureAVX2()
	measureVNNI()
	Generate()
}

type arguments struct {
	squares, near, left, right Mem
	size                       Register // of a tile, in bytes
	limit                      Mem
}

func begin(name string) arguments {
	emit.Begin(name, signature)
	limit, _ := Param("limit").Resolve()
	a := arguments{
		squares: emit.Target("squares"),
		near:    emit.Target("near"),
		left:    emit.Elements("left"),
		right:   emit.Elements("right"),
		size:    emit.Length("left"),
		limit:   limit.Addr,
	}
	SHLQ(Imm(6), a.size)
	return a
}

// eachLine runs body with the offset of every line of coordinates.
func (a arguments) eachLine(label string, body func(offset Register)) {
	offset := GP64()
	MOVQ(U32(lineBytes), offset)
	Label(label)
	body(offset)
	ADDQ(Imm(lineBytes), offset)
	CMPQ(offset, a.size)
	JB(LabelRef(label))
}

// measureAVX2 takes 4 left points at a time against both halves of the right tile.
func measureAVX2() {
	const rows = 4
	a := begin("measureAVX2")
	limit := YMM()
	VBROADCASTSS(a.limit, limit)
	passes := GP64()
	MOVQ(U32(tileSize/rows), passes)

	Label("pass")
	var sums [rows][2]VecVirtual
	for i := range sums {
		for half := range 2 {
			sums[i][half] = YMM()
			VPXOR(sums[i][half], sums[i][half], sums[i][half])
		}
	}
	a.eachLine("line", func(offset Register) {
		right := [2]VecVirtual{YMM(), YMM()}
		for half := range 2 {
			VMOVDQU(a.right.Idx(offset, 1).Offset(32*half), right[half])
		}
		for i := range sums {
			left, product := YMM(), YMM()
			VPBROADCASTD(a.left.Idx(offset, 1).Offset(4*i), left)
			for half, sum := range sums[i] {
				VPMADDWD(left, right[half], product)
				VPADDD(product, sum, sum)
			}
		}
	})
	for i := range sums {
		norm := YMM()
		VPBROADCASTD(a.left.Offset(4*i), norm)
		for half, sum := range sums[i] {
			mask := GP32()
			VPADDD(sum, sum, sum)
			VPSUBD(sum, norm, sum)
			VPADDD(a.right.Offset(32*half), sum, sum)
			VMOVDQU(sum, a.squares.Offset(lineBytes*i+32*half))
			VPCMPGTD(sum, limit, sum)
			VMOVMSKPS(sum, mask)
			MOVB(mask.As8(), a.near.Offset(2*i+half))
		}
	}
	ADDQ(Imm(4*rows), a.left.Base)
	ADDQ(Imm(2*rows), a.near.Base)
	ADDQ(U32(lineBytes*rows), a.squares.Base)
	DECQ(passes)
	JNZ(LabelRef("pass"))
	emit.End()
}

// measureVNNI keeps the whole tile of products in registers.
func measureVNNI() {
	a := begin("measureVNNI")
	var sums [tileSize]VecVirtual
	for i := range sums {
		sums[i] = ZMM()
		VPXORD(sums[i], sums[i], sums[i])
	}
	a.eachLine("line", func(offset Register) {
		right := ZMM()
		VMOVDQU32(a.right.Idx(offset, 1), right)
		for i, sum := range sums {
			VPDPWSSD_BCST(a.left.Idx(offset, 1).Offset(4*i), right, sum)
		}
	})
	limit, norms := ZMM(), ZMM()
	VBROADCASTSS(a.limit, limit)
	VMOVDQU32(a.right, norms)
	for i, sum := range sums {
		mask := K()
		VPADDD(sum, sum, sum)
		VPSUBD(sum, norms, sum)
		VPADDD_BCST(a.left.Offset(4*i), sum, sum)
		VMOVDQU32(sum, a.squares.Offset(lineBytes*i))
		VPCMPGTD(sum, limit, mask)
		KMOVW(mask, a.near.Offset(2*i))
	}
	emit.End()
}
