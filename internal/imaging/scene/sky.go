package scene

import "math"

func (c *canvas) glow(centre point, radius float64, light colour, strength float64) {
	c.fill(disc(centre, radius), radial(centre, radius, light.faded(strength), light.faded(strength*.4), light.faded(strength*.12), light.faded(0)))
}

// sun draws a bright disc with a halo.
func (c *canvas) sun(centre point, radius float64, light colour) {
	c.glow(centre, 5*radius, light, .75)
	c.fill(disc(centre, radius), flat(light.mix(white, .6)))
}

func (c *canvas) stars(n int, bottom float64) {
	for range n {
		at := point{c.between(0, width), c.between(0, bottom)}
		c.fill(disc(at, c.between(.0015, .004)), flat(white.faded(c.between(.3, 1))))
	}
}

// clouds draws flat-bottomed heaps above a row.
func (c *canvas) clouds(n int, bottom float64, lit, shaded colour) {
	for _, at := range c.scatter(n, .12, bottom) {
		size, row := c.between(.12, .3), c.between(0, latticeSide)
		heap := curve(60, func(t float64) point {
			puffs := .7 + .25*c.lattice.noise(4*t, row) + .22*math.Abs(math.Sin(13*t+row))
			return point{2*t - 1, -puffs * math.Pow(max(0, math.Sin(math.Pi*t)), .8)}
		})
		c.fill(heap.placed(at, size, .42*size, 0), vertical(at.y-.4*size, at.y, lit, lit.faded(.92), shaded.faded(.55)))
	}
}

var bird = shape{{-1, -.15}, {-.45, -.45}, {0, 0}, {.45, -.5}, {1, -.3}, {.45, -.25}, {0, .3}, {-.45, -.2}}

func (c *canvas) flock(n int, ink colour) {
	centre := point{c.between(.25, width-.25), c.between(.12, .3)}
	for range n {
		at := point{centre.x + c.between(-.2, .2), centre.y + c.between(-.09, .09)}
		size := c.between(.012, .026)
		c.fill(bird.placed(at, size, size, c.between(-.4, .4)), flat(ink))
	}
}

func drawPlanets(c *canvas) {
	space := c.blendOf(0x07061a, 0x120826)
	warm := c.blendOf(0xc0338a, 0x7a35c9)
	cold := c.blendOf(0x1b6fb8, 0x14939c)
	c.background(func(x, y float64) colour {
		gas := c.lattice.fractal(1.6*x+y, 1.8*y, .5)
		return space.mix(cold, -.5*gas).mix(warm, .55*gas)
	})
	c.stars(150, 1)
	light := c.between(0, 2*math.Pi)
	for i, at := range c.scatter(c.count(3, 5), .2, .8) {
		radius := c.between(.19, .3) / (1 + 1.1*float64(i))
		c.planet(at, radius, light, i == 0 && c.count(0, 3) > 0)
	}
}

func (c *canvas) planet(at point, radius, light float64, ringed bool) {
	body := c.oneOf(0xf2a65a, 0xe8744f, 0x58b8d8, 0xe9c98f, 0x7fd1b9, 0xd98cb3)
	tilt, row := c.between(-.6, .6), c.between(0, latticeSide)
	halfRing := func(side float64) {
		for i, reach := range []float64{1.38, 1.62, 1.8} {
			ring := ribbon(40, func(t float64) (point, point) {
				sin, cos := math.Sincos(math.Pi * t)
				thickness := .1 - .03*float64(i)
				return point{reach * cos, reach * sin}, point{thickness * cos, thickness * sin}
			})
			c.fill(ring.placed(at, radius, side*.26*radius, tilt), flat(body.mix(white, .5).faded(.85-.2*float64(i))))
		}
	}
	c.glow(at, 1.9*radius, body, .7)
	if ringed {
		halfRing(-1)
	}
	sin, cos := math.Sincos(tilt)
	night := rgb(0x0a0820)
	shade := radial(point{at.x + .55*radius*math.Cos(light), at.y + .55*radius*math.Sin(light)}, 1.6*radius, white, white.faded(.85), white.faded(.45), white.faded(.06))
	c.fill(disc(at, radius), func(x, y float64) colour {
		u, v := (x-at.x)/radius, (y-at.y)/radius
		band := c.lattice.fractal(.5*u+row, 3.5*(v*cos-u*sin)+row, .45)
		return night.mix(body.mix(white, .5*band).mix(night, -.35*band), float64(shade(x, y).opacity))
	})
	if ringed {
		halfRing(1)
	}
}

func drawBalloons(c *canvas) {
	haze := c.blendOf(0xffe9c9, 0xffd9d2)
	c.background(vertical(0, .85, c.blendOf(0x63c1cf, 0x86b9e6), c.blendOf(0xbfe8e2, 0xd5e4f3), haze))
	c.clouds(c.count(2, 5), .65, white, haze)
	level := c.between(.68, .85)
	for i := range 3 {
		depth := float64(i+1) / 3
		land := haze.mix(c.blendOf(0x2f8f7a, 0x5a9a52), .2+.8*depth)
		c.fill(c.hills(level+.07*float64(i), .06, 2, .25).below(), c.streaked(vertical(level, 1.1, land, land.mix(black, .2*depth)), haze, .15, 7, 40))
	}
	places := c.scatter(c.count(3, 7), .18, .6)
	for i, at := range places {
		c.balloon(at, c.between(.14, .22)/(1+.6*float64(len(places)-1-i)))
	}
}

// envelope is a balloon's outline, of radius 1 about the origin.
var envelope = ribbon(40, func(t float64) (point, point) {
	if t < .75 {
		sin, cos := math.Sincos(t * math.Pi)
		return point{0, -cos}, point{sin, 0}
	}
	return point{0, .707 + 2.2*(t-.75)}, point{.707 - 2.1*(t-.75), 0}
})

func (c *canvas) balloon(at point, radius float64) {
	gores := [2]colour{c.oneOf(0xe63946, 0xf3722c, 0x7b4fb5, 0x1d6fb8, 0xe0457b), c.oneOf(0xffd166, 0xfff4e0)}
	wicker := flat(rgb(0x6b4226))
	for _, side := range []float64{-1, 1} {
		c.fill(shape{{.19, 1.2}, {.12, 1.5}, {.09, 1.5}, {.16, 1.2}}.placed(at, side*radius, radius, 0), wicker)
	}
	c.fill(shape{{-.15, 1.45}, {.15, 1.45}, {.12, 1.66}, {-.12, 1.66}}.placed(at, radius, radius, 0), wicker)
	for i, spread := range []float64{1, .84, .55, .19} {
		cloth := gores[i%2]
		c.fill(envelope.placed(at, spread*radius, radius, 0),
			radial(point{at.x - .35*radius, at.y - .4*radius}, 1.7*radius, cloth.mix(white, .3), cloth, cloth.mix(black, .35)))
	}
}
