package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/nearset-search/nearset/internal/dev/asm/emit"
)

// predictRow has a loop for each mode, which runs to the end of a tile. A pixel is four words.
func predictRow() {
	emit.Begin("predictRowAVX2", "func(row, above, modes []uint32, tileBits uint)")
	row, width, above, tiles := emit.Elements("row"), emit.Length("row"), emit.Elements("above"), emit.Elements("modes")
	Load(Param("tileBits"), RCX)
	x, end, mode := GP64(), GP64(), GP64()
	MOVQ(U32(1), x)
	widened := func(at Mem) VecVirtual { return emit.HalfOf(VPMOVZXBW, emit.HalfOf(VMOVD, at)) }
	left := widened(row)
	predictors := predictorsOf(left, func(dx int) VecVirtual { return widened(above.Idx(x, 4).Offset(4 * dx)) })
	lowBytes := emit.Splat(0x00ff00ff, XMM())

	Label("tile")
	MOVBQZX(tileOf(tiles, x).Offset(green), mode)
	MOVQ(x, end)
	SHRQ(CL, end)
	INCQ(end)
	SHLQ(CL, end)
	CMPQ(end, width)
	CMOVQHI(width, end)
	branchOnBits(mode, 8, 0, func(mode int) {
		Label(fmt.Sprint("mode", mode))
		VPAND(lowBytes, emit.HalfOf(VPADDW, widened(row.Idx(x, 4)), predictors[mode]()), left)
		VMOVD(emit.HalfOf(VPACKUSWB, left, left), row.Idx(x, 4))
		INCQ(x)
		CMPQ(x, end)
		JB(LabelRef(fmt.Sprint("mode", mode)))
		JMP(LabelRef("next"))
	})
	Label("next")
	CMPQ(x, width)
	JB(LabelRef("tile"))
	RET()
}

// branchOnBits makes a branch for each value of the bits from bit down, given those above.
func branchOnBits(value Register, bit, known int, branch func(value int)) {
	if bit == 0 {
		branch(known)
		return
	}
	set := fmt.Sprint("from", known|bit)
	TESTQ(U32(bit), value)
	JNZ(LabelRef(set))
	branchOnBits(value, bit/2, known, branch)
	Label(set)
	branchOnBits(value, bit/2, known|bit, branch)
}

func predictorsOf(left VecVirtual, above func(dx int) VecVirtual) [16]func() VecVirtual {
	const corner, top, right = -1, 0, 1
	zero, brightest := emit.Splat(0, XMM()), emit.Splat(0x00ff00ff, XMM())
	opaqueBlack := emit.HalfOf(VPSLLQ, Imm(48), brightest)
	black := func() VecVirtual { return opaqueBlack }
	mean := func(a, b VecVirtual) VecVirtual { return emit.HalfOf(VPSRLW, Imm(1), emit.HalfOf(VPADDW, a, b)) }
	clamped := func(base, rise VecVirtual) VecVirtual {
		return emit.HalfOf(VPMINSW, brightest, emit.HalfOf(VPMAXSW, zero, emit.HalfOf(VPADDW, base, rise)))
	}
	return [...]func() VecVirtual{
		black,
		func() VecVirtual { return left },
		func() VecVirtual { return above(top) },
		func() VecVirtual { return above(right) },
		func() VecVirtual { return above(corner) },
		func() VecVirtual { return mean(mean(left, above(right)), above(top)) },
		func() VecVirtual { return mean(left, above(corner)) },
		func() VecVirtual { return mean(left, above(top)) },
		func() VecVirtual { return mean(above(corner), above(top)) },
		func() VecVirtual { return mean(above(top), above(right)) },
		func() VecVirtual { return mean(mean(left, above(corner)), mean(above(top), above(right))) },
		func() VecVirtual {
			c, t := above(corner), above(top)
			takesLeft := emit.HalfOf(VPCMPGTQ, emit.HalfOf(VPSADBW, c, t), emit.HalfOf(VPSADBW, c, left))
			VPBLENDVB(takesLeft, left, t, t)
			return t
		},
		func() VecVirtual { return clamped(left, emit.HalfOf(VPSUBW, above(corner), above(top))) },
		func() VecVirtual {
			middle := mean(left, above(top))
			rise := emit.HalfOf(VPSUBW, above(corner), middle)
			VPADDW(emit.HalfOf(VPSRLW, Imm(15), rise), rise, rise) // so that halving rounds towards zero
			return clamped(middle, emit.HalfOf(VPSRAW, Imm(1), rise))
		},
		black,
		black,
	}
}
