package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/nearset-search/nearset/internal/dev/asm/emit"
)

// squares holds a row of both squares in each register, as words.
type squares [8]VecVirtual

func filter(name string, upright, outer bool) {
	emit.Begin(name, "func(first, second *uint8, stride int, across, beside, busy int16)")
	stride := Load(Param("stride"), GP64())
	first, second := rowsAt("first", stride, 8), rowsAt("second", stride, 8)
	var s squares
	for y := range s {
		both := emit.HalfOf(VMOVQ, first[y])
		VMOVHPS(second[y], both, both)
		s[y] = emit.Of(VPMOVZXBW, both)
	}
	if upright {
		s = s.transposed()
	}
	s.filter(outer)
	if upright {
		s = s.transposed()
	}
	for y := 0; y < len(s); y += 2 {
		packed := emit.Of(VPACKUSWB, s[y+1], s[y])
		upper := XMM()
		VEXTRACTI128(Imm(1), packed, upper)
		VMOVQ(packed.AsX(), first[y])
		VMOVHPS(packed.AsX(), first[y+1])
		VMOVQ(upper, second[y])
		VMOVHPS(upper, second[y+1])
	}
	emit.End()
}

// transposed interleaves the first four rows with the last, three times.
func (s squares) transposed() squares {
	for range 3 {
		var mixed squares
		for i := range 4 {
			mixed[2*i] = emit.Of(VPUNPCKLWD, s[i+4], s[i])
			mixed[2*i+1] = emit.Of(VPUNPCKHWD, s[i+4], s[i])
		}
		s = mixed
	}
	return s
}

func exceeds(v VecVirtual, limit string) VecVirtual {
	parameter, err := Param(limit).Resolve()
	if err != nil {
		panic(err)
	}
	return emit.Of(VPCMPGTW, emit.Of(VPBROADCASTW, parameter.Addr), v)
}

func distance(a, b VecVirtual) VecVirtual { return emit.Of(VPABSW, emit.Of(VPSUBW, a, b)) }

func clampToSigned(v VecVirtual) VecVirtual {
	return emit.Of(VPMINSW, words(127), emit.Of(VPMAXSW, words(-128), v))
}

// filter has no branches: a line that a step does not apply to has its jump set to zero.
func (s squares) filter(outer bool) {
	p1, p0, q0, q1 := s[2], s[3], s[4], s[5]
	steepest := emit.Of(VPMAXSW, distance(p1, p0), distance(q1, q0))
	busy := exceeds(steepest, "busy")
	for _, i := range []int{0, 1, 5, 6} {
		VPMAXSW(distance(s[i], s[i+1]), steepest, steepest)
	}
	step := emit.Of(VPADDW, emit.Of(VPSLLW, Imm(1), distance(p0, q0)), emit.Of(VPSRLW, Imm(1), distance(p1, q1)))
	untouched := emit.Of(VPOR, exceeds(steepest, "beside"), exceeds(step, "across"))

	wider := clampToSigned(emit.Of(VPSUBW, q1, p1))
	if !outer {
		VPAND(busy, wider, wider)
	}
	jump := clampToSigned(emit.Of(VPADDW, wider, emit.Of(VPMULLW, words(3), emit.Of(VPSUBW, p0, q0))))
	VPANDN(jump, untouched, jump)

	if !outer {
		amount := emit.Of(VPMULHRSW, words(1<<14), s.moveNearest(jump)) // halved and rounded up
		s.move(1, emit.Of(VPANDN, amount, busy))
		return
	}
	s.moveNearest(emit.Of(VPAND, jump, busy))
	VPANDN(jump, busy, jump)
	for i, weight := range []int16{27, 18, 9} {
		s.move(i, emit.Of(VPSRAW, Imm(7), emit.Of(VPADDW, words(63), emit.Of(VPMULLW, words(weight), jump))))
	}
}

func (s squares) moveNearest(jump VecVirtual) VecVirtual {
	eighth := func(rounding int16) VecVirtual {
		return emit.Of(VPSRAW, Imm(3), emit.Of(VPMINSW, words(127), emit.Of(VPADDW, words(rounding), jump)))
	}
	VPADDW(eighth(3), s[3], s[3])
	amount := eighth(4)
	VPSUBW(amount, s[4], s[4])
	return amount
}

// move brings the two samples at some distance from the edge towards each other.
func (s squares) move(distance int, amount VecVirtual) {
	VPADDW(amount, s[3-distance], s[3-distance])
	VPSUBW(amount, s[4+distance], s[4+distance])
}
