package tolerance

import (
	"math"

	"github.com/nearset-search/nearset/internal/method/blockfeature"
)

// scale says how a probe enters a block's description.
type scale struct {
	// root stores the square root of a probe whose values crowd near 0.
	root   bool
	weight float64
}

var scales = [blockfeature.Count]scale{
	blockfeature.MaxProbability:  {weight: 1.25},
	blockfeature.Contrast:        {weight: 1.5, root: true},
	blockfeature.MeanGrey:        {weight: 0.75},
	blockfeature.Homogeneity:     {weight: 1},
	blockfeature.MeanU:           {weight: 1.5},
	blockfeature.MeanV:           {weight: 1.5},
	blockfeature.DeviationU:      {weight: 1, root: true},
	blockfeature.DeviationV:      {weight: 1, root: true},
	blockfeature.EdgeShare:       {weight: 1},
	blockfeature.EdgeOrientation: {weight: 1.5},
	blockfeature.Zernike11:       {weight: 0.125, root: true},
	blockfeature.Zernike20:       {weight: 0.125, root: true},
	blockfeature.Zernike22:       {weight: 0.125, root: true},
	blockfeature.Zernike31:       {weight: 0.125, root: true},
	blockfeature.Zernike33:       {weight: 0.125, root: true},
	blockfeature.Zernike40:       {weight: 0.125, root: true},
	blockfeature.Zernike42:       {weight: 0.125, root: true},
	blockfeature.Zernike44:       {weight: 0.125, root: true},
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
	grades [blockfeature.Count][]int16 // by stored byte, then by term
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
	return newDescription("matching patches", func(x float64) float64 { return x })
}

func (d *description) dimensions() int { return blockfeature.Count * d.terms }

func (d *description) describe(block []uint8, coordinates []int16) {
	for p, stored := range block {
		for term := range d.terms {
			coordinates[p*d.terms+term] = d.grades[p][int(stored)*d.terms+term]
		}
	}
}
