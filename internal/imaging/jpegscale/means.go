package jpegscale

import "bytes"

// openingBits is the index of an opening table.
const openingBits = 11

// An opening table reads the start of a sequential block at once: its DC difference, and
// a leap over the coefficients that follow. An entry is 0 where the difference does not fit.
type opening struct {
	dc, ac  []byte // the stored tables that it is made from
	symbols [1 << openingBits]symbol
}

func (o *opening) load(dc, ac *table) {
	if bytes.Equal(o.dc, dc.stored) && bytes.Equal(o.ac, ac.stored) {
		return
	}
	o.dc = append(o.dc[:0], dc.stored...)
	o.ac = append(o.ac[:0], ac.stored...)
	for i := range o.symbols {
		bits := uint64(i) << (64 - openingBits)
		o.symbols[i] = 0
		if s := dc.read(bits); s.isDifference() && s.length() <= openingBits {
			o.symbols[i] = s&^0xffff | symbol(ac.leapFrom(bits, s.length(), openingBits))
		}
	}
}

// sequentialMeans is the pass for a scan of which only DC coefficients are kept. A large photo spends most of its time here.
func (d *decoder) sequentialMeans(c cursor, x, end, _ int) (cursor, bool) {
	data, units := d.stream.data, d.units
	c = c.fill(data)
	for ; x < end; x++ {
		for i := range units {
			u := &units[i]
			s := u.opening.symbols[c.bits>>(64-openingBits)]
			c = c.fill(data)
			if s == 0 {
				s = u.dc.read(c.bits)
				if !s.isDifference() {
					return c, false
				}
				s &^= 0xff00 // no step
			}
			c = c.drop(s.length())
			u.prediction += s.value()
			if at := x*u.per.X + u.start; uint(at) < uint(len(u.row)) {
				u.row[at] = u.prediction
			}
			k := s.step()
			if k < stepEnd {
				c, k = leapOver(c, data, u.ac, k)
			}
			if k < stepEnd {
				var ok bool
				c, ok = skipAC(c, data, u.ac, k)
				if !ok {
					return c, false
				}
			}
		}
		if c.past(d.end) {
			return c, false
		}
	}
	return c, true
}
