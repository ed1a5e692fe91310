package sketch

import "slices"

const (
	// A window conflicts if its discord is above a bound that rises with the median
	// discord, so a clean pair is held to a closer match than a degraded one.
	leastDiscord = 0.14
	mostDiscord  = 0.33

	minWitnesses = 6 // windows in the middle that must testify
)

// A comparison sorts the windows of an overlay by what they say.
type comparison struct {
	*overlay
	score float32

	witnesses, middleWitnesses, windowCount int
	// agreement is the correlation of each kind of slope outside the conflicts.
	agreement [slopeKinds]float32

	conflicts, rest tally
	levelChange     float32 // summed over the conflicts, beyond the change in brightness
	inMiddle        bool    // some conflict is neither at an end nor at the rim
	top, bottom     float32 // the places between which the severe conflicts away from the rim lie
	severe          int     // how many of those there are
}

func compare(o *overlay) comparison {
	windows := o.windows()
	c := comparison{overlay: o, windowCount: len(windows), top: 1}
	if len(windows) == 0 {
		return c
	}
	noise := 0.6 + 3*medianOf(windows, func(w *window) float32 { return w.residual[across] + w.residual[down] })
	bound := min(mostDiscord, leastDiscord+4*medianOf(windows, func(w *window) float32 { return w.discord(noise) }))

	var energy, residual [slopeKinds]float32
	var detail float32
	for i := range windows {
		w := &windows[i]
		// Every window with detail has about the same say, however strong its contrast.
		weight := 1 / (w.energy[across] + w.energy[down] + 20)
		detail += weight * (w.energy[across] + w.energy[down])
		if discord := w.discord(noise); discord > bound {
			c.addConflict(w, discord > mostDiscord)
			continue
		}
		for k := range slopeKinds {
			energy[k], residual[k] = energy[k]+weight*w.energy[k], residual[k]+weight*w.residual[k]
		}
		c.rest.add(&w.tally)
		if w.testifies() {
			c.addWitness(w)
		}
	}
	const tiny = 1e-6
	for k := range slopeKinds {
		c.agreement[k] = 1 - residual[k]/(energy[k]+tiny)
	}
	c.score = min((energy[across]+energy[down]-residual[across]-residual[down])/(detail+tiny), 1)
	return c
}

func medianOf(windows []window, measure func(*window) float32) float32 {
	values := make([]float32, len(windows))
	for i := range windows {
		values[i] = measure(&windows[i])
	}
	return median(values)
}

// median reorders values.
func median(values []float32) float32 {
	slices.Sort(values)
	return values[len(values)/2]
}

// offsets returns how far a window is from the centre of each frame, across and down.
func (c *comparison) offsets(w *window) (ax, ay, bx, by float32) {
	ax, ay = c.a.framing().at(w.x, w.y)
	bx, by = c.b.framing().at(c.place.at(w.x, w.y))
	return abs(ax - 0.5), abs(ay - 0.5), abs(bx - 0.5), abs(by - 0.5)
}

// addWitness counts the middle apart, since a shared caption or frame does not reach it.
func (c *comparison) addWitness(w *window) {
	c.witnesses++
	if ax, ay, bx, by := c.offsets(w); min(max(ax, ay), max(bx, by)) < 0.22 {
		c.middleWitnesses++
	}
}

func (c *comparison) addConflict(w *window, severe bool) {
	_, ay, _, by := c.offsets(w)
	x, _ := c.place.at(w.x, w.y)
	atEnd := max(ay, by) > 0.17                   // the top or bottom third, where captions go
	atRim := max(abs(w.x-0.5), abs(x-0.5)) > 0.38 // what is left of a border
	c.inMiddle = c.inMiddle || !atEnd && !atRim
	c.conflicts.add(&w.tally)
	c.levelChange += abs(w.level - c.brighter*w.samples)
	if severe && !atRim {
		c.top, c.bottom = min(c.top, w.y), max(c.bottom, w.y)
		c.severe++
	}
}

// same reports whether the pictures agree everywhere but under a caption or a border.
func (c *comparison) same() bool {
	agreement := min(c.agreement[across], c.agreement[down])
	if c.middleWitnesses < minWitnesses || !c.agrees() {
		return false
	}
	if c.conflicts.samples == 0 {
		return true
	}

	// Two screens with different words in the same place have the same tone there, and
	// about as much detail as each other.
	tone := c.levelChange / c.conflicts.samples
	added := tone > 25 || tone > 3 && abs(c.addition()) > 0.4
	photograph := 2*c.witnesses >= c.windowCount && agreement > 0.95 && !c.hasPaper()
	if c.inMiddle {
		return photograph && added && c.bottom-c.top < 0.3
	}
	return photograph || (added || c.severe == 0) && agreement > 0.94 && c.agreement[twist] > 0.92
}

// agrees judges the windows that do not conflict, taken together.
func (c *comparison) agrees() bool {
	worse, better := min(c.agreement[across], c.agreement[down]), max(c.agreement[across], c.agreement[down])
	if c.agreement[twist] > 0.9 { // fine lines of text alias, which spoils one slope alone
		return worse > 0.8
	}
	// Noise lowers all three. Other words on the same lines spare the slope across the lines.
	return worse > 0.88 && 1-c.agreement[twist] < min(0.08+4*(1-better), 0.27)
}

// addition is 1 if b has all of a's detail in the conflicts and more, −1 for the
// reverse, and near 0 if each has detail of its own.
func (c *comparison) addition() float32 {
	m, gain := c.conflicts.slopes[twist], c.rest.contrast()
	aa, bb := m.aa*gain, m.bb/gain
	return (bb - aa) / (aa + bb - 2*m.ab + 1)
}

// hasPaper reports whether one tone fills much of both pictures, as in a page or a screen.
func (c *comparison) hasPaper() bool {
	return min(commonestShare(c.a.luma.pix), commonestShare(c.b.luma.pix)) > 0.4
}

// commonestShare returns the largest share of levels that lie within a band of 16.
func commonestShare(levels []float32) float32 {
	var counts [256/8 + 1]int
	most := 0
	for _, v := range levels {
		counts[int(v)/8]++
		counts[int(v)/8+1]++
	}
	for _, n := range counts {
		most = max(most, n)
	}
	return float32(most) / float32(len(levels))
}
