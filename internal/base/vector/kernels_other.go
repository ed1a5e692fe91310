//go:build !amd64 && !arm64

package vector

var instructions = plain

func dots(query, rows []byte, out []int32) { dotsPlain(query, rows, out) }

func tile(p panel, s strip, out []int32, stride int) { tilePlain(p, s, out, stride) }

func sift(dots, laneBars, rowBars []int32, passed []uint16) int {
	return siftPlain(dots, laneBars, rowBars, passed)
}

func countAbove(dots []int32, bars, counts *[lanes]int32) { countAbovePlain(dots, bars, counts) }

func matVec(matrix, x, out []float32, stride int) { matVecPlain(matrix, x, out, stride) }
