// Command hevc generates the kernels of package hevc.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/nearset-search/nearset/internal/dev/asm/emit"
)

// rowBytes is the size of a row of the package's matrix.
const rowBytes = 64

func main() {
	multiply("multiply8AVX2", XMM)
	multiply("multiply16AVX2", YMM)
	addResidual()
	interpolate()
	transpose()
	narrow()
	offsetRow()
	Generate()
}

func integer(name string) Register { return Load(Param(name), GP64()) }

func shiftCount() VecVirtual {
	count := XMM()
	VMOVQ(integer("shift"), count)
	return count
}

func words(scalar Register, register VecVirtual) VecVirtual {
	VMOVQ(scalar, register.AsX())
	VPBROADCASTW(register.AsX(), register)
	return register
}

// multiply makes as many columns of a product as a register holds, for 4·quads rows.
// Two rows of right are interleaved, so that one instruction adds two terms.
func multiply(name string, vector func() VecVirtual) {
	emit.Begin(name, "func(product, left, right *int16, quads, pairs, shift int)")
	product, left, right := emit.Target("product"), emit.Target("left"), emit.Target("right")
	shift := shiftCount()
	round := emit.Splat(1, vector())
	VPSLLD(shift, round, round)
	VPSRLD(Imm(1), round, round)
	pairs := integer("pairs")
	emit.Repeat("quad", integer("quads"), func() {
		var sums [4][2]VecVirtual
		for row := range sums {
			for half := range sums[row] {
				sums[row][half] = vector()
				VMOVDQA(round, sums[row][half])
			}
		}
		rows := Mem{Base: GP64()}
		MOVQ(right.Base, rows.Base)
		emit.UpTo("pair", pairs, 1, func(k Register) {
			halves := [2]VecVirtual{vector(), vector()}
			VMOVDQU(rows, halves[1])
			VPUNPCKLWD(rows.Offset(rowBytes), halves[1], halves[0])
			VPUNPCKHWD(rows.Offset(rowBytes), halves[1], halves[1])
			for row := range sums {
				weights, terms := vector(), vector()
				VPBROADCASTD(left.Idx(k, 4).Offset(row*rowBytes), weights)
				for half, values := range halves {
					VPMADDWD(weights, values, terms)
					VPADDD(terms, sums[row][half], sums[row][half])
				}
			}
			ADDQ(U32(2*rowBytes), rows.Base)
		})
		for row, sum := range sums {
			VPSRAD(shift, sum[0], sum[0])
			VPSRAD(shift, sum[1], sum[1])
			VPACKSSDW(sum[1], sum[0], sum[0])
			VMOVDQU(sum[0], product.Offset(row*rowBytes))
		}
		ADDQ(U32(4*rowBytes), product.Base)
		ADDQ(U32(4*rowBytes), left.Base)
	})
	emit.End()
}

// eachRow runs body for the n rows of a block in pix, and steps to the next.
func eachRow(pix Mem, body func(n Register)) {
	stride := integer("stride")
	n := integer("n")
	emit.Repeat("row", integer("n"), func() {
		body(n)
		LEAQ(pix.Idx(stride, 2), pix.Base)
	})
	emit.End()
}

func addResidual() {
	emit.Begin("addResidualAVX2", "func(pix *uint16, stride, n int, residual *int16, brightest int)")
	pix, residual := emit.Target("pix"), emit.Target("residual")
	brightest := words(integer("brightest"), XMM())
	zero := emit.Splat(0, XMM())
	eachRow(pix, func(n Register) {
		emit.UpTo("eight", n, 8, func(x Register) {
			v := XMM()
			VMOVDQU(pix.Idx(x, 2), v)
			VPADDSW(residual.Idx(x, 2), v, v)
			VPMAXSW(zero, v, v)
			VPMINSW(brightest, v, v)
			VMOVDQU(v, pix.Idx(x, 2))
		})
		ADDQ(Imm(rowBytes), residual.Base)
	})
}

// interpolate computes near + (weight·(far − near) + 16) >> 5 as a rounded high product.
func interpolate() {
	emit.Begin("interpolateAVX2", "func(pix *uint16, stride, n int, line *uint16, slope int)")
	pix := emit.Target("pix")
	line := emit.Target("line")
	slope := integer("slope")
	reach := GP64()
	XORQ(reach, reach)
	eachRow(pix, func(n Register) {
		from, fraction := Mem{Base: GP64()}, GP64()
		ADDQ(slope, reach)
		MOVQ(reach, from.Base)
		SARQ(Imm(5), from.Base)
		LEAQ(line.Idx(from.Base, 2), from.Base)
		MOVQ(reach, fraction)
		ANDQ(Imm(31), fraction)
		SHLQ(Imm(10), fraction)
		weight := words(fraction, XMM())
		emit.UpTo("eight", n, 8, func(x Register) {
			near, v := XMM(), XMM()
			VMOVDQU(from.Idx(x, 2), near)
			VMOVDQU(from.Idx(x, 2).Offset(2), v)
			VPSUBW(near, v, v)
			VPMULHRSW(weight, v, v)
			VPADDW(near, v, v)
			VMOVDQU(v, pix.Idx(x, 2))
		})
	})
}

// transpose turns 8×8 samples, by interleaving the first four rows with the last three times.
func transpose() {
	emit.Begin("transposeAVX2", "func(to *uint16, toStride int, from *uint16, fromStride int)")
	to := emit.Target("to")
	toStride := integer("toStride")
	from := emit.Target("from")
	fromStride := integer("fromStride")
	var rows [8]VecVirtual
	for i := range rows {
		rows[i] = XMM()
		VMOVDQU(from, rows[i])
		LEAQ(from.Idx(fromStride, 2), from.Base)
	}
	for range 3 {
		var mixed [8]VecVirtual
		for i := range 4 {
			mixed[2*i], mixed[2*i+1] = XMM(), XMM()
			VPUNPCKLWD(rows[i+4], rows[i], mixed[2*i])
			VPUNPCKHWD(rows[i+4], rows[i], mixed[2*i+1])
		}
		rows = mixed
	}
	for _, row := range rows {
		VMOVDQU(row, to)
		LEAQ(to.Idx(toStride, 2), to.Base)
	}
	RET()
}

func load(from Mem) VecVirtual {
	v := YMM()
	VMOVDQU(from, v)
	return v
}

// storeBytes shifts 16 samples down to bytes, which saturate.
func storeBytes(v, shift VecVirtual, to Mem) {
	high := XMM()
	VPSRAW(shift, v, v)
	VEXTRACTI128(Imm(1), v, high)
	VPACKUSWB(high, v.AsX(), high)
	VMOVDQU(high, to)
}

func narrow() {
	emit.Begin("narrowAVX2", "func(out []uint8, samples []uint16, shift int)")
	out := emit.Elements("out")
	samples := emit.Elements("samples")
	shift := shiftCount()
	emit.UpTo("sixteen", emit.Length("out"), 16, func(i Register) {
		storeBytes(load(samples.Idx(i, 2)), shift, out.Idx(i, 1))
	})
	emit.End()
}

func offsetRow() {
	emit.Begin("offsetRowAVX2", "func(out []uint8, before, samples, after []uint16, amounts *[8]int16, shift int)")
	out := emit.Elements("out")
	samples := emit.Elements("samples")
	shift := shiftCount()
	neighbours := []Mem{emit.Elements("before"), emit.Elements("after")}
	amounts := YMM()
	one := emit.Splat(0x00010001, YMM())
	VBROADCASTI128(emit.Target("amounts"), amounts)
	// The amount for a shape s, from −2 to 2, is in the bytes 2s+4 and 2s+5.
	twoBytes, middle := emit.Splat(0x02020202, YMM()), emit.Splat(0x05040504, YMM())
	emit.UpTo("sixteen", emit.Length("out"), 16, func(i Register) {
		v, shape := load(samples.Idx(i, 2)), emit.Zero()
		for _, neighbour := range neighbours {
			sign := emit.Of(VPSUBW, neighbour.Idx(i, 2), v)
			VPSIGNW(sign, one, sign)
			VPADDW(sign, shape, shape)
		}
		VPMULLW(twoBytes, shape, shape)
		VPADDW(middle, shape, shape)
		VPADDW(emit.Of(VPSHUFB, shape, amounts), v, v)
		storeBytes(v, shift, out.Idx(i, 1))
	})
	emit.End()
}
