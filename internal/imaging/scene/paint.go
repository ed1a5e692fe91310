package scene

import (
	"math"
	"math/rand/v2"
)

// colour has channels from 0 to 255 and an opacity from 0 to 1.
type colour struct{ r, g, b, opacity float32 }

var white, black = rgb(0xffffff), rgb(0)

func rgb(hex uint32) colour {
	return colour{float32(hex >> 16), float32(hex >> 8 & 0xff), float32(hex & 0xff), 1}
}

func (a colour) mix(b colour, share float64) colour {
	t := float32(unit(share))
	return colour{a.r + (b.r-a.r)*t, a.g + (b.g-a.g)*t, a.b + (b.b-a.b)*t, a.opacity + (b.opacity-a.opacity)*t}
}

func (a colour) faded(opacity float64) colour {
	a.opacity = float32(unit(opacity))
	return a
}

func (a colour) over(pixel *[4]uint8, covered uint8) {
	t := a.opacity * float32(covered) * (1. / 255)
	blend := func(under uint8, above float32) uint8 { return uint8(float32(under)*(1-t) + above*t + .5) }
	*pixel = [4]uint8{blend(pixel[0], a.r), blend(pixel[1], a.g), blend(pixel[2], a.b), 0xff}
}

func unit(v float64) float64 {
	if v < 0 {
		return 0
	}
	if v > 1 {
		return 1
	}
	return v
}

// A paint gives the colour at a place on the page.
type paint func(x, y float64) colour

func flat(c colour) paint { return func(_, _ float64) colour { return c } }

// vertical runs through evenly spaced stops from the top row to the bottom one.
func vertical(top, bottom float64, stops ...colour) paint {
	return linear(point{0, top}, point{0, bottom}, stops...)
}

func linear(from, to point, stops ...colour) paint {
	dx, dy := to.x-from.x, to.y-from.y
	perArea := 1 / (dx*dx + dy*dy)
	return func(x, y float64) colour { return along(stops, ((x-from.x)*dx+(y-from.y)*dy)*perArea) }
}

func radial(centre point, radius float64, stops ...colour) paint {
	return func(x, y float64) colour {
		dx, dy := x-centre.x, y-centre.y
		return along(stops, math.Sqrt(dx*dx+dy*dy)/radius)
	}
}

func along(stops []colour, t float64) colour {
	t = unit(t) * float64(len(stops)-1)
	i := min(int(t), len(stops)-2)
	return stops[i].mix(stops[i+1], t-float64(i))
}

// streaked mixes up to strength of tint into a paint, in blotches that repeat
// about across × down times per page unit.
func (c *canvas) streaked(base paint, tint colour, strength, across, down float64) paint {
	offset := c.between(0, latticeSide)
	return func(x, y float64) colour {
		return base(x, y).mix(tint, strength*c.lattice.noise(x*across+offset, y*down+offset))
	}
}

const latticeSide = 64

// lattice holds the corner values of value noise.
type lattice [latticeSide][latticeSide]float64

func (l *lattice) shuffle(rng *rand.Rand) {
	for y := range l {
		for x := range l[y] {
			l[y][x] = 2*rng.Float64() - 1
		}
	}
}

// noise varies smoothly between −1 and 1.
func (l *lattice) noise(x, y float64) float64 {
	const positive = 64 * latticeSide // makes truncation a floor
	x, y = x+positive, y+positive
	i, j := int(x), int(y)
	u, v := x-float64(i), y-float64(j)
	u, v = u*u*(3-2*u), v*v*(3-2*v)
	above, below := &l[j&(latticeSide-1)], &l[(j+1)&(latticeSide-1)]
	left, right := i&(latticeSide-1), (i+1)&(latticeSide-1)
	top := above[left] + (above[right]-above[left])*u
	return top + (below[left]+(below[right]-below[left])*u-top)*v
}

// fractal sums four octaves of noise, each weighing roughness times the last.
func (l *lattice) fractal(x, y, roughness float64) float64 {
	sum, weight := 0.0, 1.0
	for range 4 {
		sum += weight * l.noise(x, y)
		x, y, weight = 2.3*x+7, 2.3*y+3, weight*roughness
	}
	return sum
}
