package tolerance

import (
	"bytes"
	"context"

	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/blockfeature"
)

// A stored signature is the grid's columns and rows, a byte each, and then a
// byte for each probe of each block. It is the same for all five methods.
const (
	headerSize = 2
	maxCells   = 19 // along a side of blockfeature.Side pixels
)

// comparer is any of the five methods: the mean nearness under its descriptions.
type comparer struct {
	space
	epsilon, ramp float64
	descriptions  []*description
}

func newComparer(params method.Params, ramp float64, balance balance, descriptions ...*description) *comparer {
	epsilon := params.Number("epsilon")
	return &comparer{
		space:   space{relation: newRelation(epsilon, ramp), balance: balance, budget: params.Int("budget")},
		epsilon: epsilon, ramp: ramp, descriptions: descriptions,
	}
}

// Sign implements method.Method.
func (c *comparer) Sign(ctx context.Context, pictures []*picture.Picture) ([][]byte, error) {
	return method.SignEach(ctx, pictures, c.sign)
}

func (*comparer) sign(pic *picture.Picture) []byte {
	grid := blockfeature.Blocks(pic)
	stored := append(make([]byte, 0, headerSize+len(grid.Blocks)*blockfeature.Count), byte(grid.Columns), byte(grid.Rows))
	for _, block := range grid.Blocks {
		for p, value := range block {
			stored = append(stored, scales[p].store(value))
		}
	}
	return stored
}

func (c *comparer) Load(stored []byte) method.Signature {
	s := &signature{comparer: c, stored: stored}
	if !wellFormed(stored) { // Load cannot fail, so damage reads as a single blank block
		s.stored = append([]byte{1, 1}, make([]byte, blockfeature.Count)...)
	}
	for _, d := range c.descriptions {
		s.sets = append(s.sets, c.newBlockSet(newPoints(s.columns()*s.rows(), d.dimensions(), func(block int, coordinates []int16) {
			d.describe(s.block(block), coordinates)
		})))
	}
	return s
}

func wellFormed(stored []byte) bool {
	return len(stored) > headerSize && max(stored[0], stored[1]) <= maxCells &&
		len(stored) == headerSize+int(stored[0])*int(stored[1])*blockfeature.Count
}

type signature struct {
	*comparer
	stored []byte
	sets   []*blockSet // one for each description
}

func (s *signature) columns() int { return int(s.stored[0]) }

func (s *signature) rows() int { return int(s.stored[1]) }

func (s *signature) block(i int) []uint8 {
	return s.stored[headerSize+i*blockfeature.Count:][:blockfeature.Count]
}

func (s *signature) Compare(other method.Signature) method.Score {
	left, right := s, other.(*signature)
	// Searching a pair in one order makes rounding and estimates symmetric.
	switch bytes.Compare(left.stored, right.stored) {
	case 0:
		return method.Score{Value: 1} // every class that holds a block holds its twin
	case 1:
		left, right = right, left
	}
	var sum float64
	var estimated bool
	for i := range s.sets {
		value, exact := s.nearness(left.sets[i], right.sets[i])
		sum += value
		estimated = estimated || !exact
	}
	return method.Score{Value: float32(sum / float64(len(s.sets))), Estimated: estimated}
}

// described is a signature in readable form. A row holds the coordinates on
// which distances are taken: a value for each probe, or its three grades.
type described struct {
	Epsilon     float64                    `json:"epsilon"`
	Ramp        float64                    `json:"ramp,omitempty"`
	Columns     int                        `json:"columns"`
	Rows        int                        `json:"rows"`
	Probes      [blockfeature.Count]string `json:"probes"`
	Blocks      [][]float64                `json:"blocks"`
	LowerBlocks [][]float64                `json:"lower_blocks,omitempty"`
}

func (s *signature) Describe() method.Description {
	var tables [2][][]float64
	for i, d := range s.descriptions {
		coordinates := make([]int16, d.dimensions())
		for block := range s.sets[i].count {
			d.describe(s.block(block), coordinates)
			row := make([]float64, len(coordinates))
			for k, coordinate := range coordinates {
				row[k] = float64(coordinate) / unit
			}
			tables[i] = append(tables[i], row)
		}
	}
	return described{
		Epsilon: s.epsilon, Ramp: s.ramp, Columns: s.columns(), Rows: s.rows(),
		Probes: blockfeature.Names, Blocks: tables[0], LowerBlocks: tables[1],
	}
}
