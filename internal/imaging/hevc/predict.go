package hevc

// Prediction modes. Those from 2 on are directions, clockwise from the lower left.
const (
	modePlanar     = 0
	modeDC         = 1
	modeHorizontal = 10
	modeDiagonal   = 18
	modeVertical   = 26
	modeLast       = 34
)

// A border is the samples around a block of side n. Each edge starts with the corner
// that they share, and has 2n more.
type border struct{ left, top [65]uint16 }

// predict fills target, which is of component c and starts at the pixel (x, y), from its border (8.4.4.2).
func (f *frame) predict(target square, c, x, y, mode int) {
	b := &f.border
	f.gather(b, c, x, y, 1<<target.size)
	offAxis := min(abs(mode-modeHorizontal), abs(mode-modeVertical))
	if mode != modeDC && (c == 0 || f.sps.chroma == chroma444) && offAxis > [...]int{2: modeLast, 3: 7, 4: 1, 5: 0}[target.size] {
		b.smooth(target, c == 0 && f.sps.strongSmoothing)
	}
	blendsEdges := c == 0 && target.size < 5
	switch {
	case mode == modePlanar:
		b.planar(target)
	case mode == modeDC:
		b.flat(target, blendsEdges)
	case mode >= modeDiagonal:
		project(target, &b.top, &b.left, mode-modeVertical, blendsEdges)
	default:
		turned := square{f.turned[:], 1 << target.size, target.size, target.depth}
		project(turned, &b.left, &b.top, modeHorizontal-mode, blendsEdges)
		transpose(target, turned)
	}
}

// gather reads a border. A sample that is not there repeats the one before it, going up
// the left edge and then along the top (8.4.4.2.2).
func (f *frame) gather(b *border, c, x, y, n int) {
	p := &f.planes[c]
	column := x >> p.shift.X
	row := y >> p.shift.Y
	stride := p.size.X
	origin := row*stride + column

	left := 0 // samples that are there
	if f.precedes(x-1, y, x, y) {
		left = n
		if f.precedes(x-1, y+n<<p.shift.Y, x, y) {
			left = min(2*n, p.size.Y-row)
		}
		for i := range left {
			b.left[1+i] = p.pix[origin+i*stride-1]
		}
	}
	hasTop := f.precedes(x, y-1, x, y)
	hasTopRight := f.precedes(x+n<<p.shift.X, y-1, x, y)

	corner := uint16(1) << (p.depth - 1)
	switch {
	case f.precedes(x-1, y-1, x, y):
		corner = p.pix[origin-stride-1]
	case left > 0:
		corner = b.left[1]
	case hasTop:
		corner = p.pix[origin-stride]
	case hasTopRight:
		corner = p.pix[origin-stride+n]
	}
	b.left[0], b.top[0] = corner, corner
	fill(b.left[1+left:1+2*n], b.left[left])

	if hasTop {
		copy(b.top[1:1+n], p.pix[origin-stride:])
	} else {
		fill(b.top[1:1+n], corner)
	}
	top := n
	if hasTopRight {
		top = min(2*n, stride-column)
		copy(b.top[1+n:1+top], p.pix[origin-stride+n:])
	}
	fill(b.top[1+top:1+2*n], b.top[top])
}

func fill(samples []uint16, v uint16) {
	for i := range samples {
		samples[i] = v
	}
}

// smooth follows 8.4.4.2.3. The nearly straight border of a large block may become two straight lines.
func (b *border) smooth(target square, mayStraighten bool) {
	edges := [2]*[65]uint16{&b.left, &b.top}
	isStraight := func(edge *[65]uint16) bool {
		return abs(int(edge[0])+int(edge[64])-2*int(edge[32])) < 1<<(target.depth-5)
	}
	if mayStraighten && target.size == 5 && isStraight(&b.left) && isStraight(&b.top) {
		for _, edge := range edges {
			for i := 1; i < 64; i++ {
				edge[i] = uint16(((64-i)*int(edge[0]) + i*int(edge[64]) + 32) >> 6)
			}
		}
		return
	}
	corner := (b.left[1] + 2*b.left[0] + b.top[1] + 2) >> 2
	for _, edge := range edges {
		before, here := edge[0], edge[1]
		for i, after := range edge[2 : 2<<target.size+1] {
			edge[1+i] = (before + 2*here + after + 2) >> 2
			before, here = here, after
		}
		edge[0] = corner
	}
}

// planar follows 8.4.4.2.4.
func (b *border) planar(target square) {
	n, shift := 1<<target.size, (target.size+1)&7
	right, bottom := int(b.top[1+n]), int(b.left[1+n])
	for y := range n {
		row, left := target.row(y), int(b.left[1+y])
		sum := n*left + (y+1)*bottom + n
		for x, top := range b.top[1:][:len(row)] {
			sum += right - left
			row[x] = uint16((sum + (n-1-y)*int(top)) >> shift)
		}
	}
}

// flat follows 8.4.4.2.5.
func (b *border) flat(target square, blendsEdges bool) {
	n := 1 << target.size
	sum := n
	for i := range n {
		sum += int(b.left[1+i]) + int(b.top[1+i])
	}
	mean := uint16(sum >> (target.size + 1))
	first := target.row(0)
	fill(first, mean)
	for y := 1; y < n; y++ {
		copy(target.row(y), first)
	}
	if blendsEdges {
		for i := 1; i < n; i++ {
			first[i] = (b.top[1+i] + 3*mean + 2) >> 2
			target.pix[i*target.stride] = (b.left[1+i] + 3*mean + 2) >> 2
		}
		first[0] = (b.left[1] + 2*mean + b.top[1] + 2) >> 2
	}
}

// slopes are in 32nds of a sample for each row, by a mode's distance from its axis.
var slopes = [9]int{0, 2, 5, 9, 13, 17, 21, 26, 32}

// project carries the top edge down the block, leaning by the given number of modes (8.4.4.2.6).
func project(target square, top, left *[65]uint16, lean int, blendsEdges bool) {
	const corner = projectionCorner
	n, slope := 1<<target.size, slopes[abs(lean)]
	var line projection
	copy(line[corner:], top[:2*n+1])
	if lean < 0 {
		// Rays that leave by the left edge read it as if it continued the top.
		inverse := (8192 + slope/2) / slope
		slope = -slope
		for i := 1; i < -(n * slope >> 5); i++ {
			line[corner-i] = left[(i*inverse+128)>>8]
		}
	}
	interpolate(target, &line, slope)
	if lean == 0 && blendsEdges {
		for y := range n {
			level := int32(top[1]) + (int32(left[1+y])-int32(left[0]))>>1
			target.pix[y*target.stride] = uint16(clamp(level, 0, target.brightest()))
		}
	}
}

// A projection is the line of samples that a block is interpolated from, with room on both sides of the corner.
type projection [projectionCorner + 66]uint16

const projectionCorner = 32

func interpolatePlain(target square, line *projection, slope int) {
	for y := range 1 << target.size {
		row, reach := target.row(y), (y+1)*slope
		from := line[projectionCorner+1+reach>>5:]
		weight := uint32(reach & 31)
		near := uint32(from[0])
		for x, far := range from[1:][:len(row)] {
			row[x] = uint16(((32-weight)*near + weight*uint32(far) + 16) >> 5)
			near = uint32(far)
		}
	}
}

func transposePlain(target, source square) {
	for y := range 1 << target.size {
		row := target.row(y)
		for x := range row {
			row[x] = source.pix[x*source.stride+y]
		}
	}
}
