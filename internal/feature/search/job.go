package search

import (
	"context"
	"fmt"
	"time"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/attribute"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/engine/rank"
	"github.com/nearset-search/nearset/internal/job/intermediate"
	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

const (
	batchPart runner.PartType[batchInput, []tasks.Answer] = "nearset:query:batch"
	scanPart  runner.PartType[scanInput, []rank.Hit]      = "nearset:query:scan"

	batchQueries = 32
	scanCost     = time.Second
)

type batchInput struct {
	Collection string `json:"collection"`
	Manifest   string `json:"manifest"`
	Queries    string `json:"queries"` // a key in the store, since they may hold uploads
}

type scanInput struct {
	Collection string       `json:"collection"`
	Manifest   string       `json:"manifest"`
	Column     index.Column `json:"column"`
	Rows       rank.Range   `json:"rows"`
	Where      []string     `json:"where,omitempty"`
	Count      int          `json:"count"`
	Query      rank.Query   `json:"query"`
}

// Register adds the handlers of query jobs and their parts.
func Register(rt *runner.Runtime, resources *process.Resources) {
	handlers := handlers{bulk: resources, interactive: resources.Interactive()}
	runner.HandleJob(rt, handlers.coordinate)
	runner.HandlePart(rt, batchPart, handlers.batch)
	runner.HandlePart(rt, scanPart, handlers.scan)
}

type handlers struct{ bulk, interactive *process.Resources }

func (h handlers) coordinate(ctx context.Context, run *runner.Run, request tasks.QueryRequest) (result tasks.QueryResult, err error) {
	run.Begin("searching", int64(len(request.Queries)))
	if run.Interactive() {
		result.Answers, err = index.Read(ctx, h.bulk.Indexes.Of(run.Collection), func(snapshot *index.Snapshot) ([]tasks.Answer, error) {
			return answerAll(ctx, h.interactive, snapshot, request.Queries, inProcess)
		})
	} else {
		result.Answers, err = intermediate.Pinned(ctx, h.bulk.Indexes, run, "", func(snapshot, _ *index.Snapshot) ([]tasks.Answer, error) {
			return h.spread(ctx, run, snapshot, request.Queries)
		})
	}
	if err == nil && len(result.Answers) == 1 && result.Answers[0].Error != "" {
		err = problem.Invalid("%s", result.Answers[0].Error)
	}
	return result, err
}

// answerAll lets a query that is itself at fault fail alone.
func answerAll(ctx context.Context, resources *process.Resources, snapshot *index.Snapshot, queries []tasks.Query, scan scanner) ([]tasks.Answer, error) {
	answers := make([]tasks.Answer, len(queries))
	for i, query := range queries {
		var err error
		if answers[i], err = answer(ctx, resources, snapshot, query, scan); err == nil {
			continue
		}
		if !problem.Is(err) || index.IsDamage(err) {
			return nil, err
		}
		answers[i] = tasks.Answer{Matches: []tasks.Match{}, Generation: snapshot.Generation, Error: err.Error()}
	}
	return answers, nil
}

// spread has the workers share many queries by batches, or a few by ranges of rows.
func (h handlers) spread(ctx context.Context, run *runner.Run, snapshot *index.Snapshot, queries []tasks.Query) ([]tasks.Answer, error) {
	group, err := run.Group(ctx, run.WorkPrefix()+"receipts/")
	if err != nil {
		return nil, err
	}
	if len(queries) <= batchQueries {
		return answerAll(ctx, h.bulk, snapshot, queries, spreadScanner(run, group))
	}
	return h.inBatches(ctx, run, group, snapshot, queries)
}

func (h handlers) inBatches(ctx context.Context, run *runner.Run, group *runner.Group, snapshot *index.Snapshot, queries []tasks.Query) ([]tasks.Answer, error) {
	answers := make([]tasks.Answer, len(queries))
	for first := 0; first < len(queries); first += batchQueries {
		input := batchInput{Collection: run.Collection, Manifest: snapshot.Name, Queries: fmt.Sprintf("%squeries/%d.json", run.WorkPrefix(), first)}
		if err := document.Write(ctx, h.bulk.Store, input.Queries, queries[first:min(first+batchQueries, len(queries))]); err != nil {
			return nil, err
		}
		err := runner.Spawn(ctx, group, batchPart, input, func(batch []tasks.Answer) error {
			run.Advance(int64(copy(answers[first:], batch)))
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return answers, group.Wait(ctx)
}

func (h handlers) batch(ctx context.Context, input batchInput) ([]tasks.Answer, error) {
	snapshot, err := h.bulk.Indexes.Of(input.Collection).SnapshotAt(ctx, input.Manifest)
	if err != nil {
		return nil, err
	}
	queries, err := document.Read[[]tasks.Query](ctx, h.bulk.Store, input.Queries)
	if err != nil {
		return nil, err
	}
	return answerAll(ctx, h.bulk, snapshot, queries, inProcess)
}

func spreadScanner(run *runner.Run, group *runner.Group) scanner {
	return func(ctx context.Context, p *plan, example rank.Query, k int) ([]rank.Hit, error) {
		if p.shortlist != nil || p.Measure.VectorLength() > 0 {
			return inProcess(ctx, p, example, k) // which is quicker than handing it out
		}
		pairCost := max(p.Measure.Definition.PairCost, 1)
		run.Begin("searching", int64(p.rows.Range.Len()))
		run.Estimate(time.Duration(p.rows.Len()) * pairCost)
		leaders := p.Leaders(k)
		for _, rows := range p.rows.Split(max(1, int(scanCost/pairCost))) {
			input := scanInput{Collection: run.Collection, Manifest: p.Snapshot.Name, Column: p.Measure.Column, Rows: rows, Where: p.query.Where, Count: k, Query: example}
			err := runner.Spawn(ctx, group, scanPart, input, func(hits []rank.Hit) error {
				for _, hit := range hits {
					leaders.Offer(hit)
				}
				run.Advance(int64(rows.Len()))
				return nil
			})
			if err != nil {
				return nil, err
			}
		}
		if err := group.Wait(ctx); err != nil {
			return nil, err
		}
		return leaders.Best(ctx, example, k)
	}
}

func (h handlers) scan(ctx context.Context, input scanInput) ([]rank.Hit, error) {
	x := h.bulk.Indexes.Of(input.Collection)
	snapshot, err := x.SnapshotAt(ctx, input.Manifest)
	if err != nil {
		return nil, err
	}
	chosen, err := measure.Of(ctx, x, input.Column)
	if err != nil {
		return nil, err
	}
	rows := rank.Rows{Range: input.Rows}
	if rows.Only, err = attribute.Filter(ctx, snapshot, input.Where); err != nil {
		return nil, err
	}
	return rank.New(snapshot, chosen, h.bulk.Budget).BestForOne(ctx, input.Query, rows, input.Count)
}
