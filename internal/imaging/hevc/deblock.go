package hevc

import "image"

// markEdges notes where the left and top edges of a transform block are to be deblocked.
func (f *frame) markEdges(x, y, size int) {
	if f.slice.deblocking.disabled {
		return
	}
	inTree := 1<<f.sps.tree - 1
	cells := max(1, 1<<size/8)
	if x%8 == 0 && (x&inTree != 0 || f.filtersAcross(f.tree, f.treeAt(f.at.Sub(image.Pt(1, 0))))) {
		for i := range cells {
			f.cellAt(x, y+8*i).edges[leftEdge] = true
		}
	}
	if y%8 == 0 && (y&inTree != 0 || f.filtersAcross(f.tree, f.treeAt(f.at.Sub(image.Pt(0, 1))))) {
		for i := range cells {
			f.cellAt(x+8*i, y).edges[topEdge] = true
		}
	}
}

// deblock smooths the vertical edges, then the horizontal ones (8.7.2). Every edge of an
// intra block has strength 2.
func (f *frame) deblock() {
	for y := 0; y < f.sps.size.Y; y += 8 {
		for _, side := range [...]int{leftEdge, topEdge} {
			for i, c := range f.cells[y/8*f.cellStride:][:f.cellStride] {
				if c.edges[side] {
					f.deblockCell(8*i, y, side)
				}
			}
		}
	}
}

// An edge is a few lines of samples that cross a block's side.
type edge struct {
	pix           []uint16
	at            int // the first sample past the side, in the first line
	across, along int // steps in pix
	tc            int // bounds the changes
	brightest     int
	before, after bool // which sides may change
}

// maxChanges is the standard's tc for a parameter from 18 on (table 8-12).
var maxChanges = [...]uint8{18: 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 5, 5, 6, 6, 7, 8, 9, 10, 11, 13, 14, 16, 18, 20, 22, 24}

// maxActivity is the standard's β.
func maxActivity(qp int) int {
	if qp < 16 {
		return 0
	}
	return max(qp-10, 2*min(qp, maxQP)-38)
}

func (f *frame) deblockCell(x, y, side int) {
	after, before := f.cellAt(x, y), f.cellAt(x-1+side, y-side)
	offsets := f.trees[y>>f.sps.tree*f.grid.X+x>>f.sps.tree].slice.deblocking
	meanQP := (int(before.qp) + int(after.qp) + 1) >> 1
	e := edge{before: !before.unfiltered, after: !after.unfiltered}
	for c := range f.sps.components() {
		p := &f.planes[c]
		column, row := x>>p.shift.X, y>>p.shift.Y
		if [2]int{column, row}[side]%8 != 0 {
			return
		}
		qp := meanQP
		if c > 0 {
			qp = f.chromaQP(qp + f.pps.chromaQP[c])
		}
		e.tc = int(maxChanges[clamp(qp+2+offsets.tcOffset, 0, len(maxChanges)-1)]) << (p.depth - 8)
		if e.tc == 0 {
			continue
		}
		e.pix, e.at = p.pix, row*p.size.X+column
		e.brightest = 1<<p.depth - 1
		e.across, e.along = 1, p.size.X
		lines := 8 >> p.shift.Y
		if side == topEdge {
			e.across, e.along = e.along, e.across
			lines = 8 >> p.shift.X
		}
		if c > 0 {
			e.smoothChroma(lines)
			continue
		}
		beta := maxActivity(qp+offsets.betaOffset) << (p.depth - 8)
		e.smoothLuma(beta)
		e.at += 4 * e.along
		e.smoothLuma(beta)
	}
}

// bend is the second difference of three samples, from at in steps of step.
func (e *edge) bend(at, step int) int {
	return abs(int(e.pix[at]) - 2*int(e.pix[at+step]) + int(e.pix[at+2*step]))
}

// smoothLuma decides for four lines by the first and the last (8.7.2.5.3).
func (e *edge) smoothLuma(beta int) {
	first := e.at
	last := e.at + 3*e.along
	step := e.across
	firstBefore, firstAfter := e.bend(first-step, -step), e.bend(first, step)
	lastBefore, lastAfter := e.bend(last-step, -step), e.bend(last, step)
	if firstBefore+firstAfter+lastBefore+lastAfter >= beta {
		return
	}
	if e.isFlat(first, firstBefore+firstAfter, beta) && e.isFlat(last, lastBefore+lastAfter, beta) {
		e.smoothStrongly()
		return
	}
	quiet := (beta + beta>>1) >> 3
	e.smoothGently(firstBefore+lastBefore < quiet, firstAfter+lastAfter < quiet)
}

func (e *edge) isFlat(at, bend, beta int) bool {
	p0, q0 := int(e.pix[at-e.across]), int(e.pix[at])
	spread := abs(int(e.pix[at-4*e.across])-p0) + abs(int(e.pix[at+3*e.across])-q0)
	return 2*bend < beta>>2 && spread < beta>>3 && abs(p0-q0) < (5*e.tc+1)>>1
}

// In the filters of 8.7.2.5.7, p0 to p3 lie before the side and q0 to q3 after it, nearest first.

func (e *edge) smoothStrongly() {
	pix := e.pix
	step := e.across
	most := 2 * e.tc
	toward := func(from, to int) uint16 { return uint16(from + clamp(to-from, -most, most)) }
	for line := range 4 {
		at := e.at + line*e.along
		p0, p1, p2 := int(pix[at-step]), int(pix[at-2*step]), int(pix[at-3*step])
		q0, q1, q2 := int(pix[at]), int(pix[at+step]), int(pix[at+2*step])
		if e.before {
			near := p1 + p0 + q0
			pix[at-step] = toward(p0, (p2+2*near+q1+4)>>3)
			pix[at-2*step] = toward(p1, (p2+near+2)>>2)
			pix[at-3*step] = toward(p2, (2*int(pix[at-4*step])+3*p2+near+4)>>3)
		}
		if e.after {
			near := q1 + q0 + p0
			pix[at] = toward(q0, (q2+2*near+p1+4)>>3)
			pix[at+step] = toward(q1, (q2+near+2)>>2)
			pix[at+2*step] = toward(q2, (2*int(pix[at+3*step])+3*q2+near+4)>>3)
		}
	}
}

func (e *edge) smoothGently(twoBefore, twoAfter bool) {
	pix := e.pix
	step := e.across
	half := e.tc >> 1
	for line := range 4 {
		at := e.at + line*e.along
		p0, p1, q0, q1 := int(pix[at-step]), int(pix[at-2*step]), int(pix[at]), int(pix[at+step])
		change := (9*(q0-p0) - 3*(q1-p1) + 8) >> 4
		if abs(change) >= 10*e.tc {
			continue
		}
		change = clamp(change, -e.tc, e.tc)
		if e.before {
			pix[at-step] = e.level(p0 + change)
			if twoBefore {
				pix[at-2*step] = e.level(p1 + clamp(((int(pix[at-3*step])+p0+1)>>1-p1+change)>>1, -half, half))
			}
		}
		if e.after {
			pix[at] = e.level(q0 - change)
			if twoAfter {
				pix[at+step] = e.level(q1 + clamp(((int(pix[at+2*step])+q0+1)>>1-q1-change)>>1, -half, half))
			}
		}
	}
}

func (e *edge) smoothChroma(lines int) {
	pix, step := e.pix, e.across
	for line := range lines {
		at := e.at + line*e.along
		p0, p1, q0, q1 := int(pix[at-step]), int(pix[at-2*step]), int(pix[at]), int(pix[at+step])
		change := clamp((4*(q0-p0)+p1-q1+4)>>3, -e.tc, e.tc)
		if e.before {
			pix[at-step] = e.level(p0 + change)
		}
		if e.after {
			pix[at] = e.level(q0 - change)
		}
	}
}

func (e *edge) level(v int) uint16 { return uint16(clamp(v, 0, e.brightest)) }
