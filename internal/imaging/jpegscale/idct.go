package jpegscale

import (
	"math"
	"math/bits"
)

//go:generate go run -C ../../dev/asm ./jpegscale -out ../../imaging/jpegscale/idct_amd64.s -pkg jpegscale

// Fractional bits of a basis, and of the values between the two passes.
const (
	basisBits = 14
	passBits  = 4
)

// A basis turns 8 frequencies into n samples, each the mean of 8/n samples of the
// inverse DCT (A.3.3 of T.81): s(x) = Σ ½·C(u)·S(u)·cos((2x+1)uπ/16).
type basis struct {
	bySample    [8][8]int16
	byFrequency block // the same, laid out as a block is
	n           int
}

var bases = [...]basis{newBasis(1), newBasis(2), newBasis(4), newBasis(8)}

func basisOf(n int) *basis { return &bases[bits.TrailingZeros(uint(n))] }

func newBasis(n int) basis {
	b := basis{n: n}
	for i := range n {
		for u := range 8 {
			mean := 0.0
			for x := i * 8 / n; x < (i+1)*8/n; x++ {
				mean += math.Cos(float64((2*x+1)*u)*math.Pi/16) * float64(n) / 8
			}
			if u == 0 {
				mean /= math.Sqrt2
			}
			weight := int16(math.Round(mean / 2 * (1 << basisBits)))
			b.bySample[i][u], b.byFrequency[16*(u/2)+2*i+u%2] = weight, weight
		}
	}
	return b
}

// inversePlain transforms a row of blocks into pix, and zeroes them for the next row.
func inversePlain(pix []uint8, stride int, row []int16, quant *block, across, down *basis) {
	for ; len(row) > 0; row, pix = row[64:], pix[across.n:] {
		b := (*block)(row)
		var between [8][8]int16
		for u := range 8 {
			var column [8]int16
			for v := range column {
				at := 16*(v/2) + 2*u + v%2
				column[v] = b[at] * quant[at]
			}
			if column == [8]int16{} {
				continue
			}
			for y := range down.n {
				sum := dot(&column, &down.bySample[y]) + 1<<(basisBits-passBits-1)
				between[y][u] = int16(min(max(sum>>(basisBits-passBits), math.MinInt16), math.MaxInt16))
			}
		}
		for y := range down.n {
			for x := range across.n {
				sum := dot(&between[y], &across.bySample[x]) + 257<<(basisBits+passBits-1)
				pix[y*stride+x] = clamp(sum >> (basisBits + passBits))
			}
		}
		*b = block{}
	}
}

func dot(a, b *[8]int16) int32 {
	return int32(a[0])*int32(b[0]) + int32(a[1])*int32(b[1]) + int32(a[2])*int32(b[2]) + int32(a[3])*int32(b[3]) +
		int32(a[4])*int32(b[4]) + int32(a[5])*int32(b[5]) + int32(a[6])*int32(b[6]) + int32(a[7])*int32(b[7])
}

// blockMeans is the transform to one sample, which needs only the DC coefficient.
func blockMeans(pix []uint8, dc []int16, quant int16) {
	pix = pix[:len(dc)]
	for i, v := range dc {
		pix[i] = clamp((int32(v*quant) + 128*8 + 4) >> 3)
	}
}

func clamp(v int32) uint8 { return uint8(min(max(v, 0), 255)) }
