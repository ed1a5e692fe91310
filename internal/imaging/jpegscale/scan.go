package jpegscale

import (
	"bytes"
	"errors"
	"image"
	"slices"
)

var errCorrupt = errors.New("corrupt compressed data")

// A unit is one of the blocks of an MCU.
type unit struct {
	*channel
	per, at image.Point // the channel's blocks in an MCU, and which of them this is
	dc, ac  *table
	opening *opening
	start   int     // the place in the window of its block in the first MCU
	row     []int16 // the coefficients kept in the row being read
}

// kept returns the coefficients of the unit's block in MCU x: all, the first, or none.
func (u *unit) kept(x int) []int16 {
	if from := (x*u.per.X + u.start) * u.depth; uint(from) < uint(len(u.row)) {
		return u.row[from:][:u.depth]
	}
	return nil
}

// prepare loads the tables of s and lists the blocks of its MCU.
func (d *decoder) prepare(f *File, s *scan) {
	d.units = d.units[:0]
	slot := 0
	for n, m := range s.members {
		if n > 0 && (!bytes.Equal(m.dc, s.members[n-1].dc) || !bytes.Equal(m.ac, s.members[n-1].ac)) {
			slot++
		}
		u := unit{channel: &d.channels[m.component], per: image.Pt(1, 1), dc: &d.dc[slot], ac: &d.ac[slot]}
		if len(s.members) > 1 {
			u.per = f.components[m.component].sampling
		}
		if s.first == 0 && !s.refines {
			u.dc.load(m.dc)
		}
		if s.last > 0 {
			u.ac.load(m.ac)
		}
		if !f.progressive && u.depth == 1 {
			u.ac.prepareLeaps()
			u.opening = &d.openings[slot]
			u.opening.load(u.dc, u.ac)
		}
		for i := range area(u.per) {
			u.at = image.Pt(i%u.per.X, i/u.per.X)
			u.start = u.at.X - u.window.Min.X
			d.units = append(d.units, u)
		}
	}
	d.band = band{scan: s, table: &d.ac[0]}
}

// A pass reads the MCUs of row y from x up to end.
type pass func(d *decoder, c cursor, x, end, y int) (cursor, bool)

func (d *decoder) pass(f *File, s *scan) pass {
	switch {
	case !f.progressive && !slices.ContainsFunc(d.units, func(u unit) bool { return u.depth > 1 }):
		return (*decoder).sequentialMeans
	case !f.progressive:
		return (*decoder).sequential
	case s.first > 0:
		return (*decoder).progressiveAC
	case s.refines:
		return (*decoder).refineDC
	}
	return (*decoder).progressiveDC
}

func (d *decoder) readScan(f *File, s *scan) error {
	if !d.stream.unstuff(s.data, f.intervals(s)) {
		return errCorrupt
	}
	d.prepare(f, s)
	grid, read := f.grid(s), d.pass(f, s)
	interval := s.restart
	if interval == 0 {
		interval = area(grid)
	}
	var c cursor
	ends, left := d.stream.ends, 0
	d.end = 0
	for y := range grid.Y {
		d.beginRow(y)
		for x := 0; x < grid.X; {
			if left == 0 {
				if len(ends) == 0 {
					return d.endEarly(f, s, y)
				}
				c = cursor{next: int(d.end)}
				d.end = ends[0]
				ends = ends[1:]
				left = interval
				d.restart()
			}
			n := min(left, grid.X-x)
			var ok bool
			c, ok = read(d, c, x, x+n, y)
			if c.past(d.end) && len(ends) == 0 {
				return d.endEarly(f, s, y)
			}
			if !ok {
				return errCorrupt
			}
			x, left = x+n, left-n
		}
		if !f.progressive {
			d.renderRow(y)
		}
	}
	if d.blanked(c) {
		return errCorrupt
	}
	return nil
}

func (d *decoder) beginRow(y int) {
	for i := range d.units {
		u := &d.units[i]
		u.row = u.coefficientRow(y*u.per.Y + u.at.Y)
	}
}

func (d *decoder) renderRow(y int) {
	for i := range d.units {
		if u := &d.units[i]; u.at.X == 0 {
			u.render(y*u.per.Y + u.at.Y)
		}
	}
}

// endEarly handles a scan whose data runs out in row y of its MCUs. A file
// may lack the end of its last scan, if that only adds detail or is a short tail. Blocks
// that are missing altogether are grey, as in viewers.
func (d *decoder) endEarly(f *File, s *scan, y int) error {
	rows := f.grid(s).Y
	onlyDetail := s.first > 0 || s.refines
	// The row in which the data ends is forgiven, so that a small picture may have a short tail too.
	short := y > 0 && (rows-y-1)*ShortTail <= rows
	if s != &f.scans[len(f.scans)-1] || !onlyDetail && !short {
		return ErrTruncated
	}
	if hasZeroRun(d.stream.data[:d.end]) && !onlyDetail {
		return errCorrupt
	}
	f.Unfinished = true
	if f.progressive {
		return nil
	}
	for ; y < rows; y++ {
		d.renderRow(y)
	}
	return nil
}

// blanked reports a scan that was partly overwritten with zeros, as a lost disk
// block or a broken download is. Zeros are valid codes, and sound files have long
// runs of them or bytes left over, but not both.
func (d *decoder) blanked(end cursor) bool {
	const slack = 4 // some encoders pad to a word
	read := end.offset()
	return read+slack < int(d.end) && hasZeroRun(d.stream.data[:read])
}

func hasZeroRun(data []byte) bool {
	var zeros [256]byte
	return bytes.Contains(data, zeros[:])
}

func (d *decoder) restart() {
	d.band.empty = 0
	for i := range d.channels {
		d.channels[i].prediction = 0
	}
}

// predict adds the difference s to the channel's DC coefficient. It reports false
// if s is no difference.
func (c *channel) predict(s symbol) bool {
	c.prediction += s.value()
	return s.isDifference()
}

func (d *decoder) sequential(c cursor, x, end, _ int) (cursor, bool) {
	data := d.stream.data
	for ; x < end; x++ {
		for i := range d.units {
			u := &d.units[i]
			c = c.fill(data)
			s := u.dc.read(c.bits)
			c = c.drop(s.length())
			ok := u.predict(s)
			if !ok {
				return c, false
			}
			kept := u.kept(x)
			if len(kept) > 0 {
				kept[0] = u.prediction
			}
			switch {
			case u.depth == 1:
				c, ok = skipAC(c, data, u.ac, 0)
			case len(kept) > 0:
				c, ok = readAC(c, data, u.ac, (*block)(kept))
			default:
				c, ok = readAC(c, data, u.ac, &d.discard)
			}
			if !ok {
				return c, false
			}
		}
		if c.past(d.end) {
			return c, false
		}
	}
	return c, true
}

func (d *decoder) progressiveDC(c cursor, x, end, _ int) (cursor, bool) {
	data, shift := d.stream.data, d.band.shift&15
	for ; x < end; x++ {
		for i := range d.units {
			u := &d.units[i]
			c = c.fill(data)
			s := u.dc.read(c.bits)
			c = c.drop(s.length())
			if !u.predict(s) {
				return c, false
			}
			if kept := u.kept(x); len(kept) > 0 {
				kept[0] = u.prediction << shift
			}
		}
		if c.past(d.end) {
			return c, false
		}
	}
	return c, true
}

func (d *decoder) refineDC(c cursor, x, end, _ int) (cursor, bool) {
	data, shift := d.stream.data, d.band.shift&15
	for ; x < end; x++ {
		for i := range d.units {
			if c.count == 0 {
				c = c.fill(data)
			}
			if kept := d.units[i].kept(x); len(kept) > 0 {
				kept[0] |= int16(c.bits>>63) << shift
			}
			c = c.drop(1)
		}
		if c.past(d.end) {
			return c, false
		}
	}
	return c, true
}

func (d *decoder) progressiveAC(c cursor, x, end, y int) (cursor, bool) {
	u := &d.units[0]
	nonzero := u.nonzero[y*u.blocks.X:]
	for ; x < end; x++ {
		b := &d.discard
		if kept := u.kept(x); len(kept) > 0 {
			b = (*block)(kept)
		}
		var ok bool
		if d.band.refines {
			c, ok = d.band.refine(c, d.stream.data, b, &nonzero[x])
		} else {
			c, ok = d.band.read(c, d.stream.data, b, &nonzero[x])
		}
		if !ok || c.past(d.end) {
			return c, false
		}
	}
	return c, true
}
