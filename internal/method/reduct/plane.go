package reduct

// plane is one channel of a picture.
type plane struct {
	width, height int
	pix           []uint8
}

func (p plane) row(y int) []uint8 { return p.pix[min(max(y, 0), p.height-1)*p.width:][:p.width] }

// halved is the next level of a Gaussian pyramid, by the kernel [1 3 3 1] in each direction.
func (p plane) halved() plane {
	half := plane{width: (p.width + 1) / 2, height: (p.height + 1) / 2}
	half.pix = make([]uint8, half.width*half.height)
	columns := make([]uint16, p.width+3)
	for y := range half.height {
		a, b, c, d := p.row(2*y-1), p.row(2*y), p.row(2*y+1), p.row(2*y+2)
		for x := range columns[1:][:p.width] {
			columns[x+1] = uint16(a[x]) + 3*(uint16(b[x])+uint16(c[x])) + uint16(d[x])
		}
		columns[0], columns[p.width+1], columns[p.width+2] = columns[1], columns[p.width], columns[p.width]
		row := half.row(y)
		for x := range row {
			four := (*[4]uint16)(columns[2*x:])
			row[x] = uint8((four[0] + 3*(four[1]+four[2]) + four[3] + 32) >> 6)
		}
	}
	return half
}

// slopes calls visit with each row's central differences, across and down.
func (p plane) slopes(visit func(y int, across, down []int32)) {
	across, down := make([]int32, p.width), make([]int32, p.width)
	edged := make([]uint8, p.width+2)
	left, right := edged[:p.width], edged[2:][:p.width]
	for y := range p.height {
		above, row, below := p.row(y-1), p.row(y), p.row(y+1)
		copy(edged[1:], row)
		edged[0], edged[p.width+1] = row[0], row[p.width-1]
		for x := range across {
			across[x] = int32(right[x]) - int32(left[x])
			down[x] = int32(below[x]) - int32(above[x])
		}
		visit(y, across, down)
	}
}

func abs(x int32) int32 { return (x ^ x>>31) - x>>31 }
