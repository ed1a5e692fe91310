package vp8l

import "math/bits"

const (
	maxLength = 15
	rootBits  = 8
)

// A code is a canonical prefix code (3.7.2.1). Its words are looked up by their first
// rootBits, and longer ones by the rest in a second table.
type code struct {
	root [1 << rootBits]entry
	long []entry
}

// An entry holds a word's length and its symbol. In the root, a length above rootBits is
// that of the longest word with this start, and the value says where their table is in long.
type entry uint32

func newEntry(length, value int) entry { return entry(length | value<<8) }

func (e entry) length() uint { return uint(uint8(e)) }

func (e entry) value() uint32 { return uint32(e >> 8) }

func (c *code) lookUp(next uint64) entry {
	e := c.root[uint8(next)]
	if e.length() > rootBits {
		return c.long[uint64(e.value())+next&(1<<(e&15)-1)>>rootBits]
	}
	return e
}

// build makes the code from each symbol's length. It reports false unless they give every string of bits one meaning.
func (c *code) build(lengths []uint8) bool {
	var counts [maxLength + 1]int
	used, last := 0, 0
	for symbol, length := range lengths {
		if length > 0 {
			counts[length&maxLength]++
			used++
			last = symbol
		}
	}
	if used == 1 { // it takes no bits
		spread(c.root[:], 0, 0, newEntry(0, last))
		return true
	}
	var firstWords [maxLength + 2]int
	for length := 1; length <= maxLength; length++ {
		firstWords[length+1] = 2 * (firstWords[length] + counts[length])
	}
	if firstWords[maxLength+1] != 1<<(maxLength+1) {
		return false
	}
	c.makeLongTables(&firstWords, &counts)
	nextWords := firstWords
	for symbol, length := range lengths[:last+1] {
		if length == 0 {
			continue
		}
		word := reversed(nextWords[length], int(length))
		e := newEntry(int(length), symbol)
		nextWords[length]++
		if length <= rootBits {
			spread(c.root[:], word, length, e)
		} else {
			link := c.root[uint8(word)]
			spread(c.long[link.value():][:1<<(link.length()-rootBits)], word>>rootBits, length-rootBits, e)
		}
	}
	return true
}

func (c *code) makeLongTables(firstWords *[maxLength + 2]int, counts *[maxLength + 1]int) {
	size := 0
	end := 1 << rootBits // of the starts that have no table yet; longer words have later ones
	for length := maxLength; length > rootBits; length-- {
		if counts[length] == 0 {
			continue
		}
		first := firstWords[length] >> (length - rootBits)
		for start := first; start < end; start++ {
			c.root[reversed(start, rootBits)] = newEntry(length, size)
			size += 1 << (length - rootBits)
		}
		end = first
	}
	c.long = make([]entry, size)
}

// reversed returns a word as it is read, with its first bit lowest.
func reversed(word, length int) int { return int(bits.Reverse16(uint16(word)) >> (16 - length)) }

// spread sets every entry whose index ends in a word.
func spread(table []entry, word int, length uint8, e entry) {
	for i := word; i < len(table); i += 1 << (length & maxLength) {
		table[i] = e
	}
}

// readCode uses lengths, which has a place for each symbol, as its workspace.
func (r *reader) readCode(c *code, lengths []uint8) bool {
	clear(lengths)
	if simple := r.flag(); !simple {
		return r.readLengths(lengths) && c.build(lengths)
	}
	count := 1 + r.number(1)
	width := uint(1 + 7*r.number(1))
	for range count {
		if symbol := r.number(width); symbol < len(lengths) {
			lengths[symbol] = 1
		}
		width = 8
	}
	return c.build(lengths)
}

// readLengths reads a code for lengths and runs of them, and then the lengths (3.7.2.1.2).
func (r *reader) readLengths(lengths []uint8) bool {
	const repeatPrevious = 16
	order := [...]uint8{17, 18, 0, 1, 2, 3, 4, 5, 16, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}
	runs := [...]struct{ bits, least uint }{{2, 3}, {3, 3}, {7, 11}}

	var ownLengths [len(order)]uint8
	for _, symbol := range order[:4+r.number(4)] {
		ownLengths[symbol] = uint8(r.number(3))
	}
	var lengthCode code
	if !lengthCode.build(ownLengths[:]) {
		return false
	}
	left := len(lengths)
	if limited := r.flag(); limited {
		left = 2 + r.number(uint(2+2*r.number(3)))
		if left > len(lengths) {
			return false
		}
	}
	previous := uint8(8)
	for ; left > 0 && len(lengths) > 0; left-- {
		symbol := r.symbol(&lengthCode)
		length, count := uint8(symbol), 1
		if symbol >= repeatPrevious {
			run := runs[symbol-repeatPrevious]
			length = 0
			count = int(run.least) + r.number(run.bits)
		}
		if symbol == repeatPrevious {
			length = previous
		}
		if count > len(lengths) {
			return false
		}
		if length > 0 {
			previous = length
			for i := range count {
				lengths[i] = length
			}
		}
		lengths = lengths[count:]
	}
	return true
}
