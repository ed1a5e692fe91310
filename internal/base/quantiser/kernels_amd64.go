package quantiser

import "golang.org/x/sys/cpu"

var instructions = func() instructionSet {
	switch {
	case cpu.X86.HasAVX512BW:
		return avx512
	case cpu.X86.HasAVX2:
		return avx2
	default:
		return plain
	}
}()

func sumCodes(tables, codes, next []byte, bar int, sums []uint16, above []uint64) {
	switch instructions {
	case avx512:
		sumCodesAVX512(tables, codes, next, bar, sums, above)
	case avx2:
		sumCodesAVX2(tables, codes, next, bar, sums, above)
	default:
		sumCodesPlain(tables, codes, bar, sums, above)
	}
}
