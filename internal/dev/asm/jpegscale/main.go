// Command jpegscale generates the inverse DCT of package jpegscale.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/nearset-search/nearset/internal/dev/asm/emit"
)

// As in the package.
const (
	basisBits = 14
	passBits  = 4
)

func main() {
	emit.Begin("inverseAVX2", "func(pix *uint8, stride int, row []int16, quant, across *[64]int16, width int, down *[8][8]int16, height int)")
	pix, stride := Load(Param("pix"), GP64()), Load(Param("stride"), GP64())
	row, left := Load(Param("row").Base(), GP64()), emit.Length("row")
	quant, across := Load(Param("quant"), GP64()), Load(Param("across"), GP64())
	width, down := Load(Param("width"), GP64()), Load(Param("down"), GP64())
	end := Load(Param("height"), GP64())
	SHLQ(Imm(4), end)
	between := AllocLocal(8 * 16)
	half := emit.Splat(1<<(basisBits-passBits-1), YMM())
	level := emit.Splat(257<<(basisBits+passBits-1), YMM())
	zero := emit.Zero()
	var basis, block [4]VecVirtual
	for p := range basis {
		basis[p] = YMM()
		VMOVDQU(Mem{Base: across, Disp: 32 * p}, basis[p])
	}

	Label("block")
	for p := range block {
		block[p] = YMM()
		VMOVDQU(Mem{Base: row, Disp: 32 * p}, block[p])
		VPMULLW(Mem{Base: quant, Disp: 32 * p}, block[p], block[p])
		VMOVDQU(zero, Mem{Base: row, Disp: 32 * p})
	}
	emit.UpTo("columns", end, 16, func(y Register) {
		VMOVDQU(combine(block, Mem{Base: down}.Idx(y, 1), half, basisBits-passBits), between.Idx(y, 1))
	})

	out := GP64()
	MOVQ(pix, out)
	emit.UpTo("rows", end, 16, func(y Register) {
		samples := combine(basis, between.Idx(y, 1), level, basisBits+passBits)
		VPACKUSWB(samples, samples, samples)
		VMOVQ(samples, Mem{Base: out})
		ADDQ(stride, out)
	})

	ADDQ(width, pix)
	ADDQ(U32(128), row)
	SUBQ(Imm(64), left)
	JG(LabelRef("block"))
	emit.End()
	Generate()
}

// combine sums 8 rows, interleaved in pairs, by 8 weights, into 8 saturated words.
func combine(pairs [4]VecVirtual, weights Mem, bias VecVirtual, shift uint64) Register {
	sum := YMM()
	for p, pair := range pairs {
		product := YMM()
		VPBROADCASTD(weights.Offset(4*p), product)
		VPMADDWD(pair, product, product)
		if p == 0 {
			VPADDD(product, bias, sum)
		} else {
			VPADDD(product, sum, sum)
		}
	}
	VPSRAD(Imm(shift), sum, sum)
	high := XMM()
	VEXTRACTI128(Imm(1), sum, high)
	VPACKSSDW(high, sum.AsX(), high)
	return high
}
