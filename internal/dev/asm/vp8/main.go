// Command vp8 generates the kernels of package vp8. Each follows its plain twin there.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/nearset-search/nearset/internal/dev/asm/emit"
)

func main() {
	predictBlock()
	addResidual()
	filter("filterUprightOuterAVX2", true, true)
	filter("filterUprightInnerAVX2", true, false)
	filter("filterLevelOuterAVX2", false, true)
	filter("filterLevelInnerAVX2", false, false)
	Generate()
}

var wordConstants = map[int16]Mem{}

// words is a constant vector with one value in every lane.
func words(value int16) Mem {
	if _, made := wordConstants[value]; !made {
		wordConstants[value] = GLOBL(fmt.Sprintf("words%x", uint16(value)), RODATA|NOPTR)
		for i := range 4 {
			DATA(8*i, U64(uint64(uint16(value))*0x0001000100010001))
		}
	}
	return wordConstants[value]
}

// rowsAt returns the addresses of count rows, of which the first is in a pointer parameter.
func rowsAt(name string, stride Register, count int) []Mem {
	rows := []Mem{emit.Target(name)}
	for len(rows) < count {
		last := rows[len(rows)-1]
		if last.Index == nil {
			rows = append(rows, last.Idx(stride, 1))
			continue
		}
		next := Mem{Base: GP64()}
		LEAQ(last.Idx(stride, 2), next.Base)
		rows = append(rows, next)
	}
	return rows
}
