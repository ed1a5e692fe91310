package scene

import "math"

func drawFlowers(c *canvas) {
	shade, green := c.blendOf(0x14351c, 0x1f3a14), c.blendOf(0x5c9a3a, 0x86ad3c)
	c.background(c.streaked(linear(point{c.between(0, width), 0}, point{c.between(0, width), 1}, green.mix(rgb(0xf4f0a0), .4), green, shade), shade, .5, 4, 3))
	for range 14 {
		c.fill(disc(point{c.between(0, width), c.between(0, .7)}, c.between(.03, .09)), flat(rgb(0xfff8c0).faded(c.between(.06, .2))))
	}
	for range 45 {
		c.fill(blade(point{c.between(0, width), 1}, c.between(.15, .6), .011, c.between(-.15, .15)), flat(shade.mix(green, c.rng.Float64())))
	}
	blooms := c.scatter(c.count(4, 8), .18, .8)
	for _, at := range blooms {
		lean := c.between(-.12, .12)
		stem := ribbon(10, func(t float64) (point, point) { return point{at.x + lean*t*t, at.y + (1-at.y)*t}, point{.006, 0} })
		c.fill(stem, flat(shade.mix(green, .35)))
	}
	petals := [2]colour{c.oneOf(0xf0457a, 0xe8333f, 0xd94fb0), c.oneOf(0xffc533, 0xfff3ee, 0xff8fb1)}
	for i, at := range blooms {
		c.bloom(at, c.between(.09, .14)+.012*float64(i), petals[c.count(0, 2)/2])
	}
}

var petal = ribbon(16, func(t float64) (point, point) {
	x := math.Sin(t * math.Pi / 2)
	return point{x, 0}, point{0, 2 * x * math.Sqrt(max(0, 1-x*x))}
})

func (c *canvas) bloom(at point, radius float64, tint colour) {
	petals := c.count(6, 13)
	turn := c.between(0, math.Pi)
	for layer, reach := range []float64{radius, .8 * radius} {
		for i := range petals {
			angle := turn + 2*math.Pi*(float64(i)+.5*float64(layer))/float64(petals)
			tone := tint.mix(black, c.between(0, .08)+.14*float64(1-layer))
			c.fill(petal.placed(at, reach*c.between(.92, 1.05), 2*reach/float64(petals), angle),
				radial(at, reach, tone.mix(rgb(0x70102c), .65), tone, tone.mix(white, .3)))
		}
	}
	c.fill(disc(at, .23*radius), radial(at, .23*radius, rgb(0x4a240c), rgb(0x8a4a12), rgb(0xe8a020)))
	for i := range 24 {
		const goldenAngle = 2.39996
		sin, cos := math.Sincos(goldenAngle * float64(i))
		r := .043 * radius * math.Sqrt(float64(i+1))
		c.fill(disc(point{at.x + r*cos, at.y + r*sin}, .018*radius), flat(rgb(0xffd75e)))
	}
}

var quarterDisc = append(curve(24, func(t float64) point {
	sin, cos := math.Sincos(t * math.Pi / 2)
	return point{2*cos - 1, 2*sin - 1}
}), point{-1, -1})

// motifs fit a tile from (−1, −1) to (1, 1).
var motifs = []shape{
	quarterDisc,
	quarterDisc,
	{{-1, -1}, {1, -1}, {-1, 1}},
	{{0, -1}, {1, 0}, {0, 1}, {-1, 0}},
	circle.placed(point{}, .72, .72, 0),
	leaf.placed(point{-1, -1}, 2*math.Sqrt2, .6, math.Pi/4),
}

func drawMosaic(c *canvas) {
	glazes := []colour{c.blendOf(0x17324d, 0x1d3f4a), c.blendOf(0x2a9d8f, 0x3d8fa8), c.blendOf(0xe9c46a, 0xf2b544), c.blendOf(0xe76f51, 0xd1495b), rgb(0xf6ecd9)}
	c.background(flat(rgb(0xe9dfca)))
	pitch := c.between(.14, .27)
	half, left := .48*pitch, -c.between(0, pitch/2)
	for y := -c.between(0, pitch/2); y < 1+half; y += pitch {
		for x := left; x < width+half; x += pitch {
			ground := c.rng.IntN(len(glazes))
			figure := (ground + c.count(1, len(glazes)-1)) % len(glazes)
			glazed := func(glaze colour) paint {
				return linear(point{x - half, y - half}, point{x + half, y + half}, glaze.mix(white, .1), glaze.mix(black, .08))
			}
			c.fill(rectangle(x-half, y-half, 2*half, 2*half), glazed(glazes[ground]))
			motif := motifs[c.rng.IntN(len(motifs))]
			c.fill(motif.placed(point{x, y}, half, half, float64(c.count(0, 3))*math.Pi/2), glazed(glazes[figure]))
		}
	}
}
