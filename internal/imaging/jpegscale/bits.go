package jpegscale

import (
	"bytes"
	"encoding/binary"

	"github.com/nearset-search/nearset/internal/base/sliceutil"
)

// overshoot is more than one MCU can take: 64 blocks of 64 symbols of 31 bits.
// With as many zeros after a scan, its end is checked only between MCUs.
const overshoot = 16 << 10

// A stream is one scan without its stuffed bytes and restart markers.
type stream struct {
	data []byte
	ends []uint32 // of each restart interval
}

// unstuff takes at most the given number of restart intervals. It reports false if
// their markers are out of sequence.
func (s *stream) unstuff(stored []byte, intervals int) bool {
	out := sliceutil.Resized(s.data, len(stored)+overshoot)[:0]
	s.ends = sliceutil.Resized(s.ends, intervals)[:0]
	for {
		at := bytes.IndexByte(stored, 0xff)
		if at < 0 || at+1 == len(stored) {
			break
		}
		if isRestart(stored[at+1]) && len(s.ends)+1 == intervals {
			stored = stored[:at]
			break
		}
		switch next := stored[at+1]; next {
		case 0:
			out = append(out, stored[:at+1]...)
			stored = stored[at+2:]
		case 0xff: // fill before a marker
			out = append(out, stored[:at]...)
			stored = stored[at+1:]
		case markerRST0 + byte(len(s.ends)&7):
			out = append(out, stored[:at]...)
			stored = stored[at+2:]
			s.ends = append(s.ends, uint32(len(out)))
		default:
			return false
		}
	}
	out = append(out, stored...)
	s.ends = append(s.ends, uint32(len(out)))
	s.data = out[:len(out)+overshoot]
	clear(s.data[len(out):])
	return true
}

// A cursor is a place in a stream. It is passed by value to stay in registers.
type cursor struct {
	bits  uint64 // the next bit is the highest
	count uint   // how many of them are accounted for
	next  int    // the first byte that is not
}

// fill makes at least 56 bits ready, without a branch.
func (c cursor) fill(data []byte) cursor {
	return cursor{
		bits:  c.bits | binary.BigEndian.Uint64(data[c.next:c.next+8:c.next+8])>>(c.count&63),
		count: c.count | 56,
		next:  c.next + int((c.count^63)>>3),
	}
}

func (c cursor) drop(n uint) cursor { return cursor{c.bits << (n & 63), c.count - n, c.next} }

// peek returns the next n bits, for n below 64.
func (c cursor) peek(n uint) uint { return uint(c.bits >> 1 >> ((63 - n) & 63)) }

// offset is the first byte of which no bit has been consumed.
func (c cursor) offset() int { return c.next - int(c.count>>3) }

// past reports whether any bit from byte end onwards has been consumed.
func (c cursor) past(end uint32) bool { return c.offset() > int(end) }
