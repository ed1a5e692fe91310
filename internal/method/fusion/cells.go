package fusion

import (
	"math"
	"sync"

	"github.com/nearset-search/nearset/internal/base/sliceutil"
	"github.com/nearset-search/nearset/internal/imaging/picture"
)

// cellSums holds eight measures, each summed over a cell's pixels.
type cellSums [8]int16

// The measures of an edge cell: the gradient's strength in each direction.
const (
	east = iota
	southEast
	northEast
	south
	west
	southWest
	northWest
	north
)

// The measures of a colour cell: three opponent channels, and how much each varies.
const (
	luma = iota
	redGreen
	yellowBlue
	lumaChange
	redGreenChange
	yellowBlueChange
)

// cell packs a cell's measures into signed bytes, the first one lowest.
type cell uint64

func (c cell) measure(which int) int { return int(int8(c >> (8 * which))) }

// mirroredEdges swaps the eastward measures with the westward ones.
func (c cell) mirroredEdges() cell {
	const eastward, upright = 0x00000000_00ffffff, 0xff000000_ff000000
	return c&eastward<<32 | c>>32&eastward | c&upright
}

// cellMap is all that is kept of a picture's pixels: two maps of its cells, row by
// row. It needs no model.
type cellMap struct {
	width, height  int // in pixels
	columns, rows  int
	edges, colours []cell
}

func (s *cellMap) row(cells []cell, y int) []cell { return cells[y*s.columns:][:s.columns] }

type cellWorkspace struct {
	luma, redGreen, yellowBlue plane
	sums                       []cellSums
}

var cellWorkspaces = sync.Pool{New: func() any { return new(cellWorkspace) }}

func cellMapOf(pic *picture.Picture) *cellMap {
	work := cellWorkspaces.Get().(*cellWorkspace)
	defer cellWorkspaces.Put(work)
	work.split(pic)
	s := &cellMap{width: pic.Width, height: pic.Height, columns: cellsAlong(pic.Width), rows: cellsAlong(pic.Height)}
	s.edges, s.colours = make([]cell, s.columns*s.rows), make([]cell, s.columns*s.rows)
	work.sums = sliceutil.Resized(work.sums, roundUp(s.columns, cellsPerStep))
	for y := range s.rows {
		edges, colours := s.row(s.edges, y), s.row(s.colours, y)
		sumEdges(work.luma.band(y), work.luma.stride, work.sums)
		for x := range edges {
			edges[x] = edgeCell(&work.sums[x])
		}
		sumColours(work.luma.band(y), work.redGreen.band(y), work.yellowBlue.band(y), work.luma.stride, work.sums)
		for x := range colours {
			colours[x] = colourCell(&work.sums[x])
		}
	}
	return s
}

func (work *cellWorkspace) split(pic *picture.Picture) {
	planes := [...]*plane{&work.luma, &work.redGreen, &work.yellowBlue}
	for _, p := range planes {
		p.resize(pic.Width, pic.Height)
	}
	for y := range pic.Height {
		from, to := y*pic.Width, (y+1)*pic.Width
		splitOpponents(pic.R[from:to], pic.G[from:to], pic.B[from:to], work.luma.row(y), work.redGreen.row(y), work.yellowBlue.row(y))
	}
	for _, p := range planes {
		p.surround()
	}
}

func edgeCell(s *cellSums) cell {
	return root(s[0]) | root(s[1])<<8 | root(s[2])<<16 | root(s[3])<<24 |
		root(s[4])<<32 | root(s[5])<<40 | root(s[6])<<48 | root(s[7])<<56
}

func colourCell(s *cellSums) cell {
	return cell(s[luma]>>6) | signedRoot(s[redGreen]/2)<<8 | signedRoot(s[yellowBlue]/2)<<16 |
		root(s[lumaChange])<<24 | root(s[redGreenChange])<<32 | root(s[yellowBlueChange])<<40
}

// Square roots keep one strong edge or colour from drowning many faint ones.
var roots = func() (table [1 << 14]uint8) {
	for sum := range table {
		table[sum] = uint8(min(127, math.Round(1.4*math.Sqrt(float64(sum)))))
	}
	return table
}()

func root(sum int16) cell { return cell(roots[int(sum)&(len(roots)-1)]) }

func signedRoot(sum int16) cell {
	sign := sum >> 15
	return (root(sum^sign-sign) ^ cell(sign) - cell(sign)) & 0xff
}
