package matrix

import (
	"math"
	"slices"
	"time"

	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/engine/rank"
	"github.com/nearset-search/nearset/internal/job/intermediate"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

const (
	// bandCells bounds the whole rows that are in memory at once.
	bandCells = 8 << 20

	// maxTileSide bounds the signatures that are loaded at once.
	maxTileSide = 1024

	// minSparseTile is the cells from which loading a tile's signatures is a small part of its cost.
	minSparseTile = 100 * 100

	// tiledCost is the cost of a pair from which storing its score is clearly
	// cheaper than computing it a second time.
	tiledCost = 200 * time.Nanosecond
)

// Grid is a matrix, and how it is cut: into bands of Height rows, and these into
// stored tiles of Width columns, unless Width is 0. The cut depends on the
// collections and the method alone, so that a job can resume on other workers.
type Grid struct {
	intermediate.Folder
	Owner    string        `json:"owner"` // the collection that has the model
	Column   index.Column  `json:"column"`
	PairCost time.Duration `json:"pair_cost"`
	Rows     images        `json:"rows"`
	Columns  images        `json:"columns"`
	Height   int           `json:"height"`
	Width    int           `json:"width,omitempty"`

	// Sparse says that only some of the rows are computed, which Rows counts.
	Sparse bool `json:"sparse,omitempty"`
}

// images is one side of a grid.
type images struct {
	Collection string `json:"collection"`
	Manifest   string `json:"manifest"`
	Count      int    `json:"count"`

	// Unsigned says that the index lacks the grid's column.
	Unsigned bool `json:"unsigned,omitempty"`
}

func newGrid(folder intermediate.Folder, owner string, chosen measure.Measure, rows, columns generation) Grid {
	side := func(g generation) images {
		stored, _ := g.Column(chosen.Column.Method)
		return images{g.collection, g.Name, g.Images, stored.ID != chosen.Column.ID}
	}
	return Grid{
		Folder: folder, Owner: owner, Column: chosen.Column, PairCost: max(chosen.Definition.PairCost, 1),
		Rows: side(rows), Columns: side(columns),
	}
}

// Band is rows of a grid that are read together: a range, or Only some of those in it.
type Band struct {
	rank.Range
	Only []int `json:"only,omitempty"`
}

// count is the number of rows that are read.
func (b Band) count() int {
	if b.Only != nil {
		return len(b.Only)
	}
	return b.Len()
}

// Within returns the grid of a collection against itself, and the bands that hold the
// wanted rows, which rise. Each band is to be read once.
func Within(folder intermediate.Folder, snapshot *index.Snapshot, chosen measure.Measure, wanted []int) (g Grid, bands []Band) {
	g = newGrid(folder, snapshot.Collection(), chosen, generationOf(snapshot), generationOf(snapshot))
	// Computing each pair of the collection once pays if half of its rows are wanted.
	if g.cut(); g.Width > 0 && 2*len(wanted) >= g.Rows.Count {
		for _, band := range g.bands() {
			if end, _ := slices.BinarySearch(wanted, band.To); end > 0 {
				bands, wanted = append(bands, Band{band.Range, wanted[:end]}), wanted[end:]
			}
		}
		return g, bands
	}
	g.Sparse = true
	g.Rows.Count = len(wanted)
	g.Width = 0
	g.cut()
	for rows := range slices.Chunk(wanted, g.Height) {
		bands = append(bands, Band{rank.Range{From: rows[0], To: rows[len(rows)-1] + 1}, rows})
	}
	return g, bands
}

// cut stores tiles only where they save work.
func (g *Grid) cut() {
	if g.PairCost >= tiledCost && g.cells() <= tasks.MaxCells {
		g.cutTiles()
		return
	}
	cells := min(int(partCost(g.Cost())/g.PairCost), bandCells)
	g.Height = max(1, min(cells/g.Columns.Count, maxTileSide))
}

func (g *Grid) cutTiles() {
	g.Width = 1 // so that Cost counts each pair once
	cells := max(1, float64(partCost(g.Cost())/g.PairCost))
	if g.Sparse {
		cells = max(cells, minSparseTile)
	}
	g.Height = evenly(g.Rows.Count, min(int(math.Sqrt(cells)), bandCells/max(g.Columns.Count, 1), maxTileSide))
	g.Width = g.Height
	if !g.symmetric() {
		g.Width = evenly(g.Columns.Count, min(int(cells)/g.Height, 4*maxTileSide))
	}
}

// partCost gives even a short job enough parts for its workers to end together.
func partCost(total time.Duration) time.Duration {
	return min(max(total/100, 40*time.Millisecond), 2*time.Second)
}

// evenly lowers size until count falls into parts of nearly one size.
func evenly(count, size int) int {
	parts := (count-1)/max(size, 1) + 1
	return (count-1)/parts + 1
}

func (g Grid) symmetric() bool { return g.Rows.Collection == g.Columns.Collection && !g.Sparse }

func (g Grid) cells() int64 { return int64(g.Rows.Count) * int64(g.Columns.Count) }

// Cost is the rough CPU time of all the grid's comparisons.
func (g Grid) Cost() time.Duration {
	cost := float64(g.cells()) * float64(g.PairCost)
	if g.symmetric() && g.Width > 0 {
		cost /= 2
	}
	return time.Duration(min(cost, 1<<62))
}

func (g Grid) bands() (bands []Band) {
	for _, rows := range split(g.Rows.Count, g.Height) {
		bands = append(bands, Band{Range: rows})
	}
	return bands
}

// bandBytes is the memory that one band's cells take.
func (g Grid) bandBytes() int64 { return 4 * int64(g.Height) * int64(g.Columns.Count) }

func split(count, size int) []rank.Range { return rank.Range{To: count}.Split(size) }
