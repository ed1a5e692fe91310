package vector

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

var instructions = func() instructionSet {
	switch {
	case !cpu.X86.HasAVX2 || !cpu.X86.HasBMI1:
		return plain
	case !cpu.X86.HasAVX512VNNI:
		return avx2
	default:
		return vnni
	}
}()

func dots(query, rows []byte, out []int32) {
	switch {
	case instructions == vnni && len(query)%64 == 0:
		dotsVNNI(query, rows, out)
	case instructions >= avx2:
		dotsAVX2(query, rows, out)
	default:
		dotsPlain(query, rows, out)
	}
}

func tile(p panel, s strip, out []int32, stride int) {
	switch {
	case instructions == plain:
		tilePlain(p, s, out, stride)
	case instructions == vnni:
		tileVNNI(p.bytes, s.rows, s.sums, out, stride)
	case !p.short:
		tileAVX2(p.bytes, s.rows, s.sums, out, stride)
	default:
		for from, to := 0, 0; from < s.len(); from = to {
			for to < s.len() && s.narrow[to] == s.narrow[from] {
				to++
			}
			if run := s.part(from, to); s.narrow[from] {
				narrowTileAVX2(p.bytes, run.rows, run.sums, out[from*stride:], stride)
			} else {
				tileAVX2(p.bytes, run.rows, run.sums, out[from*stride:], stride)
			}
		}
	}
}

// firstRow is the positions of a tile's first row.
var firstRow = func() (positions [lanes]uint16) {
	for i := range positions {
		positions[i] = uint16(i)
	}
	return positions
}()

func sift(dots, laneBars, rowBars []int32, passed []uint16) int {
	switch {
	case instructions == vnni && cpu.X86.HasAVX512VBMI2:
		return siftVBMI2(dots, laneBars, rowBars, passed, &firstRow)
	case instructions >= avx2:
		return siftAVX2(dots, laneBars, rowBars, passed)
	default:
		return siftPlain(dots, laneBars, rowBars, passed)
	}
}

func countAbove(dots []int32, bars, counts *[lanes]int32) {
	switch instructions {
	case vnni:
		countAboveAVX512(dots, bars, counts)
	case avx2:
		countAboveAVX2(dots, bars, counts)
	default:
		countAbovePlain(dots, bars, counts)
	}
}

func pack(panel, rows []byte, dims int) {
	const together = 8
	count := len(rows) / dims
	if instructions == plain || count < together {
		packPlain(panel, rows, dims)
		return
	}
	for lane := 0; lane < count; lane += together {
		lane := min(lane, count-together) // the last eight may overlap those before them
		packEightAVX2(panel[4*lane:], rows[lane*dims:][:together*dims])
	}
}

func split(ranks []Rank, pivot Rank) int {
	const mostRanks = 1024
	if instructions == vnni && len(ranks) > 0 && len(ranks) <= mostRanks {
		return splitAVX512(asNumbers(ranks), int64(pivot))
	}
	return splitPlain(ranks, pivot)
}

// sortIfShort sorts ranks, the best first, if a kernel does so sooner than partitioning would.
func sortIfShort(ranks []Rank) (sorted bool) {
	const mostRanks = 32
	if instructions != vnni || len(ranks) == 0 || len(ranks) > mostRanks {
		return false
	}
	sortShortAVX512(asNumbers(ranks))
	return true
}

func asNumbers(ranks []Rank) []int64 { return unsafe.Slice((*int64)(&ranks[0]), len(ranks)) }

func matVec(matrix, x, out []float32, stride int) {
	if instructions >= avx2 && len(x) > 0 {
		matVecAVX2(matrix, x, out, stride)
	} else {
		matVecPlain(matrix, x, out, stride)
	}
}
