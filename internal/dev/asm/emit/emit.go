// Package emit holds the steps that several generators take.
package emit

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Begin starts a function that needs no stack check and keeps none of its arguments.
func Begin(name, signature string) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
}

// End returns from a function that used the wide registers.
func End() {
	VZEROUPPER()
	RET()
}

// Elements loads the address of a slice parameter's first element.
func Elements(name string) Mem { return Mem{Base: Load(Param(name).Base(), GP64())} }

// Length loads a slice parameter's length.
func Length(name string) reg.Register { return Load(Param(name).Len(), GP64()) }

// Target loads the address in a pointer parameter.
func Target(name string) Mem { return Mem{Base: Load(Param(name), GP64())} }

// An Operation writes to its last operand.
type Operation interface {
	func(...Op) | func(Op, Op) | func(Op, Op, Op)
}

// Of returns a new register that holds the result of an instruction.
func Of[I Operation](instruction I, operands ...Op) reg.VecVirtual {
	return into(YMM(), instruction, operands)
}

// HalfOf is Of for a register of 16 bytes.
func HalfOf[I Operation](instruction I, operands ...Op) reg.VecVirtual {
	return into(XMM(), instruction, operands)
}

func into[I Operation](result reg.VecVirtual, instruction I, operands []Op) reg.VecVirtual {
	switch run := any(instruction).(type) {
	case func(...Op):
		run(append(operands, result)...)
	case func(Op, Op):
		run(operands[0], result)
	case func(Op, Op, Op):
		run(operands[0], operands[1], result)
	}
	return result
}

// Zero returns a new register of zeros.
func Zero() reg.VecVirtual {
	z := YMM()
	VPXOR(z, z, z)
	return z
}

// Broadcast fills register with the low 32 bits of scalar.
func Broadcast(scalar reg.Register, register reg.VecVirtual) reg.VecVirtual {
	VMOVD(scalar, register.AsX())
	VPBROADCASTD(register.AsX(), register)
	return register
}

// Splat fills register with a 32-bit pattern.
func Splat(pattern uint32, register reg.VecVirtual) reg.VecVirtual {
	scalar := GP32()
	MOVL(U32(pattern), scalar)
	return Broadcast(scalar, register)
}

// UpTo runs body with an index that goes from 0 to below end by step, at least once.
func UpTo(label string, end reg.Register, step uint64, body func(i reg.Register)) {
	i := GP64()
	XORQ(i, i)
	Label(label)
	body(i)
	ADDQ(Imm(step), i)
	CMPQ(i, end)
	JB(LabelRef(label))
}

// Repeat runs body count times, at least once. It uses up count.
func Repeat(label string, count reg.Register, body func()) {
	Label(label)
	body()
	DECQ(count)
	JG(LabelRef(label))
}

// Transpose transposes eight registers of eight 32-bit numbers, and gives use each column in turn.
func Transpose(rows [8]reg.VecVirtual, use func(i int, column reg.VecVirtual)) {
	var pairs, fours [8]reg.VecVirtual
	for i := 0; i < len(rows); i += 2 {
		pairs[i] = Of(VUNPCKLPS, rows[i+1], rows[i])
		pairs[i+1] = Of(VUNPCKHPS, rows[i+1], rows[i])
	}
	for i := 0; i < len(rows); i += 4 {
		for half := range 2 {
			fours[i+2*half] = Of(VUNPCKLPD, pairs[i+half+2], pairs[i+half])
			fours[i+2*half+1] = Of(VUNPCKHPD, pairs[i+half+2], pairs[i+half])
		}
	}
	for half, selector := range []U8{0x20, 0x31} { // the lower half of each register, then the upper
		for i := range 4 {
			column := YMM()
			VPERM2F128(selector, fours[i+4], fours[i], column)
			use(4*half+i, column)
		}
	}
}
