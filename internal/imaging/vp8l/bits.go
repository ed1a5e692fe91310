package vp8l

import "encoding/binary"

// A reader takes bits from the lowest of each byte up. Past the end they are zeros.
type reader struct {
	data []byte // and padding
	cursor
}

const padding = 16

func newReader(data []byte) *reader {
	r := &reader{data: make([]byte, len(data)+padding)}
	copy(r.data, data)
	return r
}

// A cursor is a place in the data. It is passed by value to stay in registers.
type cursor struct {
	bits  uint64 // the next bit is the lowest
	count uint   // how many of them are accounted for
	next  int    // the first byte that is not
}

// fill makes at least 56 bits ready, without a branch.
func (c cursor) fill(data []byte) cursor {
	at := min(c.next, len(data)-8)
	return cursor{
		bits:  c.bits | binary.LittleEndian.Uint64(data[at:at+8:at+8])<<(c.count&63),
		count: c.count | 56,
		next:  c.next + int((c.count^63)>>3),
	}
}

func (c cursor) drop(n uint) cursor { return cursor{c.bits >> (n & 63), c.count - n, c.next} }

func (c cursor) peek(n uint) int { return int(c.bits & (1<<(n&63) - 1)) }

func (r *reader) number(bits uint) int {
	c := r.fill(r.data)
	r.cursor = c.drop(bits)
	return c.peek(bits)
}

func (r *reader) flag() bool { return r.number(1) == 1 }

func (r *reader) symbol(code *code) int {
	c := r.fill(r.data)
	e := code.lookUp(c.bits)
	r.cursor = c.drop(e.length())
	return int(e.value())
}

func (r *reader) isOverrun() bool { return 8*r.next-int(r.count) > 8*(len(r.data)-padding) }
