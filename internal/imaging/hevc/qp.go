package hevc

const maxQP = 51

// qpOffset is how far below 0 the quantisation parameter of component c may go.
func (f *frame) qpOffset(c int) int { return 6 * (f.sps.depth[c] - 8) }

// beginQPGroup predicts a group's parameter from its neighbours in the tree, or from the unit before (8.6.1).
func (f *frame) beginQPGroup(x, y int) {
	left := f.qp
	above := f.qp
	inTree := 1<<f.sps.tree - 1
	if x&inTree != 0 {
		left = int(f.cellAt(x-1, y).qp)
	}
	if y&inTree != 0 {
		above = int(f.cellAt(x, y-1).qp)
	}
	f.predictedQP = (left + above + 1) >> 1
	f.hasQPDelta = false
}

// readQPDelta follows 9.3.3.10.
func (f *frame) readQPDelta() {
	const longestPrefix = 5
	delta := 0
	for delta < longestPrefix && f.cabac.flag(&f.contexts.qpDelta[min(delta, 1)]) {
		delta++
	}
	if delta == longestPrefix {
		bits := f.cabac.unary(8)
		delta += 1<<bits - 1 + f.cabac.bypass(bits)
	}
	if delta > 0 && f.cabac.bypass(1) == 1 {
		delta = -delta
	}
	offset := f.qpOffset(0)
	if abs(delta) > 26+offset/2 {
		f.corrupt = true
		delta = 0
	}
	count := maxQP + 1 + offset
	f.qp = (f.predictedQP+delta+offset+count)%count - offset
	f.hasQPDelta = true
}

// chromaQP follows table 8-10.
func (f *frame) chromaQP(qp int) int {
	switch {
	case f.sps.chroma != chroma420 || qp < 30:
		return min(qp, maxQP)
	case qp > 43:
		return qp - 6
	}
	return [...]int{29, 30, 31, 32, 33, 33, 34, 34, 35, 35, 36, 36, 37, 37}[qp-30]
}

// stepScale is what a level of component c is multiplied by, before its weight (8.6.3).
func (f *frame) stepScale(c int) int {
	qp := f.qp
	if c > 0 {
		qp = f.chromaQP(clamp(qp+f.slice.chromaQP[c], -f.qpOffset(c), 57))
	}
	qp += f.qpOffset(c)
	return [6]int{40, 45, 51, 57, 64, 72}[qp%6] << (qp / 6)
}
