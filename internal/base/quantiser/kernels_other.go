//go:build !amd64 && !arm64

package quantiser

var instructions = plain

func sumCodes(tables, codes, _ []byte, bar int, sums []uint16, above []uint64) {
	sumCodesPlain(tables, codes, bar, sums, above)
}
