package sketch

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sync"

	"github.com/nearset-search/nearset/internal/base/vector"
)

// The search compares a grid of samples from the middle of one thumbnail, in every
// orientation, with grids from the other at every likely position and size.
const (
	coarseSide  = lumaSide / 2
	gridSide    = 8
	gridSize    = gridSide * gridSide
	reliefScale = 48 // from a relief to a signed byte
	gridStep    = 3  // coarse samples between those of the middle grid
	gridFirst   = (coarseSide - (gridSide-1)*gridStep) / 2
)

func gridPlace(i int) float32 { return placeOf(gridFirst+i*gridStep, coarseSide) }

// A span is where one thumbnail lies along an axis of the other.
type span struct {
	start, length float32
	samples       [gridSide]uint8 // coarseSide for those that fall outside
}

// spans moves the two ends inwards, or a little outwards, in steps of a sixteenth.
// A thumbnail that shows much more than the other is left to the search the other way.
var spans = func() (all []span) {
	const steps = 16
	for lo := -3; lo <= 6; lo++ {
		for hi := -3; hi <= 6; hi++ {
			if lo+hi < -3 || lo+hi > 6 || min(lo, hi) < 0 && max(lo-hi, hi-lo) > 3 {
				continue
			}
			s := span{start: float32(lo) / steps, length: 1 - float32(lo+hi)/steps}
			for i := range s.samples {
				s.samples[i] = coarseSide
				if at := (s.start + s.length*gridPlace(i)) * coarseSide; at >= 0 && at < coarseSide {
					s.samples[i] = uint8(at)
				}
			}
			all = append(all, s)
		}
	}
	return all
}()

// A guess is a rough map from one thumbnail to the other, and the correlation under it.
type guess struct {
	place affine
	fit   float32
}

// searchSpace holds the working memory of one search.
type searchSpace struct {
	strips [][coarseSide + 1]uint64
	energy [][coarseSide + 1]int32
	grids  []byte
	scales []float32
	dots   []int32
}

var searchSpaces = sync.Pool{New: func() any {
	n := len(spans)
	return &searchSpace{
		make([][coarseSide + 1]uint64, n), make([][coarseSide + 1]int32, n),
		make([]byte, n*n*gridSize), make([]float32, n*n), make([]int32, n*n*int(orientations)),
	}
}}

// search returns guesses at the map from a to b, best first. Both are coarse reliefs.
func search(a, b plane) []guess {
	guesses := searchIn(a, b)
	for _, g := range searchIn(b, a) {
		guesses = append(guesses, guess{g.place.inverse(), g.fit})
	}
	slices.SortStableFunc(guesses, func(p, q guess) int { return cmp.Compare(q.fit, p.fit) })
	return guesses
}

// searchIn looks for b in a, and returns the best guess for each orientation.
func searchIn(a, b plane) []guess {
	space := searchSpaces.Get().(*searchSpace)
	defer searchSpaces.Put(space)
	space.fill(a)

	middles := make([]byte, 0, gridSize*int(orientations))
	var energy [orientations]float32
	for o := range orientations {
		m := o.affine()
		for i := range gridSize {
			x, y := m.at(gridPlace(i%gridSide), gridPlace(i/gridSide))
			v := reliefScale * b.row(int(y * coarseSide))[int(x*coarseSide)]
			middles, energy[o] = append(middles, quantise(v)), energy[o]+v*v
		}
	}
	vector.Cross(middles, space.grids, gridSize, space.dots)

	guesses := make([]guess, orientations)
	for o := range orientations {
		var best float32
		var at int
		for i, dot := range space.dots[int(o)*len(space.scales):][:len(space.scales)] {
			if fit := float32(dot) * space.scales[i]; fit > best {
				best, at = fit, i
			}
		}
		x, y := spans[at/len(spans)], spans[at%len(spans)]
		inA := affine{xx: x.length, x: x.start, yy: y.length, y: y.start}
		guesses[o] = guess{o.affine().after(inA.inverse()), best / sqrt(energy[o]+1)}
	}
	return guesses
}

// fill takes a grid from p for every pair of spans, with the reciprocal of its length.
func (s *searchSpace) fill(p plane) {
	for y := range coarseSide {
		var row [256]byte
		var squares [256]int32
		for x, v := range p.row(y) {
			row[x] = quantise(v * reliefScale)
			squares[x] = int32(int8(row[x])) * int32(int8(row[x]))
		}
		for i := range spans {
			var strip uint64
			var energy int32
			for _, x := range &spans[i].samples {
				strip, energy = strip>>8|uint64(row[x])<<56, energy+squares[x]
			}
			s.strips[i][y], s.energy[i][y] = strip, energy
		}
	}
	for i := range spans {
		strips, energies := &s.strips[i], &s.energy[i]
		for j := range spans {
			grid, energy := (*[gridSize]byte)(s.grids[(i*len(spans)+j)*gridSize:]), int32(1)
			for k, y := range &spans[j].samples {
				binary.LittleEndian.PutUint64(grid[k*gridSide:], strips[y])
				energy += energies[y]
			}
			s.scales[i*len(spans)+j] = 1 / sqrt(float32(energy))
		}
	}
}
