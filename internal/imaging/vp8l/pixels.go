package vp8l

import (
	"cmp"
	"image"
	"io"
	"math/bits"
	"slices"
)

// The symbols of the green code are levels, then lengths of copies, then places in the cache (3.6.2).
const (
	levels         = 256
	lengthSymbols  = 24
	offsetSymbols  = 40
	firstCached    = levels + lengthSymbols
	maxCacheBits   = 11
	cacheHashPrime = 0x1e35a7bd
)

// A group is the codes for some tiles of an image.
type group struct{ green, red, blue, alpha, offset code }

const (
	maxGroups  = 2600     // as many as libwebp writes
	groupBytes = 24 << 10 // at most
)

// A tiling is a small image that has a pixel for each square tile of another.
type tiling struct {
	bits    uint // of a tile's side
	columns int
	tiles   []pixel
}

func (t tiling) row(y int) []pixel { return t.tiles[y>>t.bits*t.columns:][:t.columns] }

func tilesOver(length int, bits uint) int { return (length + 1<<bits - 1) >> bits }

func (r *reader) readTiling(over image.Point) (tiling, error) {
	t := tiling{bits: uint(2 + r.number(3))}
	size := image.Pt(tilesOver(over.X, t.bits), tilesOver(over.Y, t.bits))
	t.columns = size.X
	t.tiles = make([]pixel, size.X*size.Y)
	return t, r.readImage(t.tiles, size, false)
}

// A coding is how an image's pixels are coded.
type coding struct {
	tiling // of indices into groups
	groups []group
	cache  []pixel // of recent pixels, by their hashes
}

// readImage fills the start of pixels. Only the main image may have several groups.
func (r *reader) readImage(pixels []pixel, size image.Point, isMain bool) error {
	c, err := r.readCoding(size, isMain)
	if err == nil {
		err = r.readPixels(pixels[:size.X*size.Y], size.X, c)
	}
	if r.isOverrun() {
		return io.ErrUnexpectedEOF
	}
	return err
}

func (r *reader) readCoding(size image.Point, isMain bool) (c coding, err error) {
	if hasCache := r.flag(); hasCache {
		bits := r.number(4)
		if bits < 1 || bits > maxCacheBits {
			return c, errCorrupt
		}
		c.cache = make([]pixel, 1<<bits)
	}
	c.tiling = tiling{bits: sideBits, columns: 1, tiles: []pixel{0}}
	if isMain && r.flag() {
		if c.tiling, err = r.readTiling(size); err != nil {
			return c, err
		}
	}
	for i, tile := range c.tiles {
		c.tiles[i] = tile >> 8 & 0xffff
	}
	count := int(slices.Max(c.tiles)) + 1
	if count > min(maxGroups, 1+size.X*size.Y/4) {
		return c, errCorrupt
	}
	c.groups = make([]group, count)
	lengths := make([]uint8, firstCached+len(c.cache))
	for i := range c.groups {
		g := &c.groups[i]
		if !r.readCode(&g.green, lengths) || !r.readCode(&g.red, lengths[:levels]) || !r.readCode(&g.blue, lengths[:levels]) ||
			!r.readCode(&g.alpha, lengths[:levels]) || !r.readCode(&g.offset, lengths[:offsetSymbols]) {
			return c, errCorrupt
		}
	}
	return c, nil
}

func (r *reader) readPixels(pixels []pixel, width int, c coding) error {
	cached := 0 // pixels enter the cache only when it is about to be read
	x, y := 0, 0
	for at := 0; at < len(pixels); {
		g := &c.groups[c.row(y)[x>>c.bits]]
		inTile := min((x>>c.bits+1)<<c.bits, width) - x
		count, symbol := r.readLiterals(pixels[at:at+inTile], g)
		switch here := at + count; {
		case count == inTile:
		case symbol >= firstCached:
			c.remember(pixels[cached:here])
			cached = here
			pixels[here] = c.cache[symbol-firstCached]
			count++
		default:
			length := r.readAmount(symbol - levels)
			offset := offsetOf(r.readAmount(r.symbol(&g.offset)), width)
			if offset > here || length > len(pixels)-here {
				return errCorrupt
			}
			repeat(pixels[here-offset:here+length], offset)
			count += length
		}
		at += count
		x += count
		if x >= width {
			x, y = at%width, at/width
			if r.isOverrun() {
				break
			}
		}
	}
	return nil
}

// readLiterals reads pixels until it has them all, or meets another kind of symbol.
func (r *reader) readLiterals(pixels []pixel, g *group) (count, symbol int) {
	c, data := r.cursor, r.data
	for i := range pixels {
		c = c.fill(data)
		e := g.green.lookUp(c.bits)
		c = c.drop(e.length())
		if e.value() >= levels {
			r.cursor = c
			return i, int(e.value())
		}
		p := e.value() << 8
		e = g.red.lookUp(c.bits)
		c, p = c.drop(e.length()), p|e.value()<<16
		e = g.blue.lookUp(c.bits)
		c, p = c.drop(e.length()), p|e.value()
		if c.count < maxLength {
			c = c.fill(data)
		}
		e = g.alpha.lookUp(c.bits)
		c = c.drop(e.length())
		pixels[i] = p | e.value()<<24
	}
	r.cursor = c
	return len(pixels), 0
}

func (c *coding) remember(pixels []pixel) {
	cache := c.cache
	shift := bits.LeadingZeros32(uint32(len(cache))-1) & 31
	for _, p := range pixels {
		cache[p*cacheHashPrime>>shift] = p
	}
}

// readAmount reads the further bits of a length or an offset (3.6.2.2).
func (r *reader) readAmount(symbol int) int {
	if symbol < 4 {
		return symbol + 1
	}
	extra := uint(symbol-2) >> 1
	return (2+symbol&1)<<extra + r.number(extra) + 1
}

// nearby lists the ways back, to the left and up, that have short codes: the nearest first.
var nearby = func() (ways []image.Point) {
	for y := range 8 {
		for x := -7; x <= 8; x++ {
			if y > 0 || x > 0 {
				ways = append(ways, image.Pt(x, y))
			}
		}
	}
	slices.SortFunc(ways, func(a, b image.Point) int {
		return cmp.Or(cmp.Compare(a.X*a.X+a.Y*a.Y, b.X*b.X+b.Y*b.Y), cmp.Compare(b.Y, a.Y), cmp.Compare(b.X, a.X))
	})
	return ways
}()

func offsetOf(amount, width int) int {
	if amount > len(nearby) {
		return amount - len(nearby)
	}
	way := nearby[amount-1]
	return max(way.Y*width+way.X, 1)
}

// repeat fills pixels with copies of its first few.
func repeat(pixels []pixel, first int) {
	for done := first; done < len(pixels); {
		done += copy(pixels[done:], pixels[:done])
	}
}
