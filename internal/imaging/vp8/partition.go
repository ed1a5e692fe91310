package vp8

import (
	"encoding/binary"
	"math/bits"
)

// A partition is a stream of booleans, each coded by the odds in 256 that it is false (7).
type partition struct {
	data []byte
	next int // the first byte that is not in the state; past the end they are zeros
	state
}

// A state is passed by value, to stay in registers.
type state struct {
	value uint64 // its top byte is compared with a split
	span  uint64 // from 128 to 255
	ready int    // bits of value
}

// leastReady is enough bits for a token up to its sign: three booleans take 7 each at most.
const leastReady = 32

func newPartition(data []byte) partition { return partition{data: data, state: state{span: 255}} }

// fill adds 32 bits to a state that has fewer than leastReady.
func (p *partition) fill(s state) state {
	var word [4]byte
	if p.next+4 <= len(p.data) {
		word = [4]byte(p.data[p.next:])
	} else {
		copy(word[:], p.data[min(p.next, len(p.data)):])
	}
	p.next += 4
	s.value |= uint64(binary.BigEndian.Uint32(word[:])) << ((32 - s.ready) & 63)
	s.ready += 32
	return s
}

func (p *partition) isOverrun() bool { return 8*p.next-p.ready > 8*len(p.data) }

func (s state) split(odds uint8) uint64 { return 1 + (s.span-1)*uint64(odds)>>8 }

func (s state) isTrue(split uint64) bool { return s.value >= split<<56 }

func (s state) afterFalse(split uint64) state { return state{s.value, split, s.ready}.normalised() }

func (s state) afterTrue(split uint64) state {
	return state{s.value - split<<56, s.span - split, s.ready}.normalised()
}

func (s state) normalised() state {
	shift := bits.LeadingZeros8(uint8(s.span)) & 7
	return state{s.value << shift, s.span << shift, s.ready - shift}
}

// signed gives a magnitude its sign, without a branch. At even odds the span always doubles once.
func (s state) signed(magnitude int) (state, int) {
	split := (s.span + 1) >> 1
	negative := uint64(int64(split-1-s.value>>56) >> 63) // all ones, or none
	value := s.value - split&negative<<56
	span := split + (s.span-2*split)&negative
	return state{value << 1, span << 1, s.ready - 1}, magnitude ^ int(negative) - int(negative)
}

func (p *partition) boolean(odds uint8) bool {
	s := p.state
	if s.ready < leastReady {
		s = p.fill(s)
	}
	split := s.split(odds)
	if s.isTrue(split) {
		p.state = s.afterTrue(split)
		return true
	}
	p.state = s.afterFalse(split)
	return false
}

func (p *partition) bit(odds uint8) int {
	if p.boolean(odds) {
		return 1
	}
	return 0
}

const evenOdds = 128

func (p *partition) flag() bool { return p.boolean(evenOdds) }

func (p *partition) number(bits int) (n int) {
	for range bits {
		n = n<<1 | p.bit(evenOdds)
	}
	return n
}

// optional reads a signed number that may be left out, and is then 0.
func (p *partition) optional(bits int) int {
	if !p.flag() {
		return 0
	}
	n := p.number(bits)
	if p.flag() {
		return -n
	}
	return n
}
