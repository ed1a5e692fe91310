package vp8

import "image"

// An edgeFilter smooths the steps between the blocks of a macroblock (15). The zero value does nothing.
type edgeFilter struct {
	limits
	inside bool // the edges within the macroblock are filtered too
}

// limits say which steps are taken for flaws of compression.
type limits struct {
	across int16 // the greatest step over an edge
	beside int16 // and between the samples on one side of it
	busy   int16 // beside a greater step than this, only the nearest two samples move
}

// newEdgeFilter follows 15.2 and 15.3.
func newEdgeFilter(level, sharpness int) edgeFilter {
	level = min(level, 63)
	if level <= 0 {
		return edgeFilter{}
	}
	beside := level
	if sharpness > 0 {
		beside = max(min(level>>((sharpness+3)/4), 9-sharpness), 1)
	}
	f := edgeFilter{limits: limits{across: int16(2*level + beside), beside: int16(beside)}}
	switch {
	case level >= 40:
		f.busy = 2
	case level >= 15:
		f.busy = 1
	}
	return f
}

// An edge is 16 samples long. It runs through the middle of two squares of 8×8 samples,
// which are side by side in the luma, or are one in each plane of chroma.
type edge struct {
	first, second []uint8 // from the squares' corners
	stride        int
	upright       bool
	outer         bool // between macroblocks
	limits
}

const squareSide = 8

func (d *decoder) deblock() {
	for i, f := range d.filters {
		if f.across > 0 {
			at := image.Pt(i%d.grid.X, i/d.grid.X)
			d.filterEdges(f, at, image.Pt(1, 0))
			d.filterEdges(f, at, image.Pt(0, 1))
		}
	}
}

// filterEdges filters those of a macroblock that a step in some direction crosses.
func (d *decoder) filterEdges(f edgeFilter, at, over image.Point) {
	along := image.Pt(over.Y, over.X)
	for distance := 0; distance < MacroblockSide && (distance == 0 || f.inside); distance += blockSide {
		e := edge{upright: over.X == 1, outer: distance == 0, limits: f.limits}
		if e.outer {
			if at.X*over.X+at.Y*over.Y == 0 {
				continue // the picture's own edge
			}
			e.across += 4
		}
		shift := over.Mul(distance - squareSide/2)
		corner := at.Mul(MacroblockSide).Add(shift)
		e.first = d.y.pix[d.y.offset(corner):]
		e.second = d.y.pix[d.y.offset(corner.Add(along.Mul(squareSide))):]
		e.stride = d.y.stride
		if d.simpleFilter {
			e.eachLine(e.filterSimply)
			continue
		}
		filterEdge(&e)
		if distance < chromaSide {
			offset := d.cb.offset(at.Mul(chromaSide).Add(shift))
			e.first = d.cb.pix[offset:]
			e.second = d.cr.pix[offset:]
			e.stride = d.cb.stride
			filterEdge(&e)
		}
	}
}

func filterEdgePlain(e *edge) { e.eachLine(e.filterLine) }

// eachLine passes on each line of 8 samples that crosses the edge, with the distance between them.
func (e *edge) eachLine(filter func(line []uint8, step int)) {
	step, next := e.stride, 1
	if e.upright {
		step, next = 1, e.stride
	}
	for i := range squareSide {
		filter(e.first[i*next:], step)
		filter(e.second[i*next:], step)
	}
}

// As in the standard, a line is p3 p2 p1 p0, the edge, and q0 q1 q2 q3.

func (e *edge) filterSimply(line []uint8, step int) {
	p1, p0, q0, q1 := int(line[2*step]), int(line[3*step]), int(line[4*step]), int(line[5*step])
	if e.isSlight(p1, p0, q0, q1) {
		moveNearest(line, step, 3*(q0-p0)+clampToSigned(p1-q1))
	}
}

func (e *edge) isSlight(p1, p0, q0, q1 int) bool { return 2*abs(p0-q0)+abs(p1-q1)/2 <= int(e.across) }

func (e *edge) filterLine(line []uint8, step int) {
	p3, p2, p1, p0 := int(line[0]), int(line[step]), int(line[2*step]), int(line[3*step])
	q0, q1, q2, q3 := int(line[4*step]), int(line[5*step]), int(line[6*step]), int(line[7*step])
	nearest := max(abs(p1-p0), abs(q1-q0))
	if !e.isSlight(p1, p0, q0, q1) || max(nearest, abs(p2-p1), abs(q2-q1), abs(p3-p2), abs(q3-q2)) > int(e.beside) {
		return
	}
	jump := 3*(q0-p0) + clampToSigned(p1-q1)
	switch {
	case nearest > int(e.busy):
		moveNearest(line, step, jump)
	case e.outer:
		for i, weight := range [...]int{27, 18, 9} {
			amount := (weight*clampToSigned(jump) + 63) >> 7
			move(&line[(3-i)*step], amount)
			move(&line[(4+i)*step], -amount)
		}
	default:
		amount := (moveNearest(line, step, 3*(q0-p0)) + 1) >> 1
		move(&line[2*step], amount)
		move(&line[5*step], -amount)
	}
}

// moveNearest moves p0 and q0 towards each other, and returns how far q0 went.
func moveNearest(line []uint8, step, jump int) int {
	jump = clampToSigned(jump)
	amount := clampToSigned(jump+4) >> 3
	move(&line[3*step], clampToSigned(jump+3)>>3)
	move(&line[4*step], -amount)
	return amount
}

func move(sample *uint8, amount int) { *sample = clampToByte(int(*sample) + amount) }

func clampToSigned(v int) int { return min(max(v, -128), 127) }

func abs(v int) int { return max(v, -v) }
