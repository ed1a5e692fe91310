package sketch

// An overlay is two thumbnails on the grid of the first, equally blurred and clipped.
type overlay struct {
	a, b         thumbnail
	place        affine // from a to b
	lumaA, lumaB plane
	shared       []bool  // the samples that both show
	brighter     float32 // b's mean level minus a's, in the middle rows
}

var (
	// antiAlias takes off the finest detail, which depends on where the samples fell.
	antiAlias = gaussian(0.3)
	blurSteps = [][]float32{gaussian(0.12), gaussian(0.2), gaussian(0.3), gaussian(0.5), gaussian(0.5), gaussian(1)}
)

func newOverlay(a, b thumbnail, place affine) *overlay {
	const edge = 2 // samples, which may hold traces of a border
	o := &overlay{a: a, b: b, place: place, shared: make([]bool, lumaSide*lumaSide)}
	for y := edge; y < lumaSide-edge; y++ {
		for x := edge; x < lumaSide-edge; x++ {
			o.shared[y*lumaSide+x] = place.covers(placeOf(x, lumaSide), placeOf(y, lumaSide), (edge+0.5)/lumaSide)
		}
	}
	warped := newPlane(lumaSide, lumaSide)
	b.luma.warp(warped, place)
	o.lumaA, o.lumaB = a.luma.smoothed(antiAlias, antiAlias), warped.smoothed(antiAlias, antiAlias)
	o.matchBlur(1, func(p plane, kernel []float32) plane { return p.smoothed(kernel, []float32{1}) })
	o.matchBlur(lumaSide, func(p plane, kernel []float32) plane { return p.smoothed([]float32{1}, kernel) })
	o.matchClipping()
	return o
}

// matchBlur blurs either picture along one axis, whose samples lie stride apart, for
// as long as that makes it more like the other.
func (o *overlay) matchBlur(stride int, blur func(plane, []float32) plane) {
	first := o.likeness(stride)
	best := first
	for _, p := range []*plane{&o.lumaA, &o.lumaB} {
		// Blurring both evens out heavy noise, but in a clean pair it would hide real differences.
		if best > max(first, 0.95) {
			return
		}
		for _, kernel := range blurSteps {
			before := *p
			*p = blur(before, kernel)
			likeness := o.likeness(stride)
			if likeness < best+0.0005 {
				*p = before
				break
			}
			best = likeness
		}
	}
}

// likeness is the correlation of the slopes along an axis, in the rows that captions leave alone.
func (o *overlay) likeness(stride int) float32 {
	var m moments
	a, b := o.lumaA.pix, o.lumaB.pix
	for i := len(a) / 4; i < len(a)*3/4; i++ {
		if o.shared[i] && o.shared[i+stride] {
			m = m.with(a[i+stride]-a[i], b[i+stride]-b[i])
		}
	}
	return m.ab / sqrt(m.aa*m.bb+1)
}

// matchClipping repeats in one picture the loss of highlights or shadows that a
// change of brightness caused in the other.
func (o *overlay) matchClipping() {
	const black, white = 6, 240
	var count, sum float32 = 1, 0
	for i := len(o.shared) / 3; i < len(o.shared)*2/3; i++ {
		if o.shared[i] {
			count, sum = count+1, sum+o.lumaB.pix[i]-o.lumaA.pix[i]
		}
	}
	o.brighter = sum / count
	if abs(o.brighter) < 4 {
		return
	}
	dark, light := o.lumaA.pix, o.lumaB.pix
	if o.brighter < 0 {
		dark, light = light, dark
	}
	darkWhite, lightBlack := o.counterpart(light, dark, white), o.counterpart(dark, light, black)
	for i := range dark {
		dark[i], light[i] = min(max(dark[i], black), darkWhite), max(min(light[i], white), lightBlack)
	}
}

// counterpart returns the median of to where from is near level, or level if it hardly ever is.
func (o *overlay) counterpart(from, to []float32, level float32) float32 {
	var found []float32
	for i, v := range from {
		if abs(v-level) < 4 && o.shared[i] {
			found = append(found, to[i])
		}
	}
	if len(found) < 20 {
		return level
	}
	return median(found)
}
