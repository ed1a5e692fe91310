package matrix

import (
	"context"
	"math"

	"golang.org/x/sync/errgroup"

	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/engine/rank"
	"github.com/nearset-search/nearset/internal/job/intermediate"
	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/method"
)

// Cell is the bits of a float32 score, whose sign bit marks an estimate.
type Cell = uint32

const estimatedBit = 1 << 31

func cellOf(score method.Score) Cell {
	cell := math.Float32bits(score.Value) &^ estimatedBit
	if score.Estimated {
		cell |= estimatedBit
	}
	return cell
}

// HitOf reads the cell of a column.
func HitOf(column int, cell Cell) rank.Hit {
	return rank.Hit{Row: column, Score: math.Float32frombits(cell &^ estimatedBit), Estimated: cell&estimatedBit != 0}
}

// tile is a rectangle of a grid, stored row after row. A symmetric grid has none
// below its diagonal.
type tile struct {
	Rows    Band       `json:"rows"`
	Columns rank.Range `json:"columns"`
	Grid    `json:"grid"`
}

func (g Grid) tile(band Band, columns rank.Range) tile {
	if !g.Sparse {
		band.Only = nil
	}
	return tile{band, columns, g}
}

func (t tile) diagonal() bool { return t.symmetric() && t.Rows.Range == t.Columns }

// Prepare has the workers make the signatures and tiles that some bands of a grid need.
func (e *Engine) Prepare(ctx context.Context, run *runner.Run, g Grid, bands []Band) error {
	if err := e.signAgain(ctx, run, g); err != nil || g.Width == 0 {
		return err
	}
	if g.symmetric() {
		bands = g.bands() // each holds cells of the others
	}
	// The diagonal's tiles are half the work, so they even out the end.
	var whole, halves []intermediate.Order[tile]
	for _, rows := range bands {
		for _, columns := range split(g.Columns.Count, g.Width) {
			if t := g.tile(rows, columns); t.diagonal() {
				halves = append(halves, intermediate.Order[tile]{Input: t, Units: rows.Len() * (rows.Len() - 1) / 2})
			} else if !g.symmetric() || rows.From < columns.From {
				whole = append(whole, intermediate.Order[tile]{Input: t, Units: rows.count() * columns.Len()})
			}
		}
	}
	return e.tiles.MakeAll(ctx, run, "comparing by "+g.Column.Method, append(whole, halves...))
}

func (e *Engine) computeTile(ctx context.Context, t tile) ([]Cell, error) {
	chosen, err := e.measure(ctx, t.Grid)
	if err != nil {
		return nil, err
	}
	rows, err := e.bandSignatures(ctx, t.Grid, t.Rows)
	if err != nil {
		return nil, err
	}
	columns, err := e.signatures(ctx, t.Grid, t.Grid.Columns, t.Columns)
	if err != nil {
		return nil, err
	}
	width := len(columns)
	cells := make([]Cell, len(rows)*width)
	return cells, e.resources.Budget.Compute(ctx, 0, func(ctx context.Context) error {
		others := load(chosen, columns)
		for i := 0; i < len(rows) && ctx.Err() == nil; i++ {
			row := cells[i*width:][:width]
			if !t.diagonal() {
				compare(load(chosen, rows[i:i+1])[0], others, row)
				continue
			}
			compare(others[i], others[i:], row[i:])
			for j := range i {
				row[j] = cells[j*width+i]
			}
		}
		return ctx.Err()
	})
}

func load(chosen measure.Measure, stored [][]byte) []method.Signature {
	loaded := make([]method.Signature, len(stored))
	for i := range loaded {
		if len(stored[i]) > 0 {
			loaded[i] = chosen.Load(stored[i])
		}
	}
	return loaded
}

// compare leaves at 0 the cells of an image that has no signature.
func compare(one method.Signature, others []method.Signature, cells []Cell) {
	for j, other := range others {
		if one != nil && other != nil {
			cells[j] = cellOf(one.Compare(other))
		}
	}
}

// EachRow visits the cells of a prepared band's rows in order, within the budget.
func (e *Engine) EachRow(ctx context.Context, g Grid, rows Band, visit func(ctx context.Context, i int, cells []Cell) error) error {
	return e.resources.Budget.Hold(ctx, g.bandBytes(), func(ctx context.Context) error {
		band, err := e.readCells(ctx, g, rows)
		if err != nil {
			return err
		}
		return e.resources.Budget.Compute(ctx, 0, func(ctx context.Context) error {
			for i, cells := range band {
				if err := visit(ctx, i, cells); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

// readCells returns a prepared band's cells, row by row.
func (e *Engine) readCells(ctx context.Context, g Grid, rows Band) ([][]Cell, error) {
	band := make([][]Cell, rows.count())
	for i := range band {
		band[i] = make([]Cell, g.Columns.Count)
	}
	if g.Width == 0 {
		return band, e.computeBand(ctx, g, rows, band)
	}
	const transfers = 8
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(transfers)
	for _, columns := range split(g.Columns.Count, g.Width) {
		group.Go(func() error { return e.copyTile(ctx, g.tile(rows, columns), rows, band) })
	}
	return band, group.Wait()
}

func (e *Engine) copyTile(ctx context.Context, t tile, rows Band, band [][]Cell) error {
	stored := t
	down, across := t.Columns.Len(), 1
	if t.symmetric() && t.Columns.From < t.Rows.From {
		stored = t.tile(Band{Range: t.Columns}, t.Rows.Range)
		down, across = 1, t.Rows.Len()
	}
	cells, err := e.tiles.Read(ctx, stored)
	if err != nil {
		return err
	}
	return e.resources.Budget.Compute(ctx, 0, func(ctx context.Context) error {
		for i, row := range band {
			if !t.Sparse && rows.Only != nil {
				i = rows.Only[i] - rows.From
			}
			for j := range t.Columns.Len() {
				row[t.Columns.From+j] = cells[i*down+j*across]
			}
		}
		return nil
	})
}

func (e *Engine) computeBand(ctx context.Context, g Grid, rows Band, band [][]Cell) error {
	chosen, err := e.measure(ctx, g)
	if err != nil {
		return err
	}
	stored, err := e.bandSignatures(ctx, g, rows)
	if err != nil {
		return err
	}
	var loaded []method.Signature
	for _, columns := range split(g.Columns.Count, maxTileSide) {
		theirs, err := e.signatures(ctx, g, g.Columns, columns)
		if err != nil {
			return err
		}
		err = e.resources.Budget.Compute(ctx, 0, func(ctx context.Context) error {
			if loaded == nil {
				loaded = load(chosen, stored)
			}
			others := load(chosen, theirs)
			for i, row := range band {
				compare(loaded[i], others, row[columns.From:])
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
