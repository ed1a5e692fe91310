package sketch

// An orientation is one of the eight ways to mirror and turn a square: the axes
// are swapped first, and then flipped.
type orientation uint8

const (
	flippedX orientation = 1 << iota
	flippedY
	swapped
	orientations
)

func (o orientation) affine() affine {
	m := affine{xx: 1, yy: 1}
	if o&swapped != 0 {
		m = affine{xy: 1, yx: 1}
	}
	if o&flippedX != 0 {
		m.xx, m.xy, m.x = -m.xx, -m.xy, 1
	}
	if o&flippedY != 0 {
		m.yx, m.yy, m.y = -m.yx, -m.yy, 1
	}
	return m
}

// An affine takes a place in one thumbnail to the same place in another. Places
// run from 0 to 1 along each side.
type affine struct{ xx, xy, x, yx, yy, y float32 }

// placeOf returns the place of the centre of one of n samples.
func placeOf(sample, n int) float32 { return (float32(sample) + 0.5) / float32(n) }

func (m affine) at(x, y float32) (float32, float32) {
	return m.xx*x + m.xy*y + m.x, m.yx*x + m.yy*y + m.y
}

// after returns the map that applies n and then m.
func (m affine) after(n affine) affine {
	x, y := m.at(n.x, n.y)
	return affine{
		m.xx*n.xx + m.xy*n.yx, m.xx*n.xy + m.xy*n.yy, x,
		m.yx*n.xx + m.yy*n.yx, m.yx*n.xy + m.yy*n.yy, y,
	}
}

func (m affine) determinant() float32 { return m.xx*m.yy - m.xy*m.yx }

func (m affine) inverse() affine {
	d := m.determinant()
	n := affine{xx: m.yy / d, xy: -m.xy / d, yx: -m.yx / d, yy: m.xx / d}
	n.x, n.y = n.at(-m.x, -m.y)
	return n
}

// An interval is the places between two along one axis.
type interval struct{ from, to float32 }

// bounds returns the box around all the places to which m takes a thumbnail.
func (m affine) bounds() (across, down interval) {
	x, y := m.at(0.5, 0.5)
	reachX, reachY := (abs(m.xx)+abs(m.xy))/2, (abs(m.yx)+abs(m.yy))/2
	return interval{x - reachX, x + reachX}, interval{y - reachY, y + reachY}
}

// swaps reports whether m is nearer a quarter turn than none.
func (m affine) swaps() bool { return abs(m.xy*m.yx) > abs(m.xx*m.yy) }

// covers reports whether m takes a place to at least margin inside the other thumbnail.
func (m affine) covers(x, y, margin float32) bool {
	x, y = m.at(x, y)
	return abs(x-0.5) <= 0.5-margin && abs(y-0.5) <= 0.5-margin
}

// warp fills out, which is square, with what the square p shows at the places to
// which m takes its samples. Outside p, the nearest edge is repeated.
func (p plane) warp(out plane, m affine) {
	side, step := float32(p.width), 1/float32(out.width)
	const one = 1 << 16
	last := int32(p.width-1)*one - 1
	dx, dy := int32(m.xx*step*side*one), int32(m.yx*step*side*one)
	for j := range out.height {
		u, v := m.at(step/2, (float32(j)+0.5)*step)
		x, y := int32((u*side-0.5)*one), int32((v*side-0.5)*one)
		row := out.row(j)
		for i := range row {
			cx, cy := min(max(x, 0), last), min(max(y, 0), last)
			fx, fy := float32(cx&(one-1))*(1.0/one), float32(cy&(one-1))*(1.0/one)
			near := p.pix[int(cy>>16)*p.width+int(cx>>16):][:p.width+2]
			top, bottom := near[0]+fx*(near[1]-near[0]), near[p.width]+fx*(near[p.width+1]-near[p.width])
			row[i] = top + fy*(bottom-top)
			x, y = x+dx, y+dy
		}
	}
}
