package nearsets

import (
	"math"

	"github.com/nearset-search/nearset/internal/method/probe"
)

// scale says how a probe enters a block's description.
type scale struct {
	// root stores the square root of a probe whose values crowd near 0.
	root   bool
	weight float64
}

var scales = [probe.Count]scale{
	probe.MaxProbability:  {weight: 1.25},
	probe.Contrast:        {weight: 1.5, root: true},
	probe.MeanGrey:        {weight: 0.75},
	probe.Homogeneity:     {weight: 1},
	probe.MeanU:           {weight: 1.5},
	probe.MeanV:           {weight: 1.5},
	probe.DeviationU:      {weight: 1, root: true},
	probe.DeviationV:      {weight: 1, root: true},
	probe.EdgeShare:       {weight: 1},
	probe.EdgeOrientation: {weight: 1.5},
	probe.Zernike11:       {weight: 0.125, root: true},
	probe.Zernike20:       {weight: 0.125, root: true},
	probe.Zernike22:       {weight: 0.125, root: true},
	probe.Zernike31:       {weight: 0.125, root: true},
	probe.Zernike33:       {weight: 0.125, root: true},
	probe.Zernike40:       {weight: 0.125, root: true},
	probe.Zernike42:       {weight: 0.125, root: true},
	probe.Zernike44:       {weight: 0.125, root: true},
}

// store returns the byte that a signature keeps of a probe's value.
func (s scale) store(value float32) uint8 {
	v := float64(value)
	if s.root {
		v = math.Sqrt(v)
	}
	return uint8(math.Round(v * math.MaxUint8))
}

// description turns stored probes into the coordinates on which distances are
// taken: for each probe, its weighted grade in each of some terms.
type description struct {
	name   string
	terms  int
	grades [probe.Count][]int16 // by stored byte, then by term
}

func newDescription(name string, terms ...func(x float64) float64) *description {
	d := &description{name: name, terms: len(terms)}
	for p, scale := range scales {
		for stored := range math.MaxUint8 + 1 {
			for _, term := range terms {
				d.grades[p] = append(d.grades[p], int16(math.Round(term(float64(stored)/math.MaxUint8)*scale.weight*unit)))
			}
		}
	}
	return d
}

// crispDescription leaves each probe's value as it is.
func crispDescription() *description {
	return newDescription("tolerance classes", func(x float64) float64 { return x })
}

func (d *description) dimensions() int { return probe.Count * d.terms }

func (d *description) describe(block []uint8, coordinates []int16) {
	for p, stored := range block {
		for term := range d.terms {
			coordinates[p*d.terms+term] = d.grades[p][int(stored)*d.terms+term]
		}
	}
}
