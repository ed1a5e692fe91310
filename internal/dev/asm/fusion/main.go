// Command fusion generates the amd64 kernels of internal/method/fusion. Each has a twin
// in that package's kernels.go, which says what it computes. None accepts empty input.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/nearset-search/nearset/internal/dev/asm/emit"
)

func main() {
	splitOpponents()
	sumEdges()
	sumColours()
	narrow()
	tally()
	Generate()
}

// kernel emits a function that repeats what setUp returns, and takes step off the
// count that it returns each time, until none is left.
func kernel(name, signature string, step uint8, setUp func() (count reg.Register, body func())) {
	emit.Begin(name, signature)
	count, body := setUp()
	Label("next")
	body()
	SUBQ(U8(step), count)
	JG(LabelRef("next"))
	emit.End()
}

func advance(bytes uint32, cursors ...Mem) {
	for _, cursor := range cursors {
		ADDQ(U32(bytes), cursor.Base)
	}
}

// words fills a register with a 16-bit value.
func words(value uint32) reg.VecVirtual {
	scalar, narrow := GP32(), XMM()
	MOVL(U32(value), scalar)
	VMOVD(scalar, narrow)
	return emit.Of(VPBROADCASTW, narrow)
}
