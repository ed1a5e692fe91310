package matrix

import (
	"bufio"
	"context"
	"encoding/json"
	"image/png"

	"github.com/nearset-search/nearset/internal/engine/rank"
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

	rowKeys, columnKeys []string

	result tasks.MatrixResult
}

func (a *assembly) publish(ctx context.Context) error {
	if err := a.readKeys(ctx); err != nil {
		return err
	}
	a.result = tasks.MatrixResult{
		Method: a.plan.Column.Method, Generation: a.rows.Generation, Rows: a.rows.Len(), Columns: a.columns.Len(), Top: a.plan.matches(),
		Files: tasks.MatrixFiles{Matrix: "matrix." + string(a.format), Keys: "keys.json"},
	}
	if cheap := a.plan.ShortlistGrid; cheap != nil {
		a.result.Shortlist = &tasks.Shortlist{Method: cheap.Column.Method, Size: a.plan.Shortlist}
	}
	if !a.plan.symmetric() {
		a.result.Against, a.result.Files.ColumnKeys = a.columns.Collection(), "column-keys.json"
		if err := a.publishKeys(ctx, a.result.Files.ColumnKeys, a.columnKeys); err != nil {
			return err
		}
	}
	if err := a.publishKeys(ctx, a.result.Files.Keys, a.rowKeys); err != nil {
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

func (a *assembly) readKeys(ctx context.Context) (err error) {
	a.rowKeys, err = a.rows.Keys(ctx, 0, a.rows.Len())
	a.columnKeys = a.rowKeys
	if err == nil && !a.plan.symmetric() {
		a.columnKeys, err = a.columns.Keys(ctx, 0, a.columns.Len())
	}
	return err
}

func (a *assembly) publishKeys(ctx context.Context, name string, keys []string) error {
	return a.publishFile(ctx, name, func(w *bufio.Writer) error {
		return a.resources.Budget.Compute(ctx, 0, func(context.Context) error { return json.NewEncoder(w).Encode(keys) })
	})
}

func (a *assembly) publishDense(ctx context.Context) error {
	heat := newHeatMap(a.rows.Len(), a.columns.Len())
	err := a.publishFile(ctx, a.result.Files.Matrix, func(w *bufio.Writer) error {
		var write rowWriter
		if a.format == tasks.CSV {
			write = csvGrid(w, a.rowKeys, a.columnKeys)
		} else {
			write = npyRows(w, "<f4", a.rows.Len(), a.columns.Len())
		}
		for _, band := range a.plan.bands() {
			err := a.EachRow(ctx, a.plan.Grid, band, func(_ context.Context, i int, cells []Cell) error {
				a.countEstimates(cells)
				heat.add(band.From+i, cells)
				write(band.From+i, cells)
				return nil
			})
			if err != nil {
				return err
			}
			a.run.Advance(int64(band.Len()))
		}
		return nil
	})
	if err != nil {
		return err
	}
	return a.publishHeatMap(ctx, heat)
}

func (a *assembly) publishHeatMap(ctx context.Context, heat *heatMap) error {
	a.result.HeatScale = heat.scale()
	a.result.Files.HeatMap = "heat-map.png"
	a.result.Files.HeatScores = "heat-scores.npy"
	if err := a.publishFile(ctx, a.result.Files.HeatScores, heat.writeFirsts); err != nil {
		return err
	}
	return a.publishFile(ctx, a.result.Files.HeatMap, func(w *bufio.Writer) error {
		return a.resources.Budget.Compute(ctx, 0, func(ctx context.Context) error {
			return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, heat.image(a.result.HeatScale))
		})
	})
}

func (a *assembly) publishTop(ctx context.Context) error {
	ranker, err := a.ranker(ctx, a.plan.topSearch)
	if err != nil {
		return err
	}
	a.result.Approximate = ranker.Approximation(rank.All(a.columns))
	if a.format == tasks.CSV {
		return a.publishFile(ctx, a.result.Files.Matrix, func(w *bufio.Writer) error {
			return a.eachList(ctx, csvMatches(w, a.rowKeys, a.columnKeys))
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
	for _, band := range a.plan.bands() {
		found, err := a.neighbours.Read(ctx, topBand{a.plan.topSearch, band.Range})
		if err != nil {
			return err
		}
		err = a.resources.Budget.Compute(ctx, 0, func(context.Context) error {
			for i := range band.Len() {
				for place, n := range found[i*len(cells):][:len(cells)] {
					columns[place], cells[place] = uint32(n>>32), Cell(n)
				}
				a.countEstimates(cells)
				visit(band.From+i, columns, cells)
			}
			return nil
		})
		if err != nil {
			return err
		}
		a.run.Advance(int64(band.Len()))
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
