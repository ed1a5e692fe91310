package hevc

import "math"

// Ways from a block's coefficients to its residual.
const (
	cosine = iota
	sine
	skipped
	verbatim
)

// A matrix holds a square of up to 32 numbers a side, in its corner.
type matrix [32][32]int16

// A block is the coefficients of a transform block. Between blocks they are zero.
type block struct {
	coefficients  matrix
	columns, rows int // that may be nonzero
	transform     int

	between, residual matrix
}

// A basis has a row for each frequency, and the same numbers with a row for each sample.
type basis struct{ byFrequency, bySample matrix }

func newBasis(n int, weight func(frequency, sample int) int16) (b basis) {
	for k := range n {
		for i := range n {
			b.byFrequency[k][i], b.bySample[i][k] = weight(k, i), weight(k, i)
		}
	}
	return b
}

// quarterWave is the standard's 64·√2·cos(iπ/64), but for the first.
var quarterWave = [33]int16{64, 90, 90, 90, 89, 88, 87, 85, 83, 82, 80, 78, 75, 73, 70, 67, 64, 61, 57, 54, 50, 46, 43, 38, 36, 31, 25, 22, 18, 13, 9, 4, 0}

// cosineBases are for 4 to 32 samples (8.6.4.2).
var cosineBases = func() (bases [4]basis) {
	for i := range bases {
		n := 4 << i
		bases[i] = newBasis(n, func(frequency, sample int) int16 {
			angle := (2*sample + 1) * frequency * 32 / n % 128
			angle = min(angle, 128-angle)
			if angle > 32 {
				return -quarterWave[64-angle]
			}
			return quarterWave[angle]
		})
	}
	return bases
}()

var sineBasis = newBasis(4, func(frequency, sample int) int16 {
	return [4][4]int16{{29, 55, 74, 84}, {74, 74, 0, -74}, {84, -29, -74, 55}, {55, -84, 74, -29}}[frequency][sample]
})

// addTo adds the block's residual to the prediction in target, and clears the block (8.6.2).
func (b *block) addTo(target square) {
	const firstShift = 7
	n, lastShift := 1<<target.size, 20-target.depth
	residual := &b.coefficients
	switch b.transform {
	case skipped:
		for y := range b.rows {
			for x, v := range residual[y][:b.columns] {
				residual[y][x] = saturate((int32(v)<<(5+target.size) + 1<<(lastShift-1)) >> lastShift)
			}
		}
	case cosine, sine:
		basis := &cosineBases[target.size-2]
		if b.transform == sine {
			basis = &sineBasis
		}
		residual = &b.residual
		multiply(&b.between, &basis.bySample, &b.coefficients, n, b.rows, b.columns, firstShift)
		multiply(residual, &b.between, &basis.byFrequency, n, b.columns, n, lastShift)
	}
	addResidual(target, residual)
	for y := range b.rows {
		b.coefficients[y] = [32]int16{}
	}
	b.columns, b.rows = 0, 0
}

func saturate(v int32) int16 { return int16(clamp(v, math.MinInt16, math.MaxInt16)) }

// multiplyPlain sets product to left (rows × inner) times right (inner × columns), rounded off by shift bits.
func multiplyPlain(product, left, right *matrix, rows, inner, columns, shift int) {
	round := int32(1) << (shift - 1)
	for y := range rows {
		for x := 0; x < columns; x += 4 {
			a, b, c, d := round, round, round, round
			for k, weight := range left[y][:inner] {
				w := int32(weight)
				four := (*[4]int16)(right[k&31][x&28:])
				a += w * int32(four[0])
				b += w * int32(four[1])
				c += w * int32(four[2])
				d += w * int32(four[3])
			}
			*(*[4]int16)(product[y][x:]) = [4]int16{saturate(a >> shift), saturate(b >> shift), saturate(c >> shift), saturate(d >> shift)}
		}
	}
}

func addResidualPlain(target square, residual *matrix) {
	brightest := target.brightest()
	for y := range 1 << target.size {
		row := target.row(y)
		for x, v := range residual[y][:len(row)] {
			row[x] = uint16(clamp(int32(row[x])+int32(v), 0, brightest))
		}
	}
}
