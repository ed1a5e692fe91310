package sketch

// Most candidates are unrelated pictures, and these bounds on the correlation of
// their reliefs end the work early.
const (
	minGuess   = 0.53
	minCoarse  = 0.6
	sureCoarse = 0.9
	guessGap   = 0.12 // behind the best guess
	maxGuesses = 3
)

var (
	reliefMean = gaussian(4)
	// steadying removes stripes so fine that their slopes would make a step overshoot.
	steadying = gaussian(0.5)
	halving   = tent(lumaSide, coarseSide, 1.5)
)

// relief returns p's departure from its local mean, in units of the local
// contrast. It is the same for a brightened copy, and no caption outweighs the rest.
func relief(p plane) plane {
	const noise = 2 // grey levels
	out, contrast := p.smoothed(reliefMean, reliefMean), newPlane(p.width, p.height)
	for i, v := range p.pix {
		out.pix[i] = v - out.pix[i]
		contrast.pix[i] = abs(out.pix[i])
	}
	for i, c := range contrast.smoothed(reliefMean, reliefMean).pix {
		out.pix[i] /= c + noise
	}
	return out
}

// align finds the map that lays b's luma over a's, if there seems to be one.
func align(a, b plane) (affine, bool) {
	coarseA, coarseB := relief(a.filtered(halving, halving)), relief(b.filtered(halving, halving))
	guesses := search(coarseA, coarseB)
	var best guess
	for _, g := range guesses[:maxGuesses] {
		if g.fit < max(minGuess, guesses[0].fit-guessGap) || best.fit > sureCoarse {
			break
		}
		if g = refine(coarseA, coarseB, g.place); g.fit > best.fit {
			best = g
		}
	}
	if best.fit < minCoarse {
		return affine{}, false
	}
	best = refine(relief(a.smoothed(steadying, steadying)), relief(b.smoothed(steadying, steadying)), best.place)
	return best.place, best.fit > 0
}

// plausible reports whether some mixture of the edits that Verify allows could give m.
func plausible(m affine) bool {
	const scale, slant = 1.9, 0.4
	if m.swaps() {
		m = m.after(swapped.affine())
	}
	within := func(v float32) bool { return abs(v) < scale && abs(v) > 1/scale }
	return within(m.xx) && within(m.yy) && abs(m.xy) < slant && abs(m.yx) < slant && m.covers(0.5, 0.5, 0.1)
}

// refine improves the map between two reliefs by Gauss–Newton steps (Lucas and
// Kanade), in which blocks that disagree have little weight. The fit is 0 if it diverges.
func refine(a, b plane, m affine) guess {
	const block, steps = 4, 6
	n, warped := a.width, newPlane(a.width, a.height)
	side := float32(n)
	var fit float32
	for step := range steps {
		b.warp(warped, m)
		var system normalEquations
		var residual, energy float32
		for top := 2; top+block < n; top += block {
			for left := 2; left+block < n; left += block {
				x, y := (float32(left)+block/2)/side, (float32(top)+block/2)/side
				if !m.covers(x, y, block/2/side) {
					continue
				}
				var s slopes
				var r, e float32
				for j := top; j < top+block; j++ {
					at := j*n + left
					p, q := (*[block + 2]float32)(a.pix[at-1:]), (*[block + 2]float32)(warped.pix[at-1:])
					pUp, qUp := (*[block]float32)(a.pix[at-n:]), (*[block]float32)(warped.pix[at-n:])
					pDown, qDown := (*[block]float32)(a.pix[at+n:]), (*[block]float32)(warped.pix[at+n:])
					for i := range block {
						gx, gy := p[i+2]-p[i]+q[i+2]-q[i], pDown[i]-pUp[i]+qDown[i]-qUp[i]
						d := p[i+1] - q[i+1]
						s = slopes{s.xx + gx*gx, s.xy + gx*gy, s.yy + gy*gy, s.xd + gx*d, s.yd + gy*d}
						r, e = r+d*d, e+p[i+1]*p[i+1]+q[i+1]*q[i+1]
					}
				}
				system.add(s, x-0.5, y-0.5, 1/(r/(e+1)+0.1))
				residual, energy = residual+r, energy+e
			}
		}
		fit = 1 - (residual+1)/(energy+1)
		if step >= 1 && fit < minCoarse-0.3/float32(step) {
			break
		}
		// The slopes are four times their value per sample.
		d, k := system.solve(), 4/side
		m = m.after(affine{1 + k*d[0], k * d[1], k * (d[2] - d[0]/2 - d[1]/2), k * d[3], 1 + k*d[4], k * (d[5] - d[3]/2 - d[4]/2)})
		if !plausible(m) {
			return guess{}
		}
		if 4*length(d[:]) < 0.06 {
			break
		}
	}
	return guess{m, fit}
}

// slopes holds a block's sums of products of the gradient (x, y) and the difference d.
type slopes struct{ xx, xy, yy, xd, yd float32 }

// normalEquations is the least-squares system for an affine motion, with its right side.
type normalEquations [6][7]float32

func (e *normalEquations) add(s slopes, x, y, weight float32) {
	place := [3]float32{x, y, 1}
	for i, u := range place {
		u *= weight
		for j, v := range place {
			e[i][j] += s.xx * u * v
			e[i][3+j] += s.xy * u * v
			e[3+i][3+j] += s.yy * u * v
		}
		e[i][6] += s.xd * u
		e[3+i][6] += s.yd * u
	}
}

// solve eliminates in the upper triangle. Damping keeps a motion that nothing shows at zero.
func (e *normalEquations) solve() (motion [6]float32) {
	const damping = 5
	for i := range e {
		e[i][i] += damping
		for j := i + 1; j < len(e); j++ {
			factor := e[i][j] / e[i][i]
			for k := j; k < len(e[j]); k++ {
				e[j][k] -= factor * e[i][k]
			}
		}
	}
	for i := len(e) - 1; i >= 0; i-- {
		sum := e[i][6]
		for j := i + 1; j < len(e); j++ {
			sum -= e[i][j] * motion[j]
		}
		motion[i] = sum / e[i][i]
	}
	return motion
}
