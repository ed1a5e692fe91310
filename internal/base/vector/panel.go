package vector

import (
	"math"
	"slices"
)

// lanes is the number of vectors in a panel.
const lanes = 32

// panel interleaves vectors four bytes at a time, so that one instruction
// multiplies four bytes of a row with many of them and no sum crosses a register.
type panel struct {
	// bytes are raised by 128, since the instructions want one side unsigned.
	bytes []byte

	// short is set if all its vectors are, where the kernels care.
	short bool
}

// isShort reports whether v's dot product with any other short vector fits 16 bits.
func isShort(v []byte) bool { return Dot(v, v) <= math.MaxInt16 }

// pack fills the first lanes of p from rows.
func (p *panel) pack(rows []byte, dims int) {
	p.bytes = resized(p.bytes, lanes*dims)
	pack(p.bytes, rows, dims)
	p.short = instructions == avx2
	for ; p.short && len(rows) > 0; rows = rows[dims:] {
		p.short = isShort(rows[:dims])
	}
}

// packAll packs rows into panels. The spare lanes of the last one mean nothing.
func packAll(rows []byte, dims int) []panel {
	panels := make([]panel, (countRows(rows, dims)+lanes-1)/lanes)
	for i := range panels {
		panels[i].pack(rows[i*lanes*dims:min((i+1)*lanes*dims, len(rows))], dims)
	}
	return panels
}

func resized[T any](room []T, size int) []T { return slices.Grow(room[:0], size)[:size] }
