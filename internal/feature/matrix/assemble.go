package matrix

import (
	"bufio"
	"context"
	"encoding/json"
	"image/png"

	"github.com/nearset-search/nearset/internal/feature/search"
	"github.com/nearset-search/nearset/internal/job/intermediate"
	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// assembly streams a matrix's pieces into its result files, a band at a time.
type assembly struct {
	*Engine
	run           *runner.Run
	plan          plan
	format        tasks.Format
	rows, columns *index.Snapshot

	result tasks.MatrixResult
}

func (a *assembly) publish(ctx context.Context) error {
	a.result = tasks.MatrixResult{
		Method: a.plan.Column.Method, Generation: a.rows.Generation, Rows: a.rows.Len(), Columns: a.columns.Len(), Top: a.plan.matches(),
		Files: tasks.MatrixFiles{Matrix: "matrix." + string(a.format), Keys: "keys.json"},
	}
	if scout := a.plan.Scout; scout != nil {
		a.result.Shortlist = &tasks.Shortlist{Method: scout.Column.Method, Size: a.plan.Shortlist}
	}
	if !a.plan.symmetric() {
		a.result.Against, a.result.Files.ColumnKeys = a.columns.Collection(), "column-keys.json"
		if err := a.publishKeys(ctx, a.result.Files.ColumnKeys, a.columns); err != nil {
			return err
		}
	}
	if err := a.publishKeys(ctx, a.result.Files.Keys, a.rows); err != nil {
		return err
	}
	if a.plan.Top > 0 {
		return a.publishTop(ctx)
	}
	return a.publishDense(ctx)
}

func (a *assembly) publishFile(ctx context.Context, name string, write func(*bufio.Writer) error) error {
	return intermediate.Publish(ctx, a.resources.Store, a.run.ResultKey(name), write)
}

func (a *assembly) publishKeys(ctx context.Context, name string, snapshot *index.Snapshot) error {
	return a.publishFile(ctx, name, func(w *bufio.Writer) error {
		return a.resources.Budget.Compute(ctx, 0, func(ctx context.Context) error {
			keys := make([]string, snapshot.Len())
			for row := range keys {
				keys[row] = snapshot.Key(row)
			}
			return json.NewEncoder(w).Encode(keys)
		})
	})
}

func (a *assembly) publishDense(ctx context.Context) error {
	heat := newHeatMap(a.rows.Len(), a.columns.Len())
	err := a.publishFile(ctx, a.result.Files.Matrix, func(w *bufio.Writer) error {
		var write rowWriter
		if a.format == tasks.CSV {
			write = csvGrid(w, a.rows, a.columns)
		} else {
			write = npyRows(w, "<f4", a.rows.Len(), a.columns.Len())
		}
		return a.resources.Budget.Hold(ctx, a.plan.BandBytes(), func(ctx context.Context) error {
			read := func(rows search.Rows) ([][]Cell, error) { return a.Cells(ctx, a.plan.Grid, Band{Rows: rows}) }
			return eachBand(ctx, a, read, func(first int, band [][]Cell) {
				for i, cells := range band {
					a.countEstimates(cells)
					heat.add(first+i, cells)
					write(first+i, cells)
				}
			})
		})
	})
	if err != nil {
		return err
	}
	a.result.Files.HeatMap = "heat-map.png"
	return a.publishFile(ctx, a.result.Files.HeatMap, func(w *bufio.Writer) error {
		return a.resources.Budget.Compute(ctx, 0, func(ctx context.Context) error {
			return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, heat.image())
		})
	})
}

func (a *assembly) publishTop(ctx context.Context) error {
	if a.format == tasks.CSV {
		return a.publishFile(ctx, a.result.Files.Matrix, func(w *bufio.Writer) error {
			return a.eachList(ctx, csvMatches(w, a.rows, a.columns))
		})
	}
	a.result.Files.Neighbours = "neighbours.npy"
	return a.publishFile(ctx, a.result.Files.Matrix, func(scores *bufio.Writer) error {
		return a.publishFile(ctx, a.result.Files.Neighbours, func(neighbours *bufio.Writer) error {
			writeScores := npyRows(scores, "<f4", a.rows.Len(), a.result.Top)
			writeColumns := npyRows(neighbours, "<i4", a.rows.Len(), a.result.Top)
			return a.eachList(ctx, func(row int, columns []uint32, cells []Cell) {
				writeScores(row, cells)
				writeColumns(row, columns)
			})
		})
	})
}

// eachList visits each row's matches in order.
func (a *assembly) eachList(ctx context.Context, visit func(row int, columns []uint32, cells []Cell)) error {
	columns, cells := make([]uint32, a.result.Top), make([]Cell, a.result.Top)
	read := func(rows search.Rows) ([]neighbour, error) {
		return a.neighbours.Read(ctx, topBand{a.plan.topSearch, rows})
	}
	return eachBand(ctx, a, read, func(row int, band []neighbour) {
		for ; len(band) > 0; row, band = row+1, band[len(cells):] {
			for i, n := range band[:len(cells)] {
				columns[i], cells[i] = uint32(n>>32), Cell(n)
			}
			a.countEstimates(cells)
			visit(row, columns, cells)
		}
	})
}

func eachBand[T any](ctx context.Context, a *assembly, read func(search.Rows) (T, error), use func(firstRow int, band T)) error {
	for _, rows := range split(a.plan.Rows.Count, a.plan.Height) {
		band, err := read(rows)
		if err != nil {
			return err
		}
		if err := a.resources.Budget.Compute(ctx, 0, func(ctx context.Context) error { use(rows.From, band); return nil }); err != nil {
			return err
		}
		a.run.Advance(int64(rows.Len()))
	}
	return nil
}

// countEstimates also clears their marks, which leaves plain float32 bits.
func (a *assembly) countEstimates(cells []Cell) {
	for i, cell := range cells {
		if cell&estimatedBit != 0 {
			a.result.Estimated++
			cells[i] &^= estimatedBit
		}
	}
}
