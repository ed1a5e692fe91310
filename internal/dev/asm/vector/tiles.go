package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/nearset-search/nearset/internal/dev/asm/emit"
)

// tileKernel is what differs between the kernels that multiply a panel with rows.
type tileKernel struct {
	heights  []int // how many rows are taken at once, for as long as there are enough
	register func() reg.VecVirtual
	unroll   int

	// accumulate multiplies four bytes of each row with the panel's group for them.
	accumulate func(group Mem, fours []reg.VecVirtual, sums [][]reg.VecVirtual)

	// finish turns a sum into dot products. excess is what the panel's raised bytes add.
	finish func(sum, excess reg.VecVirtual)
}

func beginTile(name string) {
	emit.Begin(name, "func(panel, rows []byte, sums, out []int32, stride int)")
}

func (k tileKernel) emit() {
	panel, dims, rowSums := base("panel"), emit.Length("panel"), base("sums")
	SHRQ(U8(5), dims)
	walker, out, stride := newRowWalker(base("rows"), dims), base("out"), Load(Param("stride"), GP64())
	size := int(k.register().Size())
	perRow := 4 * lanes / size
	inGroups(emit.Length("sums"), k.heights, func(height int, label string) {
		sums, at := slices.Collect(slices.Chunk(zeroed(height*perRow, k.register), perRow)), clone(panel)
		walker.walk(label, height, 4*k.unroll, dims, func(rows []Mem) {
			for step := range k.unroll {
				fours := make([]reg.VecVirtual, height)
				for i, row := range rows {
					fours[i] = k.register()
					VPBROADCASTD(row.Offset(4*step), fours[i])
				}
				k.accumulate(Mem{Base: at, Disp: 4 * lanes * step}, fours, sums)
			}
			ADDQ(U32(4*lanes*k.unroll), at)
		})
		for i, row := range sums {
			var excess reg.VecVirtual
			if k.finish != nil {
				excess = k.register()
				VPBROADCASTD(Mem{Base: rowSums, Disp: 4 * i}, excess)
				VPSLLD(U8(7), excess, excess)
			}
			for j, sum := range row {
				if k.finish != nil {
					k.finish(sum, excess)
				}
				VMOVUPS(sum, Mem{Base: out, Disp: j * size})
			}
			LEAQ(Mem{Base: out, Index: stride, Scale: 4}, out)
		}
		ADDQ(U8(4*height), rowSums)
	})
	emit.End()
}

func tileVNNI() {
	beginTile("tileVNNI")
	tileKernel{
		heights: []int{8, 4, 1}, register: ZMM, unroll: 1,
		accumulate: func(group Mem, fours []reg.VecVirtual, sums [][]reg.VecVirtual) {
			for j := range sums[0] {
				raised := ZMM()
				VMOVUPS(group.Offset(64*j), raised)
				for i, four := range fours {
					VPDPBUSD(four, raised, sums[i][j])
				}
			}
		},
		finish: func(sum, excess reg.VecVirtual) { VPSUBD(excess, sum, sum) },
	}.emit()
}

// tileAVX2 lowers the panel again, since two products of raised bytes can saturate.
func tileAVX2() {
	beginTile("tileAVX2")
	ones, signBits := emit.Splat(0x00010001, YMM()), emit.Splat(0x80808080, YMM())
	tileKernel{
		heights: []int{2, 1}, register: YMM, unroll: 1,
		accumulate: func(group Mem, fours []reg.VecVirtual, sums [][]reg.VecVirtual) {
			magnitudes := make([]reg.VecVirtual, len(fours))
			for i, four := range fours {
				magnitudes[i] = YMM()
				VPABSB(four, magnitudes[i])
			}
			for j := range sums[0] {
				lowered := YMM()
				VPXOR(group.Offset(32*j), signBits, lowered)
				for i, four := range fours {
					multiplyAdd(four, magnitudes[i], lowered, ones, sums[i][j])
				}
			}
		},
	}.emit()
}

// narrowTileAVX2 lets 16-bit sums wrap. They stay right modulo 2¹⁶, which is enough
// where the dot products are known to fit 16 bits.
func narrowTileAVX2() {
	beginTile("narrowTileAVX2")
	ones := emit.Splat(0x00010001, YMM())
	tileKernel{
		heights: []int{2, 1}, register: YMM, unroll: 4,
		accumulate: func(group Mem, fours []reg.VecVirtual, sums [][]reg.VecVirtual) {
			for j := range sums[0] {
				raised := YMM()
				VMOVDQU(group.Offset(32*j), raised)
				for i, four := range fours {
					product := YMM()
					VPMADDUBSW(four, raised, product)
					VPADDW(product, sums[i][j], sums[i][j])
				}
			}
		},
		finish: func(sum, excess reg.VecVirtual) {
			VPMADDWD(ones, sum, sum)
			VPSUBD(excess, sum, sum)
			VPSLLD(U8(16), sum, sum)
			VPSRAD(U8(16), sum, sum)
		},
	}.emit()
}
