package scene

import "math"

func drawMountains(c *canvas) {
	level := c.between(.36, .6)
	haze, rock := c.blendOf(0xff9e7a, 0xf7879a), c.blendOf(0x1e1540, 0x2b1238)
	c.background(c.streaked(vertical(0, level+.1, c.blendOf(0x3b2d7a, 0x6a3585), c.blendOf(0xd9608c, 0xf0736e), rgb(0xffd08a)), haze, .35, 2.5, 16))
	c.sun(point{c.between(.15, width-.15), level - c.between(.1, .24)}, c.between(.05, .09), rgb(0xffe2a0))
	c.flock(c.count(0, 6), rock)
	ranges := c.count(4, 5)
	slope := c.between(-.3, .3)
	var front profile
	for i := range ranges {
		depth := float64(i) / float64(ranges-1)
		top := level + depth*(.88-level)
		ridge := c.hills(0, .13-.06*depth, c.between(2, 3.6), .4)
		slope = -slope
		lean := slope
		front = func(x float64) float64 { return top + ridge(x) + lean*(x-width/2) }
		tone := along([]colour{haze.mix(rgb(0x9a559c), .55), rgb(0x5f3a85), rock}, depth)
		c.fill(front.below(), vertical(top-.1, top+.25, tone, tone.mix(haze, .5*(1-depth))))
	}
	grove := c.between(0, width)
	for range c.count(6, 14) {
		x := grove + c.between(-.4, .4)
		c.pine(point{x, front(x) + .02}, c.between(.1, .3), flat(rock))
	}
}

var pineOutline = ribbon(17, func(t float64) (point, point) {
	step := int(t*17 + .5)
	switch {
	case step >= 16:
		return point{0, -.12 * float64(17-step)}, point{.018, 0}
	case step%2 == 0:
		return point{0, -1 + .0545*float64(step)}, point{.12 * t, 0}
	}
	return point{0, -1 + .055*float64(step+1)}, point{.025 + .23*t, 0}
})

func (c *canvas) pine(foot point, height float64, p paint) {
	c.fill(pineOutline.placed(foot, height*c.between(.85, 1.15), height, c.between(-.03, .03)), p)
}

func drawForest(c *canvas) {
	mist, needles := c.blendOf(0xe6f2cf, 0xcfeadd), c.blendOf(0x07281f, 0x123214)
	middle := c.blendOf(0x3f8f6b, 0x5c9a52)
	level := c.between(.4, .62)
	c.background(vertical(0, level, c.blendOf(0x8fc9b4, 0xb9d9a0), mist))
	c.sun(point{c.between(.1, width-.1), c.between(.1, .3)}, c.between(.04, .07), rgb(0xfffbe0))
	for i := range 4 {
		depth := float64(i) / 3
		top := level + depth*(.96-level)
		ground := c.hills(top, .11-.06*depth, 1.6, .2)
		tone := along([]colour{mist.mix(middle, .4), middle, needles}, depth)
		foliage := vertical(top-.15, top+.2, tone, tone.mix(mist, .45*(1-depth)))
		c.fill(ground.below(), foliage)
		for range []int{60, 34, 15, c.count(3, 6)}[i] {
			x := c.between(0, width)
			c.pine(point{x, ground(x) + .03}, c.between(.6, 1.2)*(.13+.55*depth*depth), foliage)
		}
	}
	c.flock(c.count(0, 4), needles)
}

func drawDunes(c *canvas) {
	level := c.between(.3, .58)
	sand, shadow := c.blendOf(0xf9b65c, 0xf29a4e), c.blendOf(0xa8452a, 0x8f3f38)
	haze := rgb(0xffe6b8)
	c.background(c.streaked(vertical(0, level+.05, c.blendOf(0xf2b880, 0x9cc7c4), haze), white, .25, 2, 14))
	c.sun(point{c.between(.15, width-.15), level * c.between(.3, .7)}, c.between(.04, .08), rgb(0xfff6d8))
	wind, rows := c.side(), c.count(4, 6)
	for i := range rows {
		depth := float64(i) / float64(rows-1)
		summit := point{c.between(.1, width-.1), level + depth*(.75-level) - c.between(0, .05)}
		c.dune(summit, wind, haze.mix(sand, .5+.5*depth), haze.mix(shadow, .45+.55*depth))
	}
	for range c.count(1, 3) {
		c.cactus(point{c.between(.1, width-.1), c.between(.93, 1.02)}, c.between(.14, .4), shadow.mix(rgb(0x2a1a1a), .7))
	}
}

// dune draws a heap with a winding crest, shaded on its lee side.
func (c *canvas) dune(summit point, wind float64, lit, shaded colour) {
	drop, spread, bend := c.between(.2, .32), c.between(.35, .7), c.between(.06, .16)
	flank := profile(func(x float64) float64 { return summit.y + drop*(1-math.Exp(-math.Abs(x-summit.x)/spread)) })
	c.fill(flank.below(), func(x, y float64) colour {
		ripple := c.lattice.noise(5*x, 90*y+5*c.lattice.noise(5*x, 5*y))
		return lit.mix(shaded, .5*(y-summit.y)+.07*ripple)
	})
	lee := curve(60, func(t float64) point {
		x := summit.x + wind*width*(1-t)*(1-t)
		return point{x, flank(x)}
	})
	lee = append(lee, curve(40, func(t float64) point {
		return point{summit.x + wind*(bend*(.3+t)*math.Sin(8*t)-.25*t), summit.y + .6*t}
	})...)
	lee = append(lee, point{summit.x + wind*width, summit.y + .6})
	c.fill(lee, vertical(summit.y, summit.y+.6, shaded, shaded.faded(.8), shaded.faded(0)))
}

func (c *canvas) cactus(foot point, height float64, ink colour) {
	limb := func(x, top, bottom, radius float64) {
		c.fill(rectangle(x-radius, top, 2*radius, bottom-top), flat(ink))
		c.fill(disc(point{x, top}, radius), flat(ink))
	}
	limb(foot.x, foot.y-height, foot.y, .06*height)
	for _, side := range []float64{-1, 1} {
		bend := point{foot.x, foot.y - height*c.between(.5, .7)}
		radius := .045 * height
		elbow := ribbon(10, func(t float64) (point, point) {
			sin, cos := math.Sincos(t * math.Pi / 2)
			return point{.22 * height * sin, .18 * height * cos}, point{radius * sin, radius * cos}
		})
		c.fill(elbow.placed(bend, side, 1, 0), flat(ink))
		limb(foot.x+side*.22*height, bend.y-height*c.between(.08, .22), bend.y+.005, radius)
	}
}

func drawCity(c *canvas) {
	shore := c.between(.68, .9)
	glow := c.blendOf(0x6a4a9c, 0x2f6fa8)
	night := c.blendOf(0x080c26, 0x0d1030)
	c.background(c.streaked(vertical(0, shore, night, night.mix(glow, .45), glow.mix(rgb(0xf29a8a), .35)), glow, .25, 2.5, 10))
	c.stars(60, .5)
	c.sun(point{c.between(.1, width-.1), c.between(.1, .28)}, c.between(.03, .06), rgb(0xd8e2ff))
	c.fill(rectangle(0, shore, width, 1), c.streaked(vertical(shore, 1, night.mix(glow, .45), night), glow, .4, 9, 110))
	downtown := c.between(0, width)
	for i := range 3 {
		depth := float64(i) / 2
		for x := c.between(-.1, 0); x < width; {
			w := c.between(.07, .15)
			h := c.between(.35, 1) * (.62 - .16*depth) * (1 - .6*unit(math.Abs(x-downtown)))
			c.tower(point{x, shore}, w, h, night.mix(glow, .55*(1-depth)), depth)
			x += w + depth*c.between(0, .07)
		}
	}
}

func (c *canvas) tower(foot point, w, h float64, wall colour, nearness float64) {
	roof := foot.y - h
	c.fill(rectangle(foot.x, roof, w, h), vertical(roof, foot.y, wall, wall.mix(rgb(0x8a5a9a), .18)))
	if c.count(0, 3) == 0 {
		c.fill(blade(point{foot.x + w/2, roof + .002}, c.between(.04, .1), .005, 0), flat(wall))
	}
	if nearness == 0 {
		return
	}
	lamp := c.oneOf(0xffd27a, 0xffb85c, 0xffe9b0, 0x9fe0ff)
	awake := c.between(.25, .7)
	columns := int(w / .022)
	pitch := (w - .012) / float64(columns)
	for y := roof + .015; y < foot.y-.02; y += .027 {
		for i := range columns {
			if c.rng.Float64() < awake {
				c.fill(rectangle(foot.x+.006+pitch*(float64(i)+.22), y, .56*pitch, .014), flat(lamp.faded(nearness*c.between(.55, 1))))
			}
		}
	}
	c.reflection(point{foot.x + w/2, foot.y}, .45*w, .5*h, lamp.faded(.5*nearness))
}
