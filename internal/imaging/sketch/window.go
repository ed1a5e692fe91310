package sketch

const (
	cellSide = 4
	cells    = lumaSide / cellSide
)

// The kinds of slope in which pictures are compared. Lines of text and the boxes of
// a layout have no twist, so it shows what is written in them.
const (
	across = iota // ∂/∂x
	down          // ∂/∂y
	twist         // ∂²/∂x∂y
	slopeKinds
)

// moments are the sums of products of two signals.
type moments struct{ aa, bb, ab float32 }

func (m moments) with(a, b float32) moments { return moments{m.aa + a*a, m.bb + b*b, m.ab + a*b} }

func (m moments) plus(n moments) moments { return moments{m.aa + n.aa, m.bb + n.bb, m.ab + n.ab} }

// A tally sums what two pictures show in some of their samples.
type tally struct {
	samples float32
	level   float32 // b − a
	slopes  [slopeKinds]moments
}

func (t *tally) add(u *tally) {
	t.samples, t.level = t.samples+u.samples, t.level+u.level
	for k, m := range u.slopes {
		t.slopes[k] = t.slopes[k].plus(m)
	}
}

// contrast returns the ratio of b's slopes to a's.
func (t *tally) contrast() float32 {
	both := t.slopes[across].plus(t.slopes[down])
	return sqrt((both.bb + 1) / (both.aa + 1))
}

// A window is a square of two cells by two in an overlay.
type window struct {
	tally
	x, y float32 // the centre's place
	// For each kind of slope, per sample and at equal contrast: Σa² + Σb², and Σ(a − b)².
	energy, residual [slopeKinds]float32
}

// windows returns the overlapping windows of which both pictures show at least half.
func (o *overlay) windows() []window {
	const maxGain = 2
	grid := o.cells()
	all := make([]window, 0, cells*cells)
	for y := 1; y < cells; y++ {
		for x := 1; x < cells; x++ {
			w := window{x: float32(x) / cells, y: float32(y) / cells}
			for _, cell := range [...]*tally{&grid[y-1][x-1], &grid[y-1][x], &grid[y][x-1], &grid[y][x]} {
				w.add(cell)
			}
			if w.samples < 2*cellSide*cellSide {
				continue
			}
			gain := min(max(w.contrast(), 1.0/maxGain), maxGain)
			for k, m := range w.slopes {
				w.energy[k] = (m.aa*gain + m.bb/gain) / w.samples
				w.residual[k] = max(w.energy[k]-2*m.ab/w.samples, 0)
			}
			all = append(all, w)
		}
	}
	return all
}

func (o *overlay) cells() (grid [cells][cells]tally) {
	a, b := o.lumaA.pix, o.lumaB.pix
	for y := range lumaSide - 1 {
		for x := range lumaSide - 1 {
			i, j := y*lumaSide+x, (y+1)*lumaSide+x
			if !o.shared[i] || !o.shared[i+1] || !o.shared[j] || !o.shared[j+1] {
				continue
			}
			c := &grid[y/cellSide][x/cellSide]
			topA, topB := a[i+1]-a[i], b[i+1]-b[i]
			c.slopes[across] = c.slopes[across].with(topA, topB)
			c.slopes[down] = c.slopes[down].with(a[j]-a[i], b[j]-b[i])
			c.slopes[twist] = c.slopes[twist].with(a[j+1]-a[j]-topA, b[j+1]-b[j]-topB)
			c.samples, c.level = c.samples+1, c.level+b[i]-a[i]
		}
	}
	return grid
}

// discord is the largest share of any kind of slope that the pictures do not have in
// common: near 0 for copies and 1 for unrelated detail. Energy below noise, and what
// leaks from the other kinds when the overlay is slightly off, is discounted.
func (w *window) discord(noise float32) float32 {
	const leak = 0.04
	e, r := w.energy, w.residual
	return max(
		r[across]/(e[across]+leak*e[down]+noise),
		r[down]/(e[down]+leak*e[across]+noise),
		0.7*r[twist]/(e[twist]+0.75*leak*(e[across]+e[down])+noise/2),
	)
}

// testifies reports whether the window has detail in two dimensions, the same in both pictures.
func (w *window) testifies() bool {
	const faint = 0.3
	e, r := w.energy, w.residual
	return min(e[across], e[down], 4*e[twist]) > faint && r[across] < e[across]/4 && r[down] < e[down]/4
}
