package vp8

// A blockKind selects the odds of a block's tokens, and its steps (13.3).
type blockKind uint8

const (
	lumaWithoutMean blockKind = iota
	meansBlock                // the first terms of a macroblock's 16 blocks of luma
	chromaBlock
	lumaBlock
	blockKinds
)

func (k blockKind) firstTerm() int {
	if k == lumaWithoutMean {
		return 1
	}
	return 0
}

// Terms are coded in zigzag order, and those of one band share their odds.
var (
	zigzag     = [16]uint8{0, 1, 4, 8, 5, 2, 3, 6, 9, 12, 13, 10, 7, 11, 14, 15}
	bandOfTerm = [16]uint8{0, 1, 2, 3, 6, 4, 5, 6, 6, 6, 6, 6, 6, 6, 6, 7}
)

const bands = 8

type (
	// treeOdds are for each node in the tree of tokens (13.2).
	treeOdds [11]uint8

	// bandOdds are by the size of the term before: 0, 1 or more. For a block's first
	// term they are by how many of its two neighbours had tokens.
	bandOdds [3]treeOdds

	termOdds [16]bandOdds
)

// readBlock reads the terms from first on, and multiplies them by their steps. It returns 1 if there were any.
func (p *partition) readBlock(b *block, all *termOdds, first int, context uint8, steps [2]int16) (hadTokens uint8) {
	const notEnd, notZero, notOne = 0, 1, 2
	s, odds := p.state, &all[first&15][context]
	for term := first; term < len(b); {
		if s.ready < leastReady {
			s = p.fill(s)
		}
		split := s.split(odds[notEnd])
		if !s.isTrue(split) {
			s = s.afterFalse(split)
			break
		}
		s, hadTokens = s.afterTrue(split), 1

		for split = s.split(odds[notZero]); !s.isTrue(split); split = s.split(odds[notZero]) {
			s = s.afterFalse(split)
			term++
			if term == len(b) {
				p.state = s
				return 1
			}
			if s.ready < leastReady {
				s = p.fill(s)
			}
			odds = &all[term&15][0]
		}
		s = s.afterTrue(split)

		magnitude, next := 1, &all[(term+1)&15]
		split = s.split(odds[notOne])
		if s.isTrue(split) {
			p.state = s.afterTrue(split)
			magnitude = p.largeMagnitude(odds)
			s, odds = p.state, &next[2]
		} else {
			s, odds = s.afterFalse(split), &next[1]
		}
		var value int
		s, value = s.signed(magnitude)
		b[zigzag[term&15]&15] = int16(value) * steps[min(term, 1)]
		term++
	}
	p.state = s
	return hadTokens
}

// categories are the ranges of magnitudes above 4: where each starts, and the odds of its further bits.
var categories = [...]struct {
	least int
	odds  []uint8
}{
	{5, []uint8{159}},
	{7, []uint8{165, 145}},
	{11, []uint8{173, 148, 140}},
	{19, []uint8{176, 155, 140, 135}},
	{35, []uint8{180, 157, 141, 134, 130}},
	{67, []uint8{254, 254, 243, 230, 196, 177, 153, 140, 133, 130, 129}},
}

// largeMagnitude reads the rest of a token that is 2 or more.
func (p *partition) largeMagnitude(odds *treeOdds) int {
	if !p.boolean(odds[3]) {
		if !p.boolean(odds[4]) {
			return 2
		}
		return 3 + p.bit(odds[5])
	}
	var category int
	if p.boolean(odds[6]) {
		pair := p.bit(odds[8])
		category = 2 + 2*pair + p.bit(odds[9+pair])
	} else {
		category = p.bit(odds[7])
	}
	extra := 0
	for _, odds := range categories[category].odds {
		extra = extra<<1 | p.bit(odds)
	}
	return categories[category].least + extra
}
