package scene

import "math"

// A shape is the outline of a polygon.
type shape []point

// curve samples a function at steps+1 values from 0 to 1.
func curve(steps int, at func(t float64) point) shape {
	s := make(shape, steps+1)
	for i := range s {
		s[i] = at(float64(i) / float64(steps))
	}
	return s
}

// placed scales a shape about the origin, turns it clockwise and moves it.
func (s shape) placed(at point, scaleX, scaleY, angle float64) shape {
	sin, cos := math.Sincos(angle)
	moved := make(shape, len(s))
	for i, p := range s {
		x, y := p.x*scaleX, p.y*scaleY
		moved[i] = point{at.x + x*cos - y*sin, at.y + x*sin + y*cos}
	}
	return moved
}

func rectangle(x, y, w, h float64) shape {
	return shape{{x, y}, {x + w, y}, {x + w, y + h}, {x, y + h}}
}

func unitCircle(steps int) shape {
	return curve(steps, func(t float64) point {
		sin, cos := math.Sincos(2 * math.Pi * t)
		return point{cos, sin}
	})
}

var circle, dot = unitCircle(72), unitCircle(12)

func disc(centre point, radius float64) shape {
	if radius < .012 {
		return dot.placed(centre, radius, radius, 0)
	}
	return circle.placed(centre, radius, radius, 0)
}

// ribbon is the shape between a centre line and its thickness on either side.
func ribbon(steps int, at func(t float64) (centre, toEdge point)) shape {
	s := make(shape, 2*steps+2)
	for i := range steps + 1 {
		centre, toEdge := at(float64(i) / float64(steps))
		s[i] = point{centre.x + toEdge.x, centre.y + toEdge.y}
		s[len(s)-1-i] = point{centre.x - toEdge.x, centre.y - toEdge.y}
	}
	return s
}

// leaf reaches from the origin to (1, 0), pointed at both ends.
var leaf = ribbon(12, func(t float64) (point, point) { return point{t, 0}, point{0, math.Sin(math.Pi * t)} })

// blade tapers upwards from its foot and bends sideways by lean.
func blade(foot point, height, thickness, lean float64) shape {
	return ribbon(8, func(t float64) (point, point) {
		return point{foot.x + lean*t*t, foot.y - height*t}, point{thickness * (1 - t*t), 0}
	})
}

// A profile gives the row of a skyline at each column.
type profile func(x float64) float64

// below is all of the page under the skyline.
func (p profile) below() shape {
	return append(curve(180, func(t float64) point { return point{t * width, p(t * width)} }), point{width, 1}, point{0, 1})
}

// hills returns a skyline that wanders about a level.
func (c *canvas) hills(level, height, frequency, roughness float64) profile {
	row := c.between(0, latticeSide)
	return func(x float64) float64 { return level + height*c.lattice.fractal(x*frequency, row, roughness) }
}
