package hevc

import (
	"encoding/binary"
	"math/bits"
)

// cabac is the arithmetic decoder of 9.3.4.3. Its offset has spare bits of the data
// after the standard's nine, so that renormalising only counts them off.
type cabac struct {
	width  uint64 // the standard's range, from 256 to 510
	offset uint64
	spare  uint // 16 or more between calls
	data   []byte
	next   int
}

func (c *cabac) start(data []byte) {
	*c = cabac{data: data, width: 510}
	c.refill()
	c.spare -= 9
	c.offset = min(c.offset, c.width<<c.spare-1) // more is forbidden
}

// refill reads zeros past the end.
func (c *cabac) refill() {
	var word [4]byte
	if c.next+4 <= len(c.data) {
		word = [4]byte(c.data[c.next:])
	} else if c.next < len(c.data) {
		copy(word[:], c.data[c.next:])
	}
	c.offset = c.offset<<32 | uint64(binary.BigEndian.Uint32(word[:]))
	c.spare += 32
	c.next += 4
}

func (c *cabac) consumed() int { return c.next - int(c.spare/8) }

func (c *cabac) overrun() bool { return c.consumed() > len(c.data) }

// rest is the data after a terminating bit.
func (c *cabac) rest() []byte { return c.data[min(c.consumed(), len(c.data)):] }

// A context is the state of a probability, times two, plus the likelier bit.
type context uint8

// bit decodes with a context, without a branch on the result.
func (c *cabac) bit(ctx *context) int {
	state := *ctx
	unlikely := uint64(unlikelyWidths[state>>1&63][c.width>>6&3])
	likely := c.width - unlikely
	threshold := likely << (c.spare & 63)
	missed := uint64(int64(threshold-1-c.offset) >> 63) // all ones for the unlikely bit
	c.offset -= threshold & missed
	width := likely ^ (likely^unlikely)&missed
	*ctx = transitions[state&127][missed&1]
	shift := uint(9-bits.Len32(uint32(width)|1)) & 7
	c.width = width << shift
	c.spare -= shift
	if c.spare < 16 {
		c.refill()
	}
	return int(uint64(state)^missed) & 1
}

func (c *cabac) flag(ctx *context) bool { return c.bit(ctx) == 1 }

// bypass decodes up to 16 bits that are as likely 0 as 1, which is a division.
func (c *cabac) bypass(n int) int {
	c.spare -= uint(n)
	unit := c.width << (c.spare & 63)
	value := c.offset / unit
	c.offset %= unit
	if c.spare < 16 {
		c.refill()
	}
	return int(value)
}

// unary counts bypassed ones up to a zero, or up to most.
func (c *cabac) unary(most int) (n int) {
	for n < most && c.bypass(1) == 1 {
		n++
	}
	return n
}

// remainder decodes what is left of a coefficient's level (9.3.3.11).
func (c *cabac) remainder(rice int) int {
	// Most codes lie within the next 16 bits, which are looked at before they are counted off.
	ahead := uint16(c.offset / (c.width << ((c.spare - 16) & 63)))
	prefix := bits.LeadingZeros16(^ahead)
	base, suffixBits := prefix<<rice, rice
	if prefix > 3 {
		base, suffixBits = (1<<(prefix-3)+2)<<rice, prefix-3+rice
	}
	length := prefix + 1 + suffixBits
	if length > 16 {
		const longest = 19 // prefix, for a level of 16 bits
		prefix = c.unary(longest)
		high := c.bypass(prefix - 3)
		return (1<<(prefix-3)+2+high)<<rice + c.bypass(rice)
	}
	code := uint64(ahead >> (16 - length))
	c.spare -= uint(length)
	c.offset -= code * c.width << (c.spare & 63)
	if c.spare < 16 {
		c.refill()
	}
	return base + int(code)&(1<<suffixBits-1)
}

// terminate decodes the bit that ends a run of arithmetic coding.
func (c *cabac) terminate() bool {
	c.width -= 2
	if c.offset >= c.width<<c.spare {
		return true
	}
	if c.width < 256 {
		c.width <<= 1
		c.spare--
	}
	if c.spare < 16 {
		c.refill()
	}
	return false
}

// unlikelyWidths is table 9-46.
var unlikelyWidths = [64][4]uint8{
	{128, 176, 208, 240}, {128, 167, 197, 227}, {128, 158, 187, 216}, {123, 150, 178, 205}, {116, 142, 169, 195}, {111, 135, 160, 185},
	{105, 128, 152, 175}, {100, 122, 144, 166}, {95, 116, 137, 158}, {90, 110, 130, 150}, {85, 104, 123, 142}, {81, 99, 117, 135},
	{77, 94, 111, 128}, {73, 89, 105, 122}, {69, 85, 100, 116}, {66, 80, 95, 110}, {62, 76, 90, 104}, {59, 72, 86, 99},
	{56, 69, 81, 94}, {53, 65, 77, 89}, {51, 62, 73, 85}, {48, 59, 69, 80}, {46, 56, 66, 76}, {43, 53, 63, 72},
	{41, 50, 59, 69}, {39, 48, 56, 65}, {37, 45, 54, 62}, {35, 43, 51, 59}, {33, 41, 48, 56}, {32, 39, 46, 53},
	{30, 37, 43, 50}, {29, 35, 41, 48}, {27, 33, 39, 45}, {26, 31, 37, 43}, {24, 30, 35, 41}, {23, 28, 33, 39},
	{22, 27, 32, 37}, {21, 26, 30, 35}, {20, 24, 29, 33}, {19, 23, 27, 31}, {18, 22, 26, 30}, {17, 21, 25, 28},
	{16, 20, 23, 27}, {15, 19, 22, 25}, {14, 18, 21, 24}, {14, 17, 20, 23}, {13, 16, 19, 22}, {12, 15, 18, 21},
	{12, 14, 17, 20}, {11, 14, 16, 19}, {11, 13, 15, 18}, {10, 12, 15, 17}, {10, 12, 14, 16}, {9, 11, 13, 15},
	{9, 11, 12, 14}, {8, 10, 12, 14}, {8, 9, 11, 13}, {7, 9, 11, 12}, {7, 9, 10, 12}, {7, 8, 10, 11},
	{6, 8, 9, 11}, {6, 7, 9, 10}, {6, 7, 8, 9}, {2, 2, 2, 2},
}

// transitions gives a context's successor after the likely and the unlikely bit (table 9-47).
var transitions = func() (next [128][2]context) {
	afterUnlikely := [64]context{
		0, 0, 1, 2, 2, 4, 4, 5, 6, 7, 8, 9, 9, 11, 11, 12, 13, 13, 15, 15, 16, 16, 18, 18, 19, 19, 21, 21, 22, 22, 23, 24,
		24, 25, 26, 26, 27, 27, 28, 29, 29, 30, 30, 30, 31, 32, 32, 33, 33, 33, 34, 34, 35, 35, 35, 36, 36, 36, 37, 37, 37, 38, 38, 63,
	}
	for ctx := range context(128) {
		state, likelier := ctx>>1, ctx&1
		next[ctx][0] = min(state+1, 62)<<1 | likelier
		if state == 0 {
			likelier ^= 1
		}
		next[ctx][1] = afterUnlikely[state]<<1 | likelier
	}
	return next
}()
