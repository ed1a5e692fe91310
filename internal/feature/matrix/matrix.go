// Package matrix scores every image of a collection against every other, or against
// those of another collection, in parts that the workers share.
package matrix

import (
	"cmp"
	"context"

	"github.com/nearset-search/nearset/internal/engine/host"
	"github.com/nearset-search/nearset/internal/job/jobs"
	"github.com/nearset-search/nearset/internal/job/piece"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// Engine computes matrices on one worker.
type Engine struct {
	host *host.Host

	signed     piece.Type[signing, byte]
	tiles      piece.Type[tile, Cell]
	neighbours piece.Type[topBand, neighbour]
}

// Register adds the handlers of matrix jobs and their parts.
func Register(rt *jobs.Runtime, h *host.Host) *Engine {
	e := &Engine{host: h}
	e.signed = piece.Handle(rt, h.Store, "nearset:matrix:sign", e.sign)
	e.tiles = piece.Handle(rt, h.Store, "nearset:matrix:tile", e.computeTile)
	e.neighbours = piece.Handle(rt, h.Store, "nearset:matrix:top", e.findNeighbours)
	jobs.HandleJob(rt, e.coordinate)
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
	_, err := newPlan(ctx, indexes, piece.Folder{}, sides[0], sides[1], request)
	return err
}

func (e *Engine) coordinate(ctx context.Context, run *jobs.Run, request tasks.MatrixRequest) (tasks.MatrixResult, error) {
	return piece.Pinned(ctx, e.host.Indexes, run, request.Against, func(rows, columns *index.Snapshot) (tasks.MatrixResult, error) {
		p, err := newPlan(ctx, e.host.Indexes, piece.FolderOf(run), generationOf(rows), generationOf(columns), request)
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

func (e *Engine) compute(ctx context.Context, run *jobs.Run, p plan) error {
	if p.Scout != nil {
		if err := e.signAgain(ctx, run, *p.Scout); err != nil {
			return err
		}
	}
	if err := e.Prepare(ctx, run, p.Grid, p.bands()); err != nil || p.Top == 0 {
		return err
	}
	var orders []piece.Order[topBand]
	for _, rows := range split(p.Rows.Count, p.Height) {
		orders = append(orders, piece.Order[topBand]{Input: topBand{p.topSearch, rows}, Units: rows.Len()})
	}
	return e.neighbours.MakeAll(ctx, run, "ranking", orders)
}
