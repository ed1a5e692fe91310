package vector

import "encoding/binary"

// The plain twins of the assembly kernels. No kernel checks its arguments.

// instructionSet names the kernels in use. Each set includes those before it for
// its architecture.
type instructionSet int

const (
	plain instructionSet = iota
	avx2
	vnni
	neonBase
	neonDot
)

// dotsPlain sets each out[i] to the dot product of query and row i.
func dotsPlain(query, rows []byte, out []int32) {
	for i := range out {
		row := rows[i*len(query):][:len(query)]
		var sum int32
		for at := 0; at < len(row); at += 4 {
			a, b := (*[4]byte)(query[at:]), (*[4]byte)(row[at:])
			sum += signed(a[0])*signed(b[0]) + signed(a[1])*signed(b[1]) + signed(a[2])*signed(b[2]) + signed(a[3])*signed(b[3])
		}
		out[i] = sum
	}
}

func signed(b byte) int32 { return int32(int8(b)) }

// tilePlain sets out[i*stride+lane] to the dot product of row i and each lane of p.
func tilePlain(p panel, s strip, out []int32, stride int) {
	for i, sum := range s.sums {
		var raised [lanes]int32
		for at := 0; at < s.dims; at += 4 {
			four, group := s.rows[i*s.dims+at:][:4], (*[4 * lanes]byte)(p.bytes[at*lanes:])
			a, b, c, d := signed(four[0]), signed(four[1]), signed(four[2]), signed(four[3])
			for lane := range raised {
				raised[lane] += a*int32(group[4*lane]) + b*int32(group[4*lane+1]) + c*int32(group[4*lane+2]) + d*int32(group[4*lane+3])
			}
		}
		for lane, dot := range raised {
			out[i*stride+lane] = dot - 128*sum
		}
	}
}

// siftSlack is how far past its result sift may write.
const siftSlack = lanes

// siftPlain lists in passed the positions in a tile's dots that are above their
// lane's bar or their row's, and returns how many there are.
func siftPlain(dots, laneBars, rowBars []int32, passed []uint16) int {
	count := 0
	for row, rowBar := range rowBars {
		for lane, dot := range dots[row*lanes:][:lanes] {
			if dot > min(laneBars[lane], rowBar) {
				passed[count] = uint16(row*lanes + lane)
				count++
			}
		}
	}
	return count
}

// countedRows is what the rows of countAbove must be a positive multiple of.
const countedRows = 4

// countAbovePlain counts, for each lane of a tile's dots, those that are above its bar.
func countAbovePlain(dots []int32, bars, counts *[lanes]int32) {
	*counts = [lanes]int32{}
	for i, dot := range dots {
		counts[i%lanes] += int32(oneIf(dot > bars[i%lanes]))
	}
}

// packPlain fills the first lanes of a panel's bytes from rows.
func packPlain(panel, rows []byte, dims int) {
	for lane := range len(rows) / dims {
		row := rows[lane*dims:][:dims]
		for at := 0; at < dims; at += 16 {
			from, to := (*[16]byte)(row[at:]), (*[12*lanes + 4]byte)(panel[at*lanes+4*lane:])
			raiseFour(to[:], from[:])
			raiseFour(to[4*lanes:], from[4:])
			raiseFour(to[8*lanes:], from[8:])
			raiseFour(to[12*lanes:], from[12:])
		}
	}
}

func raiseFour(to, from []byte) {
	binary.LittleEndian.PutUint32(to, binary.LittleEndian.Uint32(from)^0x80808080)
}

// splitPlain moves the ranks that are better than pivot to the front, in any order, and counts them.
func splitPlain(ranks []Rank, pivot Rank) (better int) {
	for i, r := range ranks {
		ranks[i], ranks[better] = ranks[better], r
		better += oneIf(r > pivot)
	}
	return better
}

// matVecPlain multiplies x, whose length is a multiple of 8, with the start of
// each row. It keeps eight running sums, as a register does, and the conversions
// forbid the fused multiply-add, which rounds differently.
func matVecPlain(matrix, x, out []float32, stride int) {
	for i := range out {
		row := matrix[i*stride:][:len(x)]
		var s0, s1, s2, s3, s4, s5, s6, s7 float32
		for at := 0; at < len(row); at += 8 {
			a, b := (*[8]float32)(row[at:]), (*[8]float32)(x[at:])
			s0, s1 = s0+float32(a[0]*b[0]), s1+float32(a[1]*b[1])
			s2, s3 = s2+float32(a[2]*b[2]), s3+float32(a[3]*b[3])
			s4, s5 = s4+float32(a[4]*b[4]), s5+float32(a[5]*b[5])
			s6, s7 = s6+float32(a[6]*b[6]), s7+float32(a[7]*b[7])
		}
		out[i] = ((s0 + s1) + (s2 + s3)) + ((s4 + s5) + (s6 + s7))
	}
}
