package vp8

// A mode is a way to predict a square from its neighbours (11.2). Only blocks have those after horizontal.
type mode uint8

const (
	flat mode = iota
	gradient
	vertical
	horizontal
	downRight
	verticalRight
	downLeft
	verticalLeft
	horizontalDown
	horizontalUp
	modes
)

// A block holds 4×4 cosine terms, row by row.
type block [blockSide * blockSide]int16

// Where each plane's blocks start in a macroblock.
const firstCb, firstCr, blocksInMacroblock = 16, 20, 24

type macroblock struct {
	segment *segment
	skipped bool // it has no tokens

	split      bool // each block of luma has a mode of its own
	lumaMode   mode
	blockModes [firstCb]mode
	chromaMode mode

	blocks  [blocksInMacroblock]block // all zero, but between reading and painting
	nonzero uint32                    // a bit for each block that has a term
}

// A neighbour is the side of a macroblock that faces the next one, below it or to its right.
type neighbour struct {
	modes [4]mode

	// These are 1 for a block that had tokens.
	luma   [4]uint8
	chroma [2][2]uint8
	means  uint8
}

func (m *macroblock) filter() edgeFilter {
	f := m.segment.wholeFilter
	if m.split {
		f = m.segment.splitFilter
	}
	f.inside = m.split || m.nonzero != 0
	return f
}

// readModes follows 19.3.
func (d *decoder) readModes(above, left *neighbour) {
	p, m := &d.modes, &d.macroblock
	m.segment = &d.segments[0]
	if odds := d.segmentOdds; odds != nil {
		half := p.bit(odds[0])
		m.segment = &d.segments[2*half+p.bit(odds[1+half])]
	}
	m.skipped = d.skipOdds != nil && p.boolean(*d.skipOdds)
	m.split = !p.boolean(145)
	if m.split {
		for i := range m.blockModes {
			x, y := i%4, i/4
			m.blockModes[i] = p.blockMode(&modeOdds[above.modes[x]][left.modes[y]])
			above.modes[x], left.modes[y] = m.blockModes[i], m.blockModes[i]
		}
	} else {
		m.lumaMode = p.lumaMode()
		above.modes = [4]mode{m.lumaMode, m.lumaMode, m.lumaMode, m.lumaMode}
		left.modes = above.modes
	}
	m.chromaMode = p.chromaMode()
}

func (p *partition) lumaMode() mode {
	if p.boolean(156) {
		return [...]mode{horizontal, gradient}[p.bit(128)]
	}
	return [...]mode{flat, vertical}[p.bit(163)]
}

func (p *partition) chromaMode() mode {
	switch {
	case !p.boolean(142):
		return flat
	case !p.boolean(114):
		return vertical
	default:
		return [...]mode{horizontal, gradient}[p.bit(183)]
	}
}

func (p *partition) blockMode(odds *[modes - 1]uint8) mode {
	switch {
	case !p.boolean(odds[0]):
		return flat
	case !p.boolean(odds[1]):
		return gradient
	case !p.boolean(odds[2]):
		return vertical
	case !p.boolean(odds[3]):
		if !p.boolean(odds[4]) {
			return horizontal
		}
		return downRight + mode(p.bit(odds[5]))
	case !p.boolean(odds[6]):
		return downLeft
	case !p.boolean(odds[7]):
		return verticalLeft
	default:
		return horizontalDown + mode(p.bit(odds[8]))
	}
}

// readTerms fills the macroblock's blocks (13).
func (d *decoder) readTerms(p *partition, above, left *neighbour) {
	m := &d.macroblock
	m.nonzero = 0
	if m.skipped {
		above.forgetTokens(m.split)
		left.forgetTokens(m.split)
		return
	}
	read := func(kind blockKind, b *block, above, left *uint8) uint32 {
		*above = p.readBlock(b, &d.tokenOdds[kind], kind.firstTerm(), *above+*left, m.segment.steps[kind])
		*left = *above
		return uint32(*above)
	}
	kind := lumaBlock
	if !m.split {
		kind = lumaWithoutMean
		var means block
		if read(meansBlock, &means, &above.means, &left.means) != 0 {
			m.spreadMeans(&means)
		}
	}
	for i := range firstCb {
		m.nonzero |= read(kind, &m.blocks[i], &above.luma[i%4], &left.luma[i/4]) << i
	}
	for i := range blocksInMacroblock - firstCb {
		c, x, y := i/4, i%2, i/2%2
		m.nonzero |= read(chromaBlock, &m.blocks[firstCb+i], &above.chroma[c][x], &left.chroma[c][y]) << (firstCb + i)
	}
}

// forgetTokens is for a skipped macroblock. One that is split has no block of means, and passes on that of the one before.
func (n *neighbour) forgetTokens(split bool) {
	n.luma = [4]uint8{}
	n.chroma = [2][2]uint8{}
	if !split {
		n.means = 0
	}
}

// spreadMeans gives each block of luma its first term, by the inverse Walsh–Hadamard transform (14.3).
func (m *macroblock) spreadMeans(means *block) {
	butterfly := func(a, b, c, d int) [4]int {
		return [4]int{a + d + b + c, a - d + b - c, a + d - b - c, a - d - b + c}
	}
	var columns [4][4]int
	for x := range columns {
		columns[x] = butterfly(int(means[x]), int(means[4+x]), int(means[8+x]), int(means[12+x]))
	}
	for y := range 4 {
		for x, sum := range butterfly(columns[0][y], columns[1][y], columns[2][y], columns[3][y]) {
			if mean := int16((sum + 3) >> 3); mean != 0 {
				m.blocks[4*y+x][0] = mean
				m.nonzero |= 1 << (4*y + x)
			}
		}
	}
}
