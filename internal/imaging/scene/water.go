package scene

import "math"

// reflection draws a column of fading glints down from a place on the water.
func (c *canvas) reflection(top point, halfWidth, length float64, light colour) {
	for d := .008; d < length; d += c.between(.01, .022) {
		reach := halfWidth * c.between(.4, 1.1)
		glint := leaf.placed(point{top.x - reach + c.between(-.012, .012), top.y + d}, 2*reach, .0035, 0)
		c.fill(glint, flat(light.faded(float64(light.opacity)*(1-d/length))))
	}
}

func drawSailboats(c *canvas) {
	horizon := c.between(.35, .66)
	haze := c.blendOf(0xdff3fb, 0xfdeedc)
	deep := c.blendOf(0x08427a, 0x0a5a8c)
	c.background(vertical(0, horizon, c.blendOf(0x2f86d6, 0x5aaee8), haze))
	c.clouds(c.count(2, 5), horizon-.06, white, haze)
	for range c.count(1, 2) {
		at := point{c.between(0, width), horizon + .002}
		size := c.between(.2, .5)
		coast := c.hills(1, .45, 4, .4)
		island := curve(60, func(t float64) point { return point{2*t - 1, -coast(t) * math.Sin(math.Pi*t)} })
		c.fill(island.placed(at, size, c.between(.04, .12), 0), vertical(horizon-.12, horizon, rgb(0x3c7c86), rgb(0x86b6c4)))
	}
	sea := vertical(horizon, 1, c.blendOf(0x5cc0dc, 0x4aa8de), deep.mix(rgb(0x1f9ac4), .5), deep)
	c.fill(rectangle(0, horizon, width, 1), func(x, y float64) colour {
		distance := 1 / (y - horizon + .2)
		swell := c.lattice.noise(6*(x-width/2)*distance, 22*distance)
		return sea(x, y).mix(haze, .6*(swell-.45)).mix(deep, -.3*swell)
	})
	boats := c.scatter(c.count(2, 5), 0, 0)
	for i, at := range boats {
		nearness := (float64(i) + c.between(.2, 1)) / float64(len(boats))
		c.sailboat(point{at.x, horizon + nearness*(.9-horizon)}, .06+.42*nearness*nearness)
	}
	c.flock(c.count(0, 5), white)
}

func (c *canvas) sailboat(at point, height float64) {
	heading, heel := c.side(), c.between(-.08, .08)
	part := func(s shape, p paint) { c.fill(s.placed(at, heading*height, height, heel), p) }
	sail := func(tack, clew, head point, belly float64) shape {
		return append(curve(12, func(t float64) point {
			return point{clew.x + (head.x-clew.x)*t + belly*math.Sin(math.Pi*t), clew.y + (head.y-clew.y)*t}
		}), tack)
	}
	c.reflection(at, .3*height, .55*height, white.faded(.6))
	part(rectangle(-.008, -1.03, .016, .96), flat(rgb(0x3a3040)))
	part(sail(point{-.015, -.16}, point{-.42, -.16}, point{-.015, -1}, -.06), vertical(at.y-height, at.y, white, rgb(0xf1e6d6)))
	part(sail(point{.03, -.15}, point{.4, -.14}, point{.02, -.9}, .07), flat(c.oneOf(0xef476f, 0xffc94a, 0xff7f3f, 0xfaf3e8)))
	part(shape{{-.45, -.1}, {.5, -.12}, {.34, .01}, {-.38, .01}}, flat(c.oneOf(0x16264a, 0xb8322e, 0xf6f1e7)))
}

func drawReef(c *canvas) {
	shallow, deep := c.blendOf(0x3fd8cf, 0x39c2d9), c.blendOf(0x04384f, 0x063056)
	source := point{c.between(0, width), -.6}
	water := radial(source, 1.9, shallow.mix(white, .6), shallow, shallow.mix(deep, .65), deep)
	c.background(func(x, y float64) colour {
		ray := c.lattice.noise(12*(x-source.x)/(y-source.y), 0)
		return water(x, y).mix(white, .22*ray*(1-y))
	})
	c.fill(c.hills(c.between(.66, .82), .14, 2.2, .4).below(), flat(deep.faded(.45)))
	bed := c.hills(.92, .06, 2.5, .35)
	for range c.count(7, 12) {
		x := c.between(0, width)
		tint := c.oneOf(0x1fa97a, 0x0f7f6a, 0x6cc070, 0xf2708a, 0xb565c9)
		height := c.between(.12, .45)
		for range 6 {
			frond := blade(point{x + c.between(-.03, .03), bed(x) + .06}, height*c.between(.5, 1), .011, c.between(-.1, .1))
			c.fill(frond, vertical(1-height, 1, tint, tint.mix(deep, .7)))
		}
	}
	c.fill(bed.below(), c.streaked(flat(deep.mix(black, .2)), shallow, .12, 25, 40))
	heading := c.side()
	for _, at := range c.scatter(c.count(8, 18), .1, .6) {
		c.fish(at, heading*c.between(.015, .028), deep.faded(.45), deep.faded(.45))
	}
	for _, at := range c.scatter(c.count(3, 6), .18, .72) {
		c.fish(at, c.side()*c.between(.06, .14), c.oneOf(0xff7b2e, 0xffc933, 0xff5d5d), c.oneOf(0xfff6e8, 0x20305a))
	}
	for range 18 {
		c.fill(disc(point{c.between(0, width), c.between(0, .8)}, c.between(.003, .011)), flat(white.faded(.3)))
	}
}

// fish draws a fish that faces right, or left when its size is negative.
func (c *canvas) fish(at point, size float64, scales, stripe colour) {
	girth := math.Abs(size) * c.between(.4, .6)
	pitch := c.between(-.3, .3)
	part := func(s shape, p paint) { c.fill(s.placed(at, size, girth, pitch), p) }
	flank := func(from, to float64) shape {
		return ribbon(16, func(t float64) (point, point) {
			x := from + (to-from)*t
			return point{x, 0}, point{0, math.Pow(max(0, 1-x*x), .75) * (1 + .2*x)}
		})
	}
	fins := flat(scales.mix(stripe, .25))
	part(shape{{-.8, 0}, {-1.45, -.8}, {-1.28, 0}, {-1.45, .8}}, fins)
	part(shape{{.35, -.8}, {-.35, -1.35}, {-.65, -.4}, {-.45, 1.15}, {0, .8}}, fins)
	part(flank(-1, 1), vertical(at.y-girth, at.y+girth, scales, scales.mix(white, .3*float64(scales.opacity))))
	part(flank(.15, .36), flat(stripe))
	part(flank(-.45, -.28), flat(stripe))
	part(dot.placed(point{.62, -.18}, .065, .13, 0), flat(rgb(0x10182c)))
}
