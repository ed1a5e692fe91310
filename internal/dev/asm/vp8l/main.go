// Command vp8l generates the kernels of package vp8l. Each follows its plain twin there.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/nearset-search/nearset/internal/dev/asm/emit"
)

func main() {
	toRGBA()
	addGreen()
	uncross()
	predictRow()
	Generate()
}

// The bytes of a pixel in memory, and the index by which a shuffle picks zero.
const blue, green, red, alpha, none = 0, 1, 2, 3, 0x80

// picking returns the indices that shuffle each of four pixels alike.
func picking(name string, bytes ...byte) VecVirtual {
	var indices []byte
	for pixel := range byte(4) {
		for _, index := range bytes {
			indices = append(indices, 4*pixel+index)
		}
	}
	return emit.HalfOf(VMOVDQU, ConstData(name, String(indices)))
}

// changeEach replaces the pixels of a slice parameter, four at a time.
func changeEach(name string, change func(pixels VecVirtual, x Register) VecVirtual) {
	pixels := emit.Elements(name)
	emit.UpTo("four", emit.Length(name), 4, func(x Register) {
		VMOVDQU(change(emit.HalfOf(VMOVDQU, pixels.Idx(x, 4)), x), pixels.Idx(x, 4))
	})
	RET()
}

func toRGBA() {
	emit.Begin("toRGBAAVX2", "func(pixels []uint32)")
	order := picking("rgba", red, green, blue, alpha)
	changeEach("pixels", func(pixels VecVirtual, _ Register) VecVirtual { return emit.HalfOf(VPSHUFB, order, pixels) })
}

func addGreen() {
	emit.Begin("addGreenAVX2", "func(pixels []uint32)")
	greens := picking("greens", green, none, green, none)
	changeEach("pixels", func(pixels VecVirtual, _ Register) VecVirtual {
		return emit.HalfOf(VPADDB, emit.HalfOf(VPSHUFB, greens, pixels), pixels)
	})
}

// tileOf returns the address of the tile that holds pixel x. The tile's bits are in CL.
func tileOf(tiles Mem, x Register) Mem {
	index := GP64()
	MOVQ(x, index)
	SHRQ(CL, index)
	return tiles.Idx(index, 4)
}

func uncross() {
	emit.Begin("uncrossAVX2", "func(row, factors []uint32, tileBits uint)")
	tiles := emit.Elements("factors")
	Load(Param("tileBits"), RCX)
	// A share is the product of two signed bytes. Each is put in the high half of a word, at the level that it goes to.
	greens := picking("highGreens", none, green, none, green)
	greenFactors := picking("greenFactors", none, 1, none, 0)
	reds, lows := picking("highRed", none, red, none, none), picking("lows", blue, none, red, none)
	changeEach("row", func(pixels VecVirtual, x Register) VecVirtual {
		factors := emit.HalfOf(VPBROADCASTD, tileOf(tiles, x))
		for _, pick := range [][2]VecVirtual{{greens, greenFactors}, {reds, reds}} {
			shares := emit.HalfOf(VPMULHW, emit.HalfOf(VPSHUFB, pick[0], pixels), emit.HalfOf(VPSHUFB, pick[1], factors))
			VPSRAW(Imm(5), shares, shares)
			VPADDB(emit.HalfOf(VPSHUFB, lows, shares), pixels, pixels)
		}
		return pixels
	})
}
