package vector

import (
	"bytes"
	"encoding/binary"
)

// strip is rows made ready to be multiplied with panels.
type strip struct {
	rows []byte
	dims int

	// sums holds the sum of each row. A panel's raised bytes add 128 times that to a product.
	sums []int32

	// narrow marks the rows that AVX2 may multiply with a short panel in 16 bits,
	// which takes half the instructions.
	narrow []bool
}

var commonOnes = bytes.Repeat([]byte{1}, 256)

// load makes s a strip of rows, reusing its room.
func (s *strip) load(rows []byte, dims int) {
	count := countRows(rows, dims)
	*s = strip{rows, dims, resized(s.sums, count), resized(s.narrow, count)}
	ones := commonOnes
	if dims > len(ones) {
		ones = bytes.Repeat([]byte{1}, dims)
	}
	dots(ones[:dims], rows, s.sums)
	if instructions == avx2 {
		for i := range s.narrow {
			row := rows[i*dims:][:dims]
			s.narrow[i] = isShort(row) && hasSmallPairs(row)
		}
	}
}

func (s *strip) len() int { return len(s.sums) }

func (s *strip) part(from, to int) strip {
	return strip{s.rows[from*s.dims : to*s.dims], s.dims, s.sums[from:to], s.narrow[from:to]}
}

// hasSmallPairs reports whether |v[2i]| + |v[2i+1]| ≤ 128 throughout, so that no
// pair's product with two raised bytes saturates.
func hasSmallPairs(v []byte) bool {
	const lowBits, lowBytes, headroom = 0x0101010101010101, 0x00ff00ff00ff00ff, 0x007f007f007f007f
	var carries uint64
	for ; len(v) >= 8; v = v[8:] {
		eight := binary.LittleEndian.Uint64(v)
		negative := eight >> 7 & lowBits
		magnitudes := (eight ^ negative*0xff) + negative
		carries |= magnitudes&lowBytes + magnitudes>>8&lowBytes + headroom
	}
	return carries&^lowBytes == 0
}
