package quantiser

// The plain twin of the assembly kernels, which do not check their arguments.

// instructionSet names the kernels in use.
type instructionSet int

const (
	plain instructionSet = iota
	avx2
	avx512
	neonBase
)

// sumCodesPlain sums the table entries of each code in len(above) blocks, and marks in a word
// for each block the sums that are above bar. The amd64 kernels also prefetch as many bytes of next.
func sumCodesPlain(tables, codes []byte, bar int, sums []uint16, above []uint64) {
	clear(above)
	for row := range sums {
		sums[row] = uint16(sumOf(tables, codes, row))
		if int(sums[row]) > bar {
			above[row/blockRows] |= 1 << (row % blockRows)
		}
	}
}

func sumOf(tables, codes []byte, row int) (sum int) {
	at := row/blockRows*blockBytesFor(tables) + placeOf(row)
	for ; len(tables) >= 2*Words; tables = tables[2*Words:] {
		sum += int(tables[codes[at]%Words]) + int(tables[Words+codes[at]/Words])
		at += blockRows
	}
	return sum
}

func blockBytesFor(tables []byte) int { return len(tables) / (2 * Words) * blockRows }
