package hevc

import (
	"cmp"
	"math"
	"slices"
)

// Orders in which coefficients, and their groups of 4×4, are scanned.
const (
	diagonal = iota
	horizontal
	vertical
)

type position struct{ x, y uint8 }

// scans lists the positions of a square of 1, 2, 4 or 8 in each order (6.5.3 to 6.5.5).
var scans = func() (scans [4][3][]position) {
	for size := range scans {
		n := uint8(1) << size
		for i := range n * n {
			scans[size][horizontal] = append(scans[size][horizontal], position{i % n, i / n})
			scans[size][vertical] = append(scans[size][vertical], position{i / n, i % n})
		}
		scans[size][diagonal] = slices.Clone(scans[size][vertical])
		slices.SortStableFunc(scans[size][diagonal], func(a, b position) int { return cmp.Compare(a.x+a.y, b.x+b.y) })
	}
	return scans
}()

// significancePatterns gives a coefficient's context from its place in the scan of its group
// (9.3.4.2.5). The pattern says which of the groups to the right and below are coded; the
// last is for a block of one group.
var significancePatterns = func() (patterns [3][5][16]uint8) {
	for order := range patterns {
		for i, at := range scans[2][order] {
			patterns[order][0][i] = [7]uint8{2, 1, 1}[at.x+at.y]
			patterns[order][1][i] = 2 - min(at.y, 2)
			patterns[order][2][i] = 2 - min(at.x, 2)
			patterns[order][3][i] = 2
			patterns[order][4][i] = [16]uint8{0, 1, 4, 5, 2, 3, 4, 5, 6, 6, 8, 8, 7, 7, 8, 8}[4*at.y+at.x]
		}
	}
	return patterns
}()

// A residual is the state of reading one block's coefficients (7.3.8.11).
type residual struct {
	size, order int
	chroma      int // 0 or 1
	scale       int
	shift       int
	weights     *scalingList // nil if they are flat, and part of scale
	hidesSign   bool
	sawLarge    bool // the group before had a level above 1
}

func (f *frame) scanOrder(c, size, mode int) int {
	if size == 2 || size == 3 && (c == 0 || f.sps.chroma == chroma444) {
		if abs(mode-modeHorizontal) <= 4 {
			return vertical
		}
		if abs(mode-modeVertical) <= 4 {
			return horizontal
		}
	}
	return diagonal
}

func (f *frame) newResidual(c, size, mode int) residual {
	r := residual{size: size, order: f.scanOrder(c, size, mode), chroma: min(c, 1), scale: 1}
	b := &f.block
	switch {
	case f.unit.lossless:
		b.transform = verbatim
		return r
	case size <= f.pps.maxSkipped && f.cabac.flag(&f.contexts.skipTransform[r.chroma]):
		b.transform = skipped
	case size == 2 && c == 0:
		b.transform = sine
	default:
		b.transform = cosine
	}
	r.hidesSign = f.pps.signHiding
	r.scale = f.stepScale(c)
	r.shift = f.sps.depth[c] + size - 5
	if f.sps.scaling == nil || b.transform == skipped && size > 2 {
		r.scale *= flatWeight
	} else {
		r.weights = &cmp.Or(f.pps.scaling, f.sps.scaling)[size-2][c]
	}
	return r
}

// readResidual fills f.block with scaled coefficients.
func (f *frame) readResidual(c, size, mode int) {
	r := f.newResidual(c, size, mode)
	last := f.readLastPosition(&r)
	groups := scans[size-2][r.order]
	lastGroup := slices.Index(groups, position{last.x / 4, last.y / 4})
	var coded [9][9]uint8 // by group, with a margin
	var places [16]uint8
	for i := lastGroup; i >= 0; i-- {
		group := groups[i]
		pattern := coded[group.y][group.x+1] | coded[group.y+1][group.x]<<1
		from, count := 15, 0
		optional := i > 0 && i < lastGroup
		if i == lastGroup {
			from = slices.Index(scans[2][r.order], position{last.x % 4, last.y % 4}) - 1
			places[0] = uint8(from + 1)
			count = 1
		} else if optional && !f.cabac.flag(&f.contexts.codedGroup[int(min(pattern, 1))+2*r.chroma]) {
			continue
		}
		coded[group.y][group.x] = 1
		count = f.readSignificance(&r, &places, count, from, i, pattern, optional)
		if count > 0 {
			f.readLevels(&r, group, places[:count])
		}
	}
}

func (f *frame) readLastPosition(r *residual) position {
	first, shift := 3*(r.size-2)+(r.size-1)>>2, (r.size+1)>>2
	if r.chroma == 1 {
		first, shift = 15, r.size-2
	}
	var last [2]int
	for axis, contexts := range [2][]context{f.contexts.lastX[first:], f.contexts.lastY[first:]} {
		for last[axis] < 2*r.size-1 && f.cabac.flag(&contexts[last[axis]>>shift]) {
			last[axis]++
		}
	}
	for axis, prefix := range last {
		if prefix > 3 {
			bits := prefix>>1 - 1
			last[axis] = (2+prefix&1)<<bits + f.cabac.bypass(bits)
		}
	}
	if r.order == vertical {
		return position{uint8(last[1]), uint8(last[0])}
	}
	return position{uint8(last[0]), uint8(last[1])}
}

// readSignificance adds to the count places those of a group's nonzero coefficients, from
// the given one down, and returns their number. A group that was optional has one at least.
func (f *frame) readSignificance(r *residual, places *[16]uint8, count, from, group int, pattern uint8, optional bool) int {
	contexts := f.contexts.significant[27*r.chroma:]
	dc := &contexts[0]
	switch {
	case r.size == 2:
		pattern = 4
	case r.size == 3 && (r.chroma == 1 || r.order == diagonal):
		contexts = contexts[9:]
	case r.size == 3:
		contexts = contexts[15:]
	default:
		contexts = contexts[21-9*r.chroma:]
	}
	if group > 0 && r.chroma == 0 {
		contexts = contexts[3:]
	}
	choices := &significancePatterns[r.order][pattern]
	for place := from; place > 0; place-- {
		places[count&15] = uint8(place)
		count += f.cabac.bit(&contexts[choices[place&15]])
	}
	if from < 0 {
		return count
	}
	places[count&15] = 0
	switch {
	case optional && count == 0:
		return 1
	case group == 0:
		return count + f.cabac.bit(dc)
	}
	return count + f.cabac.bit(&contexts[choices[0]])
}

// readLevels reads and scales the nonzero coefficients of a group.
func (f *frame) readLevels(r *residual, group position, places []uint8) {
	const flagged = 8 // levels that have a flag for being above 1
	set := 0
	if r.chroma == 0 && group != (position{}) {
		set = 2
	}
	if r.sawLarge {
		set++
	}
	// Bit i of escapes says that level i goes on in a remainder.
	var extra [16]uint8
	escapes := uint(0xff00)
	contexts := f.contexts.aboveOne[16*r.chroma+4*set:]
	choice := 1
	for i := range min(len(places), flagged) {
		large := f.cabac.bit(&contexts[choice])
		extra[i] = uint8(large)
		escapes |= uint(large) << i
		choice = int([4][2]uint8{{0, 0}, {2, 0}, {3, 0}, {3, 0}}[choice&3][large&1])
	}
	r.sawLarge = choice == 0
	if r.sawLarge {
		firstLarge := slices.Index(extra[:], 1)
		if f.cabac.flag(&f.contexts.aboveTwo[4*r.chroma+set]) {
			extra[firstLarge] = 2
		} else {
			escapes &^= 1 << firstLarge
		}
	}

	signed := len(places)
	if r.hidesSign && places[0]-places[len(places)-1] > 3 {
		signed--
	}
	signs := f.cabac.bypass(signed) << (len(places) - signed)
	scan, b := scans[2][r.order], &f.block
	rice := 0
	sum := 0
	round := 1 << r.shift >> 1
	for i, place := range places {
		level := 1 + int(extra[i&15])
		if escapes>>(i&15)&1 != 0 {
			level += f.cabac.remainder(rice)
			if level > 3<<rice {
				rice = min(rice+1, 4)
			}
		}
		sum += level
		negative := signs >> ((len(places) - 1 - i) & 15) & 1
		if i == signed {
			negative = sum & 1
		}
		x, y := int(4*group.x+scan[place].x), int(4*group.y+scan[place].y)
		value := level * (1 - 2*negative) * r.scale
		if r.weights != nil {
			value *= r.weights.at(x, y, r.size)
		}
		b.coefficients[y&31][x&31] = int16(clamp((value+round)>>(r.shift&31), math.MinInt16, math.MaxInt16))
		b.columns, b.rows = max(b.columns, x+1), max(b.rows, y+1)
	}
}
