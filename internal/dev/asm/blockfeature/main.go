// Command blockfeature generates the AVX2 kernels of package blockfeature.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/nearset-search/nearset/internal/dev/asm/emit"
)

// As in the package.
const (
	blockSide    = 20
	blockArea    = blockSide * blockSide
	margin       = 3
	surroundSide = blockSide + 2*margin
)

func main() {
	sumChroma()
	countEdges()
	project()
	Generate()
}

// loop runs body for i = from, from+step, … below to.
func loop(label string, from, to, step int, body func(i Register)) {
	i := GP64()
	MOVQ(U32(from), i)
	Label(label)
	body(i)
	ADDQ(U32(step), i)
	CMPQ(i, U32(to))
	JB(LabelRef(label))
}

// of3 is emit.Of for the instructions that avo gives exactly three operands.
func of3(instruction func(a, b, result Op), a, b Op) VecVirtual {
	result := YMM()
	instruction(a, b, result)
	return result
}

// sumLanes leaves the sum of each of four registers in a lane of the result.
func sumLanes(a, b, c, d Op) Register {
	sums := of3(VPHADDD, of3(VPHADDD, d, c), of3(VPHADDD, b, a))
	high := XMM()
	VEXTRACTI128(Imm(1), sums, high)
	VPADDD(sums.AsX(), high, high)
	return high
}

func sumChroma() {
	emit.Begin("sumChromaAVX2", "func(sums *[4][8]int32, colours *[3][400]uint8, linear *[256]float32, mix *[4][3]float32, lightness *[4097]float32)")
	colours := emit.Target("colours")
	linear := emit.Target("linear")
	mix := emit.Target("mix")
	lightness := emit.Target("lightness")
	leastD := emit.Of(VBROADCASTSS, ConstData("leastD", F32(1e-6)))
	gather := func(table Mem, index Register) Register {
		values, all := emit.Zero(), emit.Zero()
		VPCMPEQD(all, all, all)
		VGATHERDPS(all, table.Idx(index, 4), values)
		VPOR(index, all, all) // keeps the three registers distinct, as the instruction demands
		return values
	}
	sums := [4]VecVirtual{emit.Zero(), emit.Zero(), emit.Zero(), emit.Zero()}
	loop("pixels", 0, blockArea, 8, func(i Register) {
		var light [3]Register
		for channel := range light {
			light[channel] = gather(linear, emit.Of(VPMOVZXBD, colours.Idx(i, 1).Offset(channel*blockArea)))
		}
		mixed := func(row int) Register {
			term := func(channel int) Register {
				return emit.Of(VMULPS, light[channel], emit.Of(VBROADCASTSS, mix.Offset(12*row+4*channel)))
			}
			return emit.Of(VADDPS, term(2), emit.Of(VADDPS, term(1), term(0)))
		}
		scale := emit.Of(VDIVPS, emit.Of(VMAXPS, leastD, mixed(2)), gather(lightness, emit.Of(VCVTTPS2DQ, mixed(3))))
		for axis := range 2 {
			chroma := emit.Of(VCVTTPS2DQ, emit.Of(VMULPS, scale, mixed(axis)))
			VPADDD(chroma, sums[axis], sums[axis])
			VPADDD(emit.Of(VPMULLD, chroma, chroma), sums[2+axis], sums[2+axis])
		}
	})
	out := emit.Target("sums")
	for k, sum := range sums {
		VMOVDQU(sum, out.Offset(32*k))
	}
	emit.End()
}

func countEdges() {
	TEXT("countEdgesAVX2", 0, "func(surround *[676]uint8, least int32) (count, upright int32)")
	Pragma("noescape")
	const down, planeBytes = surroundSide, 4 * (surroundSide*surroundSide + 8)
	surround := emit.Target("surround")
	across, smooth, modulus := AllocLocal(planeBytes), AllocLocal(planeBytes), AllocLocal(planeBytes)
	at := func(plane Mem, i Register, offset int) Mem { return plane.Idx(i, 4).Offset(4 * offset) }
	load := func(from Mem) Register {
		values := YMM()
		VMOVDQU(from, values)
		return values
	}
	binomial := func(before, middle, after Op) Register {
		return emit.Of(VPADDD, before, emit.Of(VPADDD, after, emit.Of(VPADDD, middle, middle)))
	}
	difference := func(i Register, offset, step int) Register {
		return emit.Of(VPSUBD, at(smooth, i, offset-step), load(at(smooth, i, offset+step)))
	}
	square := func(x Op) Register { return emit.Of(VPMULLD, x, x) }

	// Each plane is filled from the first value that the next one needs to the last.
	loop("across", 2, 25*down+24, 8, func(i Register) {
		grey := func(offset int) Register { return emit.Of(VPMOVZXBD, surround.Idx(i, 1).Offset(offset)) }
		VMOVDQU(binomial(grey(-1), grey(0), grey(1)), at(across, i, 0))
	})
	loop("smooth", down+2, 24*down+24, 8, func(i Register) {
		VMOVDQU(binomial(at(across, i, -down), load(at(across, i, 0)), at(across, i, down)), at(smooth, i, 0))
	})
	loop("modulus", 2*down+2, 23*down+24, 8, func(i Register) {
		VMOVDQU(emit.Of(VPADDD, square(difference(i, 0, 1)), square(difference(i, 0, down))), at(modulus, i, 0))
	})

	leastParam, _ := Param("least").Resolve()
	least, six := emit.Of(VBROADCASTSS, leastParam.Addr), emit.Of(VBROADCASTSS, ConstData("six", U32(6)))
	count, tilt := emit.Zero(), emit.Zero() // tilt counts upright edges less level ones
	loop("maxima", margin*down+margin, (margin+blockSide)*down, down, func(i Register) {
		for x := 0; x < blockSide; x += 8 {
			dx, dy := difference(i, x, 1), difference(i, x, down)
			dx2 := square(dx)
			dy2 := square(dy)
			opposed := of3(VPXOR, dx, dy)
			upright := emit.Of(VPCMPGTD, emit.Of(VPMULLD, six, dy2), dx2)
			level := emit.Of(VPCMPGTD, emit.Of(VPMULLD, six, dx2), dy2)
			neighbour := func(sign int) Register {
				value := load(at(modulus, i, x+sign*(down+1)))
				VBLENDVPS(opposed, at(modulus, i, x+sign*(down-1)), value, value)
				VBLENDVPS(level, at(modulus, i, x+sign*down), value, value)
				VBLENDVPS(upright, at(modulus, i, x+sign), value, value)
				return value
			}
			here := load(at(modulus, i, x))
			beaten := emit.Of(VPCMPGTD, here, emit.Of(VPMAXSD, least, neighbour(1)))
			edge := of3(VPANDN, emit.Of(VPCMPGTD, neighbour(-1), here), beaten)
			if x+8 > blockSide {
				VMOVDQA(edge.AsX(), edge.AsX()) // clears the four lanes past the block
			}
			VPSUBD(edge, count, count)
			VPADDD(of3(VPAND, edge, emit.Of(VPSUBD, upright, level)), tilt, tilt)
		}
	})
	sums := sumLanes(count, emit.Of(VPADDD, count, tilt), count, count)
	result := GP32()
	for lane := range 2 {
		VPEXTRD(Imm(uint64(lane)), sums, result)
		Store(result, ReturnIndex(lane))
	}
	emit.End()
}

func project() {
	emit.Begin("projectAVX2", "func(sums *[16]int32, grey *[400]uint8, basis *[16][400]int16)")
	out, grey, basis := emit.Target("sums"), emit.Target("grey"), emit.Target("basis")
	loop("functions", 0, 16, 4, func(first Register) {
		sums := [4]VecVirtual{emit.Zero(), emit.Zero(), emit.Zero(), emit.Zero()}
		loop("pixels", 0, blockArea, 16, func(i Register) {
			levels := emit.Of(VPMOVZXBW, grey.Idx(i, 1))
			for k, sum := range sums {
				VPADDD(emit.Of(VPMADDWD, basis.Idx(i, 2).Offset(2*blockArea*k), levels), sum, sum)
			}
		})
		VMOVDQU(sumLanes(sums[0], sums[1], sums[2], sums[3]), out.Idx(first, 4))
		ADDQ(U32(4*2*blockArea), basis.Base)
	})
	emit.End()
}
