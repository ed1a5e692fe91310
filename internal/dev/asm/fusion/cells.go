package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/nearset-search/nearset/internal/dev/asm/emit"
)

// A register holds one pixel row of four cells.
const cellSide, cellsPerStep = 4, 4

func splitOpponents() {
	kernel("splitOpponentsAVX2", "func(red, green, blue []uint8, lumas, redGreens, yellowBlues []int16)", 16, func() (reg.Register, func()) {
		red, green, blue := emit.Elements("red"), emit.Elements("green"), emit.Elements("blue")
		lumas := emit.Elements("lumas")
		redGreens := emit.Elements("redGreens")
		yellowBlues := emit.Elements("yellowBlues")
		ofRed, ofGreen, ofBlue, half := words(77), words(150), words(29), words(128)
		return emit.Length("red"), func() {
			r, g, b := emit.Of(VPMOVZXBW, red), emit.Of(VPMOVZXBW, green), emit.Of(VPMOVZXBW, blue)
			sum := emit.Of(VPADDW, emit.Of(VPADDW, emit.Of(VPMULLW, r, ofRed), emit.Of(VPMULLW, g, ofGreen)), emit.Of(VPADDW, emit.Of(VPMULLW, b, ofBlue), half))
			VMOVDQU(emit.Of(VPSRLW, U8(8), sum), lumas)
			VMOVDQU(emit.Of(VPSUBW, g, r), redGreens)
			VMOVDQU(emit.Of(VPSUBW, b, emit.Of(VPSRLW, U8(1), emit.Of(VPADDW, r, g))), yellowBlues)
			advance(16, red, green, blue)
			advance(32, lumas, redGreens, yellowBlues)
		}
	})
}

func sumEdges() {
	kernel("sumEdgesAVX2", "func(band []int16, stride int, out *int16, cells int)", cellsPerStep, func() (reg.Register, func()) {
		band := emit.Elements("band")
		stride := Load(Param("stride"), GP64())
		out := emit.Target("out")
		nought := emit.Zero()
		return Load(Param("cells"), GP64()), func() {
			sums := zeroSums()
			eachRow(band, stride, func(_ Mem, dx, dy reg.VecVirtual) {
				add := func(direction int, strength reg.VecVirtual) {
					VPADDW(emit.Of(VPMAXSW, nought, strength), sums[direction], sums[direction])
				}
				up := emit.Of(VPSUBW, dy, nought)
				for side := range 2 {
					across, along := dx, dy
					if side == 1 {
						across, along = emit.Of(VPSUBW, dx, nought), up
					}
					add(4*side, emit.Of(VPSUBW, emit.Of(VPABSW, dy), across))
					add(4*side+1, emit.Of(VPMINSW, dy, across))
					add(4*side+2, emit.Of(VPMINSW, up, across))
					add(4*side+3, emit.Of(VPSUBW, emit.Of(VPABSW, dx), along))
				}
			})
			storeCells(sums, out, func(cells reg.VecVirtual) reg.VecVirtual {
				const diagonals = 0b0110_0110
				return emit.Of(VPADDW, blendWords(diagonals, emit.Of(VPSRLW, U8(1), cells), nought), cells)
			})
		}
	})
}

func sumColours() {
	kernel("sumColoursAVX2", "func(lumas, redGreens, yellowBlues []int16, stride int, out *int16, cells int)", cellsPerStep, func() (reg.Register, func()) {
		bands := []Mem{emit.Elements("lumas"), emit.Elements("redGreens"), emit.Elements("yellowBlues")}
		stride := Load(Param("stride"), GP64())
		out := emit.Target("out")
		return Load(Param("cells"), GP64()), func() {
			sums := zeroSums()
			for channel, band := range bands {
				level, change := sums[channel], sums[len(bands)+channel]
				eachRow(band, stride, func(pixels Mem, dx, dy reg.VecVirtual) {
					VPADDW(pixels, level, level)
					VPADDW(emit.Of(VPADDW, emit.Of(VPABSW, dx), emit.Of(VPABSW, dy)), change, change)
				})
			}
			storeCells(sums, out, func(cells reg.VecVirtual) reg.VecVirtual { return cells })
		}
	})
}

func zeroSums() (sums [8]reg.VecVirtual) {
	for i := range sums {
		sums[i] = emit.Zero()
	}
	return sums
}

func blendWords(mask uint8, chosen, others reg.VecVirtual) reg.VecVirtual {
	result := YMM()
	VPBLENDW(U8(mask), chosen, others, result)
	return result
}

// eachRow visits the pixel rows of a band's next cells, and moves past the cells.
func eachRow(band Mem, stride reg.Register, visit func(pixels Mem, dx, dy reg.VecVirtual)) {
	above := Mem{Base: GP64()}
	LEAQ(band.Offset(2), above.Base)
	pixels, below := above.Idx(stride, 2), above.Idx(stride, 4)
	for range cellSide {
		dx, dy := YMM(), YMM()
		VMOVDQU(pixels.Offset(2), dx)
		VPSUBW(pixels.Offset(-2), dx, dx)
		VMOVDQU(below, dy)
		VPSUBW(above, dy, dy)
		visit(pixels, dx, dy)
		LEAQ(pixels, above.Base)
	}
	advance(32, band)
}

// storeCells adds up each cell's columns, brings its eight sums together, and
// stores what finish makes of them.
func storeCells(sums [8]reg.VecVirtual, out Mem, finish func(cells reg.VecVirtual) reg.VecVirtual) {
	// Rounds of interleaving and adding leave four measures of one cell, then of the next.
	interleave := func(low, high func(...Op), a, b reg.VecVirtual) (first, second reg.VecVirtual) {
		return emit.Of(low, b, a), emit.Of(high, b, a)
	}
	var halves [2]reg.VecVirtual
	for half := range halves {
		s := sums[4*half:]
		first01, second01 := interleave(VPUNPCKLWD, VPUNPCKHWD, s[0], s[1])
		first23, second23 := interleave(VPUNPCKLWD, VPUNPCKHWD, s[2], s[3])
		a, b := interleave(VPUNPCKLDQ, VPUNPCKHDQ, first01, first23)
		first := emit.Of(VPADDW, a, b)
		a, b = interleave(VPUNPCKLDQ, VPUNPCKHDQ, second01, second23)
		a, b = interleave(VPUNPCKLQDQ, VPUNPCKHQDQ, first, emit.Of(VPADDW, a, b))
		halves[half] = emit.Of(VPADDW, a, b)
	}
	even, odd := interleave(VPUNPCKLQDQ, VPUNPCKHQDQ, halves[0], halves[1])
	for parity, cells := range []reg.VecVirtual{finish(even), finish(odd)} {
		VMOVDQU(cells.AsX(), out.Offset(16*parity))
		VEXTRACTI128(U8(1), cells, out.Offset(32+16*parity))
	}
	advance(64, out)
}
