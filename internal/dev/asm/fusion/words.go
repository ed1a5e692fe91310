package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/nearset-search/nearset/internal/dev/asm/emit"
)

const (
	pointSize = 32

	// A tally is a 32-bit sum for each byte of a point, and then a weight.
	tallySize = 4*pointSize + 4
)

func narrow() {
	kernel("narrowAVX2", "func(dots []int32, gains []float32, centre *float32, points []byte)", 1, func() (reg.Register, func()) {
		dots := emit.Elements("dots")
		gains := emit.Elements("gains")
		centre := emit.Target("centre")
		points := emit.Elements("points")
		lowest := words(0x8181)
		return emit.Length("gains"), func() {
			gain := emit.Of(VBROADCASTSS, gains)
			var halves [2]reg.VecVirtual
			for half := range halves {
				rounded := func(at int) reg.VecVirtual {
					return emit.Of(VCVTPS2DQ, emit.Of(VSUBPS, centre.Offset(at), emit.Of(VMULPS, gain, emit.Of(VCVTDQ2PS, dots.Offset(at)))))
				}
				halves[half] = inOrder(emit.Of(VPACKSSDW, rounded(64*half+32), rounded(64*half)))
			}
			VMOVDQU(emit.Of(VPMAXSB, lowest, inOrder(emit.Of(VPACKSSWB, halves[1], halves[0]))), points)
			advance(4*pointSize, dots)
			advance(4, gains)
			advance(pointSize, points)
		}
	})
}

// inOrder undoes the way in which packing works on each half of a register alone.
func inOrder(packed reg.VecVirtual) reg.VecVirtual { return emit.Of(VPERMQ, U8(0b11_01_10_00), packed) }

// tally wants a multiple of 32 keys.
func tally() {
	kernel("tallyAVX2", "func(dots, keys []int32, points []byte, weights []int32, tallies *int32)", 1, func() (reg.Register, func()) {
		dots := emit.Elements("dots")
		points := emit.Elements("points")
		weights := emit.Elements("weights")
		tallies := emit.Target("tallies")
		least := emit.Of(VPSLLD, U8(31), words(1))
		return emit.Length("weights"), func() {
			best, keys, left := emit.Of(load, least), emit.Elements("keys"), emit.Length("keys")
			Label("words")
			rank := func(at int) reg.VecVirtual {
				return emit.Of(VPADDD, keys.Offset(at), emit.Of(VPSLLD, U8(8), emit.Of(load, dots.Offset(at))))
			}
			VPMAXSD(emit.Of(VPMAXSD, emit.Of(VPMAXSD, rank(0), rank(32)), emit.Of(VPMAXSD, rank(64), rank(96))), best, best)
			advance(128, dots, keys)
			SUBQ(U8(32), left)
			JG(LabelRef("words"))
			VPMAXSD(emit.Of(VPERMQ, U8(0b01_00_11_10), best), best, best)
			VPMAXSD(emit.Of(VPSHUFD, U8(0b01_00_11_10), best), best, best)
			VPMAXSD(emit.Of(VPSHUFD, U8(0b10_11_00_01), best), best, best)

			word, weight := GP64(), GP32()
			VPEXTRB(U8(0), best.AsX(), word.As32())
			IMUL3Q(U32(tallySize), word, word)
			nearest := tallies.Idx(word, 1)
			MOVL(weights, weight)
			ADDL(weight, nearest.Offset(4*pointSize))
			factor := emit.Of(VPBROADCASTD, weights)
			for at := 0; at < pointSize; at += 8 {
				VMOVDQU(emit.Of(VPADDD, nearest.Offset(4*at), emit.Of(VPMULLD, factor, emit.Of(VPMOVSXBD, points.Offset(at)))), nearest.Offset(4*at))
			}
			advance(pointSize, points)
			advance(4, weights)
		}
	})
}

func load(operands ...Op) { VMOVDQU(operands[0], operands[1]) }
