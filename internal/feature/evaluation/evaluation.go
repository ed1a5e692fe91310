// Package evaluation measures how well methods find the other images of an image's class.
package evaluation

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/gonum/floats"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/feature/matrix"
	"github.com/nearset-search/nearset/internal/job/intermediate"
	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// maxPairs bounds the queries times the images that each ranks.
const maxPairs = 10_000_000_000

type evaluator struct {
	*process.Resources
	matrices *matrix.Engine
	rankings intermediate.Type[ranking, float64]
}

// Register adds the handlers of evaluation jobs and their parts.
func Register(rt *runner.Runtime, resources *process.Resources, matrices *matrix.Engine) {
	e := &evaluator{Resources: resources, matrices: matrices}
	e.rankings = intermediate.Handle(rt, resources.Store, "nearset:evaluation:rank", e.rank)
	runner.HandleJob(rt, func(ctx context.Context, run *runner.Run, request tasks.EvaluationRequest) (tasks.EvaluationResult, error) {
		return intermediate.Pinned(ctx, resources.Indexes, run, "", func(snapshot, _ *index.Snapshot) (tasks.EvaluationResult, error) {
			return e.coordinate(ctx, run, snapshot, request)
		})
	})
}

// Check refuses a request that the collection, as it now is, rules out.
func Check(ctx context.Context, indexes *index.Library, collection string, request tasks.EvaluationRequest) error {
	if err := cmp.Or(tasks.CheckName(collection), request.Validate()); err != nil {
		return err
	}
	snapshot, err := indexes.Of(collection).Snapshot(ctx)
	if err == nil {
		_, _, err = plan(ctx, intermediate.Folder{}, snapshot, request)
	}
	return err
}

// trial is one method's grid, and the bands that hold the queries.
type trial struct {
	matrix.Grid
	bands []matrix.Band
}

// plan returns the classes, and a trial for each method.
func plan(ctx context.Context, folder intermediate.Folder, snapshot *index.Snapshot, request tasks.EvaluationRequest) (c classes, trials []trial, err error) {
	measures, err := chooseMeasures(ctx, snapshot, request)
	if err != nil {
		return c, nil, err
	}
	signed, err := rowsWithVectors(ctx, snapshot, measures)
	if err != nil {
		return c, nil, err
	}
	if c, err = classify(ctx, snapshot, *cmp.Or(request.Labels, &tasks.Labels{Folders: true}), signed); err != nil {
		return c, nil, err
	}
	queries := c.queries(request.Queries)
	if int64(len(queries))*int64(snapshot.Len()) > maxPairs {
		return c, nil, problem.Invalid("ranking %d images for each of %d queries is over the limit of %s pairs; take a sample, with --queries",
			snapshot.Len(), len(queries), humanize.Comma(maxPairs))
	}
	for _, chosen := range measures {
		grid, bands := matrix.Within(folder, snapshot, chosen, queries)
		trials = append(trials, trial{grid, bands})
	}
	return c, trials, nil
}

func (e *evaluator) coordinate(ctx context.Context, run *runner.Run, snapshot *index.Snapshot, request tasks.EvaluationRequest) (result tasks.EvaluationResult, err error) {
	c, trials, err := plan(ctx, intermediate.FolderOf(run), snapshot, request)
	if err != nil {
		return result, err
	}
	var cost time.Duration
	for _, t := range trials {
		cost += t.Cost()
	}
	run.Estimate(cost)
	common := ranking{Classes: fmt.Sprintf("%sclasses-%d.json", run.WorkPrefix(), snapshot.Generation), Cutoffs: cutoffsWith(request.K)}
	if err := document.Write(ctx, e.Store, common.Classes, c.of); err != nil {
		return result, err
	}

	const listedKeys = 100
	result = tasks.EvaluationResult{
		Generation: snapshot.Generation, Images: snapshot.Len(), Unlabelled: c.unlabelled, Alone: c.alone, Unsigned: c.unsigned,
		Unmatched: len(c.unmatched), UnmatchedKeys: c.unmatched[:min(len(c.unmatched), listedKeys)],
	}
	for _, t := range trials {
		common.Grid = t.Grid
		measured, err := e.evaluate(ctx, run, c, common, t.bands)
		if err != nil {
			return result, err
		}
		result.Methods = append(result.Methods, measured)
	}
	result.MethodEvaluation = result.Methods[0]
	run.Phase("plotting")
	result.Files, err = e.publishPlots(ctx, run, result.Methods)
	return result, err
}

// evaluate adds the queries' measures up in the order of their rows, so that the
// sums round alike on every run.
func (e *evaluator) evaluate(ctx context.Context, run *runner.Run, c classes, input ranking, bands []matrix.Band) (result tasks.MethodEvaluation, err error) {
	var orders []intermediate.Order[ranking]
	for _, input.Band = range bands {
		orders = append(orders, intermediate.Order[ranking]{Input: input, Units: len(input.Band.Only)})
	}
	if err := e.matrices.Prepare(ctx, run, input.Grid, bands); err != nil {
		return result, err
	}
	if err := e.rankings.MakeAll(ctx, run, "ranking by "+input.Column.Method, orders); err != nil {
		return result, err
	}

	size := input.Cutoffs.rowSize()
	total := make([]float64, size)
	byClass := make([]float64, size*len(c.names))
	for _, order := range orders {
		rows, err := e.rankings.Read(ctx, order.Input)
		if err != nil {
			return result, err
		}
		for i, query := range order.Input.Band.Only {
			floats.Add(total, rows[i*size:][:size])
			floats.Add(byClass[int(c.of[query])*size:][:size], rows[i*size:][:size])
		}
	}
	result = tasks.MethodEvaluation{Method: input.Column.Method, Retrieval: input.Cutoffs.mean(total), Estimated: int64(total[atEstimated])}
	for class, name := range c.names {
		if sum := byClass[class*size:][:size]; sum[atQueries] > 0 {
			result.Classes = append(result.Classes, tasks.ClassEvaluation{Class: name, Retrieval: input.Cutoffs.mean(sum)})
		}
	}
	return result, nil
}
