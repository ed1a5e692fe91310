package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/nearset-search/nearset/internal/feature/matrix"
	"github.com/nearset-search/nearset/tasks"
)

type matrixCommand struct {
	Collection string `arg:"" help:"The collection of the rows."`
	Against    string `placeholder:"C2" help:"Take the columns from this collection."`
	methodFlags
	Top        *int   `placeholder:"K" help:"Keep only each image's K best scores."`
	Rerank     bool   `help:"With --top, re-rank each image's matches as a query does. Better matches, at many times the cost."`
	Exhaustive bool   `help:"With --top, compare every pair, however costly the method."`
	Out        string `placeholder:"FILE" help:"Save the scores as .npy or .csv, with the keys and a heat map beside them."`
	detachable
}

func (matrixCommand) Help() string {
	return `Examples:

	nearset matrix photos --method tnm --out tnm.npy
	nearset matrix photos --top 20 --out neighbours.csv
	nearset matrix uploads --against photos --out scores.csv`
}

func (c matrixCommand) Run(a *app) error {
	request, err := c.request()
	if err = cmp.Or(err, c.checkOut(c.Out), a.openStore()); err != nil {
		return err
	}
	if err := matrix.Check(a.ctx, a.resources.Indexes, c.Collection, request); err != nil {
		return err
	}
	return runJob(a, c.detachable, c.Collection, request, func(job started, result tasks.MatrixResult) error {
		if files := result.Files; c.Out != "" {
			downloads := append(beside(c.Out, files.Keys, files.ColumnKeys, files.Neighbours, files.HeatMap), download{files.Matrix, c.Out})
			if err := a.save(job.Job, downloads); err != nil {
				return err
			}
		}
		return c.report(a, job, result)
	})
}

func (c matrixCommand) request() (request tasks.MatrixRequest, err error) {
	request = tasks.MatrixRequest{Against: c.Against, Method: c.Method, Rerank: c.Rerank, Exhaustive: c.Exhaustive}
	if c.Top != nil {
		request.Top = *c.Top
		if request.Top < 1 {
			return request, fmt.Errorf("--top must be from 1 to %d, not %d", tasks.MaxK, request.Top)
		}
	}
	if c.Out != "" {
		request.Format = formatOf(c.Out)
		if request.Format != tasks.NPY && request.Format != tasks.CSV {
			return request, fmt.Errorf("--out %s must end in .npy or .csv", c.Out)
		}
	}
	request.Params, err = tasks.ParseParams(c.Param)
	return request, err
}

func (c matrixCommand) report(a *app, job started, result tasks.MatrixResult) error {
	var keys, columnKeys bytes.Buffer
	if a.JSON {
		err := a.copyResult(&keys, job.Job, result.Files.Keys)
		if result.Files.ColumnKeys != "" {
			err = cmp.Or(err, a.copyResult(&columnKeys, job.Job, result.Files.ColumnKeys))
		}
		if err != nil {
			return err
		}
	}
	return show(a, struct {
		started
		tasks.MatrixResult
		Keys       json.RawMessage `json:"keys"`
		ColumnKeys json.RawMessage `json:"column_keys,omitempty"`
	}{job, result, keys.Bytes(), columnKeys.Bytes()}, func(t *table) {
		noteApproximation(result.Approximate)
		if list := result.Shortlist; list != nil {
			note("%s ranked each image's best %d matches by %s; --exhaustive compares every pair.", result.Method, list.Size, list.Method)
		}
		t.row(fmt.Sprintf("%s: %d × %d scores by %s, %d of them estimated, in %s", c.Collection,
			result.Rows, cmp.Or(result.Top, result.Columns), result.Method, result.Estimated, cmp.Or(c.Out, a.stored(job.Job, result.Files.Matrix))))
	})
}
