// Package vector multiplies and searches vectors. Its results are the same to
// the bit on every processor.
//
// A vector is a []byte of signed bytes from −127 to 127, whose length is a
// multiple of 32. Several vectors are packed row after row. Without VNNI, many
// products at once are twice as fast for vectors no longer than 181.
package vector

import (
	"runtime"
	"sync"
)

//go:generate go run -C ../../dev/asm ./vector -out ../../base/vector/avo_amd64.s -stubs ../../base/vector/avo_amd64.go -pkg vector

// Dot returns the dot product of two vectors of one length.
func Dot(a, b []byte) int32 {
	var out [1]int32
	Dots(a, b[:len(a)], out[:])
	return out[0]
}

// Dots sets out[i] to the dot product of query and row i, for each of rows.
func Dots(query, rows []byte, out []int32) {
	dots(query, rows, out[:countRows(rows, len(query))])
}

// Prefetch brings scattered vectors into the processor's cache. In a loop that does nothing
// else, their misses overlap.
func Prefetch(vectors [][]byte) {
	const lineBytes = 64
	var sum byte
	for _, v := range vectors {
		for at := 0; at < len(v); at += lineBytes {
			sum += v[at]
		}
	}
	runtime.KeepAlive(sum)
}

var spareRoom = sync.Pool{New: func() any { return new(crossRoom) }}

type crossRoom struct {
	panel panel
	strip strip
}

// Cross sets out[i*n+j] to the dot product of row i of a and row j of b, which
// has n rows. It is fastest when n is a multiple of 32.
func Cross(a, b []byte, dims int, out []int32) {
	m, n := countRows(a, dims), countRows(b, dims)
	out = out[:m*n]
	if m < 4 || n < lanes {
		for i := range m {
			dots(a[i*dims:][:dims], b, out[i*n:][:n])
		}
		return
	}
	room := spareRoom.Get().(*crossRoom)
	defer spareRoom.Put(room)
	room.strip.load(a, dims)
	for first := 0; first < n; first += lanes {
		// The last panel overlaps the one before it, so that it too is full.
		first := min(first, n-lanes)
		room.panel.pack(b[first*dims:][:lanes*dims], dims)
		tile(room.panel, room.strip, out[first:], n)
	}
}

// countRows also keeps lengths that the kernels would overrun away from them.
func countRows(rows []byte, dims int) int {
	if dims <= 0 || dims%32 != 0 || len(rows)%dims != 0 {
		panic("vector: rows must be whole, and a multiple of 32 bytes long")
	}
	return len(rows) / dims
}
