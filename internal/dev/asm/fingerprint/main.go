// Command fingerprint generates the assembly of package fingerprint.
package main

import (
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/nearset-search/nearset/internal/dev/asm/emit"
)

// These are as in the package's words.go.
const (
	signShift = 9
	wholeBit  = 1 << (signShift - 1)
)

func main() {
	bitCounts := GLOBL("bitCounts", RODATA|NOPTR)
	for i := range 32 {
		DATA(i, U8(bits.OnesCount(uint(i%16))))
	}

	emit.Begin("nearAVX2", "func(postings []byte, code, trust, limit uint32) uint64")
	Doc("nearAVX2 is nearPlain for 8 to 64 postings, in groups of 8. limit is one more than the radius.")
	postings, left := emit.Elements("postings"), emit.Length("postings")
	parameter := func(name string) reg.VecVirtual { return emit.Broadcast(Load(Param(name), GP32()), YMM()) }
	code, limit := parameter("code"), parameter("limit")
	trust := emit.Of(VPSRLD, U8(signShift), parameter("trust"))
	nibbles, whole, ones := emit.Splat(0x0f0f0f0f, YMM()), emit.Splat(wholeBit, YMM()), emit.Splat(0x01010101, YMM())
	pairs := emit.Splat(0x00010001, YMM())
	table := emit.Of(VMOVUPS, bitCounts)
	countInBytes := func(v reg.VecVirtual) reg.VecVirtual {
		low, high := emit.Of(VANDPS, nibbles, v), emit.Of(VANDPS, nibbles, emit.Of(VPSRLD, U8(4), v))
		return emit.Of(VPADDB, emit.Of(VPSHUFB, low, table), emit.Of(VPSHUFB, high, table))
	}

	near := GP64()
	XORQ(near, near)
	Comment("From the last group to the first.")
	Label("group")
	SUBQ(U8(64), left)
	odd := emit.Of(VSHUFPS, U8(0xdd), postings.Idx(left, 1).Offset(32), emit.Of(VMOVUPS, postings.Idx(left, 1)))
	codes := emit.Of(VPERMQ, U8(0xd8), odd)
	differing := emit.Of(VXORPS, code, codes)
	signs := emit.Of(VPSRLD, U8(signShift), differing)
	sure := countInBytes(emit.Of(VANDPS, trust, signs))
	inBytes := emit.Of(VPADDB, countInBytes(signs), emit.Of(VPADDB, sure, sure))
	distances := emit.Of(VPMADDWD, pairs, emit.Of(VPMADDUBSW, ones, inBytes))
	VPADDD(emit.Of(VANDPS, whole, differing), distances, distances)
	found := GP64()
	VMOVMSKPS(emit.Of(VPCMPGTD, distances, limit), found.As32())
	SHLQ(U8(8), near)
	ORQ(found, near)
	TESTQ(left, left)
	JNZ(LabelRef("group"))
	Store(near, ReturnIndex(0))
	emit.End()
	Generate()
}
