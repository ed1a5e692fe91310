package blockfeature

import (
	"math"
	"sync"
)

const (
	lightLevels = 4096 // of luminance, in the table of lightness
	chromaUnit  = 16   // fixed point of u and v
	lanes       = 8    // of the sums, which keeps each within 32 bits
)

// luvTables convert sRGB to CIELUV under D65: u = 13L(4X − u′ₙD)/D and
// v = 13L(9Y − v′ₙD)/D, with D = X + 15Y + 3Z.
type luvTables struct {
	linear    [256]float32
	mix       [4][3]float32            // the numerators of u and v, D, and Y·lightLevels, from linear light
	lightness [lightLevels + 1]float32 // 13·L·chromaUnit
}

var luv = sync.OnceValue(func() *luvTables {
	var t luvTables
	for level := range t.linear {
		linear := float64(level) / 255 / 12.92
		if level > 10 {
			linear = math.Pow((float64(level)/255+0.055)/1.055, 2.4)
		}
		t.linear[level] = float32(linear)
	}
	const whiteU, whiteV = 0.19783982, 0.46833630
	for channel, primary := range [3]struct{ x, y, z float64 }{
		{0.4124564, 0.2126729, 0.0193339}, {0.3575761, 0.7151522, 0.1191920}, {0.1804375, 0.0721750, 0.9503041},
	} {
		d := primary.x + 15*primary.y + 3*primary.z
		for row, share := range [4]float64{4*primary.x - whiteU*d, 9*primary.y - whiteV*d, d, primary.y * lightLevels} {
			t.mix[row][channel] = float32(share)
		}
	}
	for i := range t.lightness {
		y := (float64(i) + 0.5) / lightLevels
		l := 24389.0 / 27 * y
		if l > 8 {
			l = 116*math.Cbrt(y) - 16
		}
		t.lightness[i] = float32(13 * chromaUnit * l)
	}
	return &t
})

// colour fills in the means and standard deviations of CIELUV's u and v.
func (b *block) colour(values *[Count]float32) {
	var sums [4][lanes]int32
	sumChroma(&sums, &b.colours, luv())
	moments := func(axis int) (mean, deviation float64) {
		var sum, squares int64
		for lane := range lanes {
			sum += int64(sums[axis][lane])
			squares += int64(sums[2+axis][lane])
		}
		const divisor = blockArea * chromaUnit
		return float64(sum) / divisor, math.Sqrt(float64(blockArea*squares-sum*sum)) / divisor
	}
	meanU, deviationU := moments(0)
	meanV, deviationV := moments(1)
	values[MeanU], values[DeviationU] = unit(meanU, -45, 150), unit(deviationU, 0, 75)
	values[MeanV], values[DeviationV] = unit(meanV, -90, 90), unit(deviationV, 0, 60)
}

// sumChromaPlain sums u, v, u² and v², each pixel in its lane.
func sumChromaPlain(sums *[4][lanes]int32, colours *[3][blockArea]uint8, t *luvTables) {
	*sums = [4][lanes]int32{}
	for i := range blockArea {
		red, green, blue := t.linear[colours[0][i]], t.linear[colours[1][i]], t.linear[colours[2][i]]
		mix := func(row int) float32 { // the conversions forbid fused operations
			return float32(red*t.mix[row][0]) + float32(green*t.mix[row][1]) + float32(blue*t.mix[row][2])
		}
		const leastD = 1e-6 // so that black has no chroma
		scale := t.lightness[int32(mix(3))] / max(mix(2), leastD)
		for axis := range 2 {
			chroma := int32(scale * mix(axis))
			sums[axis][i%lanes] += chroma
			sums[2+axis][i%lanes] += chroma * chroma
		}
	}
}
