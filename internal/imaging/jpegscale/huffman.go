package jpegscale

import (
	"bytes"
	"math/bits"
)

const (
	maxCodeBits = 16
	symbolBits  = 11 // the index of table.symbols
	leapBits    = 12 // the index of table.leaps
)

// Steps that leave a block, whatever the place in it.
const (
	stepInvalid = 64
	stepEnd     = 128 // plus r, for a run of 2^r blocks or more in a progressive scan
)

// A symbol is a Huffman code together with the value that follows it.
type symbol uint32

func (s symbol) length() uint { return uint(uint8(s)) }

// step is the run of zeros plus one: the distance from the previous coefficient.
func (s symbol) step() int { return int(uint8(s >> 8)) }

func (s symbol) value() int16 { return int16(s >> 16) }

// isDifference reports whether s can stand for a DC coefficient, which has no run.
func (s symbol) isDifference() bool { return s.step()&^(1|stepEnd) == 0 }

func (s symbol) codeLength() uint {
	return s.length() - uint(bits.Len16(uint16(max(s.value(), -s.value()))))
}

// newSymbol reads the value of code, which is length bits long, from the top of bits.
func newSymbol(code byte, length uint, bits uint64) symbol {
	run, size := uint(code>>4), uint(code&15)
	step := run + 1
	if size == 0 && run < 15 {
		step = stepEnd + run
	}
	value := cursor{bits: bits << (length & 63)}.peek(size)
	if value < 1<<size>>1 {
		value -= 1<<size - 1
	}
	return symbol((length + size) | step<<8 | value<<16)
}

// A leap is the total length and step of every symbol whose code lies within
// leapBits, up to the end of the block. Its layout is that of a symbol.
type leap uint16

type table struct {
	stored  []byte
	symbols [1 << symbolBits]symbol // 0 where code and value do not fit
	leaps   [1 << leapBits]leap
	leaping bool // leaps is up to date

	// Codes of length n, at the top of 16 bits, lie below limit[n]. Their meanings
	// are in stored, at the code plus offset[n].
	limit, offset [maxCodeBits + 1]int32
	shortest      [256]uint8 // the shortest length of a code that starts with a byte
}

// load costs nothing when the table is the one loaded last, as it often is.
func (t *table) load(stored []byte) {
	if bytes.Equal(t.stored, stored) {
		return
	}
	t.stored = append(t.stored[:0], stored...)
	t.leaping = false
	clear(t.symbols[:])
	code, at := int32(0), int32(maxCodeBits)
	for length := uint(1); length <= maxCodeBits; length++ {
		code <<= 1
		t.offset[length] = at - code
		for range stored[length-1] {
			t.addSymbols(uint(code), length, stored[at])
			code, at = code+1, at+1
		}
		t.limit[length] = code << (maxCodeBits - length)
	}
	length := uint8(1)
	for i := range t.shortest {
		for length < maxCodeBits && int32(i)<<8 >= t.limit[length] {
			length++
		}
		t.shortest[i] = length
	}
}

func (t *table) addSymbols(code, length uint, meaning byte) {
	size := uint(meaning & 15)
	if length+size > symbolBits {
		return
	}
	spare := symbolBits - length - size
	for value := range uint(1) << size {
		first := (code<<size | value) << spare
		s := newSymbol(meaning, length, uint64(first)<<(64-symbolBits))
		for i := range uint(1) << spare {
			t.symbols[first+i] = s
		}
	}
}

// read returns the symbol at the top of bits.
func (t *table) read(bits uint64) symbol {
	if s := t.symbols[bits>>(64-symbolBits)]; s != 0 {
		return s
	}
	return t.search(bits)
}

func (t *table) search(bits uint64) symbol {
	top := int32(bits >> (64 - maxCodeBits))
	for length := uint(t.shortest[bits>>56]); length <= maxCodeBits; length++ {
		if top < t.limit[length] {
			return newSymbol(t.stored[top>>(maxCodeBits-length)+t.offset[length]], length, bits)
		}
	}
	return stepInvalid << 8
}

func (t *table) prepareLeaps() {
	if t.leaping {
		return
	}
	t.leaping = true
	for i := range t.leaps {
		t.leaps[i] = t.leapFrom(uint64(i)<<(64-leapBits), 0, leapBits)
		if t.leaps[i] == 0 {
			t.leaps[i] = stepInvalid << 8
		}
	}
}

// leapFrom passes over the first length bits, and then over the symbols whose codes lie within the known ones.
func (t *table) leapFrom(bits uint64, length, known uint) leap {
	step := 0
	for length < known && step < 48 {
		s := t.read(bits << length)
		if s.step() == stepInvalid || length+s.codeLength() > known || step+s.step() >= 63 && s.step() < stepEnd {
			break
		}
		length += s.length()
		step += min(s.step(), stepEnd)
	}
	return leap(length) | leap(step)<<8
}
