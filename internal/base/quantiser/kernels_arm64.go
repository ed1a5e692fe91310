package quantiser

import "github.com/nearset-search/nearset/internal/base/neon"

var instructions = neonBase

func sumCodes(tables, codes, _ []byte, bar int, sums []uint16, above []uint64) {
	if instructions == plain {
		sumCodesPlain(tables, codes, bar, sums, above)
		return
	}
	for block := range above {
		neon.SumCodes(tables, codes[block*blockBytesFor(tables):], bar, (*[blockRows]uint16)(sums[block*blockRows:]), &above[block])
	}
}
