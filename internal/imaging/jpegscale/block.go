package jpegscale

import "math/bits"

// A block holds quantised coefficients with each pair of rows interleaved, as the
// inverse transform multiplies them: frequency (u, v) is at 16·(v/2) + 2u + v%2.
type block = [64]int16

// place maps zigzag order to an index in a block.
var place = func() (place [64]uint8) {
	k := 0
	for diagonal := range 15 {
		for i := max(0, diagonal-7); i <= min(7, diagonal); i++ {
			u, v := i, diagonal-i
			if diagonal%2 == 1 {
				u, v = v, u
			}
			place[k] = uint8(16*(v/2) + 2*u + v%2)
			k++
		}
	}
	return place
}()

// The functions below read the AC coefficients of one block, and report false if
// they run past its end or meet an unknown code. Each takes a cursor with at least
// leapBits ready, and looks its symbol up before filling, so that the two overlap.

// readAC reads a sequential block (F.2.2.2 of T.81).
func readAC(c cursor, data []byte, t *table, b *block) (cursor, bool) {
	for k := 0; ; {
		s := t.symbols[c.bits>>(64-symbolBits)]
		c = c.fill(data)
		if s == 0 {
			s = t.search(c.bits)
		}
		c = c.drop(s.length())
		k += s.step()
		if k >= 63 {
			if k == 63 {
				b[63] = s.value()
			}
			return c, k == 63 || k >= stepEnd
		}
		b[place[k&63]&63] = s.value()
	}
}

// skipAC is readAC without the values, several symbols at a time. It starts after coefficient k.
func skipAC(c cursor, data []byte, t *table, k int) (cursor, bool) {
	for {
		c, k = leapOver(c, data, t, k)
		if k >= stepEnd {
			return c, true
		}
		s := t.read(c.bits)
		c = c.drop(s.length())
		k += s.step()
		if k >= 63 {
			return c, k == 63 || k >= stepEnd
		}
	}
}

// leapOver goes on to the end of the block, and then returns a k of stepEnd or more. It stops before
// a long code, or a leap in which the block may fill up. It calls nothing, so that its state stays in registers.
//
//go:noinline
func leapOver(c cursor, data []byte, t *table, k int) (cursor, int) {
	for k < stepEnd {
		s := symbol(t.leaps[c.bits>>(64-leapBits)])
		c = c.fill(data)
		to := k + s.step()
		if to&^stepEnd >= 63 {
			break
		}
		c, k = c.drop(s.length()), to
	}
	return c, k
}

// A band reads the blocks of a progressive AC scan (G.1.2.2 and G.1.2.3).
type band struct {
	*scan
	table *table
	empty uint // blocks to come with no new coefficient
}

// endRun reads the number of blocks that an end-of-band symbol stands for.
func (a *band) endRun(c cursor, s symbol) cursor {
	r := uint(s.step() - stepEnd)
	a.empty = 1<<r + c.peek(r)
	return c.drop(r)
}

// read takes the high bits of new coefficients, and marks them in nonzero.
func (a *band) read(c cursor, data []byte, b *block, nonzero *uint64) (cursor, bool) {
	for k := a.first - 1; a.empty == 0; {
		c = c.fill(data)
		s := a.table.read(c.bits)
		c = c.drop(s.length())
		if s.step() >= stepEnd {
			c = a.endRun(c, s)
			break
		}
		k += s.step()
		if k > a.last {
			return c, false
		}
		if s.value() != 0 {
			b[place[k&63]&63] = s.value() << (a.shift & 15)
			*nonzero |= 1 << (k & 63)
		}
		if k == a.last {
			return c, true
		}
	}
	a.empty--
	return c, true
}

// refine takes one more bit of each known coefficient. Runs count only the others.
func (a *band) refine(c cursor, data []byte, b *block, nonzero *uint64) (cursor, bool) {
	within := (2<<(a.last&63) - uint64(1)) &^ (1<<(a.first&63) - 1)
	known, zeros := within&*nonzero, within&^*nonzero
	for a.empty == 0 {
		if known|zeros == 0 {
			return c, true
		}
		c = c.fill(data)
		s := a.table.read(c.bits)
		c = c.drop(s.length())
		if s.step() >= stepEnd {
			c = a.endRun(c, s)
			break
		}
		for range s.step() - 1 {
			zeros &= zeros - 1
		}
		if zeros == 0 || uint16(s.value()+1) > 2 {
			return c, false
		}
		target := zeros & -zeros
		if passed := known & (target - 1); passed != 0 {
			c = a.correct(c, data, b, passed)
			known = known ^ passed
		}
		zeros ^= target
		if s.value() != 0 {
			b[place[bits.TrailingZeros64(target)&63]&63] = s.value() << (a.shift & 15)
			*nonzero |= target
		}
	}
	a.empty--
	if known != 0 {
		c = a.correct(c, data, b, known)
	}
	return c, true
}

// correct adds the next bits to the magnitudes of the coefficients in set.
func (a *band) correct(c cursor, data []byte, b *block, set uint64) cursor {
	for ; set != 0; set &= set - 1 {
		if c.count == 0 {
			c = c.fill(data)
		}
		v := &b[place[bits.TrailingZeros64(set)&63]&63]
		*v += (*v>>15 | 1) * int16(c.bits>>63) << (a.shift & 15)
		c = c.drop(1)
	}
	return c
}
