// Package matrix scores every image of a collection against every other, or against
// those of another collection, in parts that the workers share.
package matrix

import (
	"cmp"
	"context"

	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/job/intermediate"
	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// Engine computes matrices on one worker.
type Engine struct {
	resources *process.Resources

	signed     intermediate.Type[signing, byte]
	tiles      intermediate.Type[tile, Cell]
	neighbours intermediate.Type[topBand, neighbour]
}

// Register adds the handlers of matrix jobs and their parts.
func Register(rt *runner.Runtime, resources *process.Resources) *Engine {
	e := &Engine{resources: resources}
	e.signed = intermediate.Handle(rt, resources.Store, "nearset:matrix:sign", e.sign)
	e.tiles = intermediate.Handle(rt, resources.Store, "nearset:matrix:tile", e.computeTile)
	e.neighbours = intermediate.Handle(rt, resources.Store, "nearset:matrix:top", e.findNeighbours)
	runner.HandleJob(rt, e.coordinate)
	return e
}

// Check refuses a request that the collections, as they now are, rule out.
func Check(ctx context.Context, indexes *index.Library, collection string, request tasks.MatrixRequest) error {
	if err := cmp.Or(tasks.CheckName(collection), request.Validate()); err != nil {
		return err
	}
	var sides [2]generation
	for i, name := range []string{collection, cmp.Or(request.Against, collection)} {
		manifest, err := indexes.Of(name).Latest(ctx)
		if err != nil {
			return err
		}
		sides[i] = generation{name, manifest}
	}
	_, err := newPlan(ctx, indexes, intermediate.Folder{}, sides[0], sides[1], request)
	return err
}

func (e *Engine) coordinate(ctx context.Context, run *runner.Run, request tasks.MatrixRequest) (tasks.MatrixResult, error) {
	return intermediate.Pinned(ctx, e.resources.Indexes, run, request.Against, func(rows, columns *index.Snapshot) (tasks.MatrixResult, error) {
		p, err := newPlan(ctx, e.resources.Indexes, intermediate.FolderOf(run), generationOf(rows), generationOf(columns), request)
		if err != nil {
			return tasks.MatrixResult{}, err
		}
		run.Estimate(p.cost)
		if err := e.compute(ctx, run, p); err != nil {
			return tasks.MatrixResult{}, err
		}
		a := assembly{Engine: e, run: run, plan: p, format: cmp.Or(request.Format, tasks.NPY), rows: rows, columns: columns}
		run.Begin("assembling", int64(rows.Len()))
		err = a.publish(ctx)
		return a.result, err
	})
}

func (e *Engine) compute(ctx context.Context, run *runner.Run, p plan) error {
	if p.ShortlistGrid != nil {
		if err := e.signAgain(ctx, run, *p.ShortlistGrid); err != nil {
			return err
		}
	}
	if err := e.Prepare(ctx, run, p.Grid, p.bands()); err != nil || p.Top == 0 {
		return err
	}
	var orders []intermediate.Order[topBand]
	for _, rows := range split(p.Rows.Count, p.Height) {
		orders = append(orders, intermediate.Order[topBand]{Input: topBand{p.topSearch, rows}, Units: rows.Len()})
	}
	return e.neighbours.MakeAll(ctx, run, "ranking", orders)
}
