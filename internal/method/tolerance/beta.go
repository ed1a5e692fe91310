package tolerance

import "math"

// beta is the shape of the beta membership function, with an uncertain centre.
type beta struct {
	width, p, q float64
	uncertainty float64 // how far the centre may lie to either side
}

// membership is Ghozzi et al.'s eq. 7, which peaks at 1 on the centre c:
// (1 + (p+q)(x−c)/σp)^p · (1 − (p+q)(x−c)/σq)^q, or 0 where a base is negative.
func (b beta) membership(x, centre float64) float64 {
	offset := (b.p + b.q) * (x - centre) / b.width
	return math.Pow(max(1+offset/b.p, 0), b.p) * math.Pow(max(1-offset/b.q, 0), b.q)
}

// upper is the greatest membership for any centre in the interval (eq. 8).
func (b beta) upper(x, centre float64) float64 {
	return b.membership(x, min(max(x, centre-b.uncertainty), centre+b.uncertainty))
}

// lower is the least (eq. 9).
func (b beta) lower(x, centre float64) float64 {
	return min(b.membership(x, centre-b.uncertainty), b.membership(x, centre+b.uncertainty))
}

// fuzzyDescription grades each probe as low, middle and high.
func fuzzyDescription(name string, membership func(x, centre float64) float64) *description {
	around := func(centre float64) func(float64) float64 {
		return func(x float64) float64 { return membership(x, centre) }
	}
	return newDescription(name, around(0), around(0.5), around(1))
}
