// Package search answers queries: it turns their examples into signatures, has them
// ranked, and blends the rankings of several.
package search

import (
	"cmp"
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/engine/attribute"
	"github.com/nearset-search/nearset/internal/engine/inverted"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/engine/rank"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// Search answers a query, in this process, from a collection's newest generation.
func Search(ctx context.Context, resources *process.Resources, collection string, query tasks.Query) (tasks.Answer, error) {
	if err := cmp.Or(tasks.CheckName(collection), query.Validate()); err != nil {
		return tasks.Answer{}, err
	}
	return index.Read(ctx, resources.Indexes.Of(collection), func(snapshot *index.Snapshot) (tasks.Answer, error) {
		return answer(ctx, resources, snapshot, query, inProcess)
	})
}

// scanner returns the k best of a plan's rows for one of its examples, by the scores of pairs.
type scanner func(ctx context.Context, p *plan, example rank.Query, k int) ([]rank.Hit, error)

func inProcess(ctx context.Context, p *plan, example rank.Query, k int) ([]rank.Hit, error) {
	return p.BestForOne(ctx, example, p.rows, k)
}

// plan is how one query is searched.
type plan struct {
	rank.Ranker
	query tasks.Query
	scan  scanner
	rows  rank.Rows

	cheap     *measure.Measure // picks the shortlist, if the method needs one
	shortlist *tasks.Shortlist // set by reaching

	examples []rank.Query // the positive ones first
}

func newPlan(ctx context.Context, resources *process.Resources, snapshot *index.Snapshot, query tasks.Query, scan scanner) (*plan, error) {
	name := cmp.Or(methodOf(query), importedLike(query, snapshot.Manifest))
	chosen, err := measure.Choose(ctx, snapshot.Index(), snapshot.Manifest, name, query.Params)
	if err != nil {
		return nil, err
	}
	p := &plan{Ranker: rank.New(snapshot, chosen, resources.Budget), query: query, scan: scan}
	if p.rows.From, p.rows.To, err = snapshot.RowsWithPrefix(ctx, query.Prefix); err != nil {
		return nil, err
	}
	if p.rows.Only, err = attribute.Filter(ctx, snapshot, query.Where); err != nil {
		return nil, err
	}
	measures := []measure.Measure{chosen}
	if shortlist := rank.PlanShortlist(chosen.Definition, snapshot.Manifest, p.rows.Len(), tasks.DefaultK); shortlist != nil && !query.Exhaustive {
		cheap, err := measure.Choose(ctx, snapshot.Index(), snapshot.Manifest, shortlist.Method, nil)
		if err != nil {
			return nil, err
		}
		p.cheap = &cheap
		measures = append(measures, cheap)
	}
	return p, p.resolveExamples(ctx, resources, measures)
}

// reaching returns the plan with the shortlist and the lists that suit the best depth matches.
func (p *plan) reaching(ctx context.Context, depth int) (_ *plan, err error) {
	deep, scanDepth := *p, rank.Depth(p.Measure, depth)
	if p.cheap != nil {
		deep.shortlist = rank.PlanShortlist(p.Measure.Definition, p.Snapshot.Manifest, p.rows.Len(), depth)
	}
	if deep.shortlist != nil {
		deep.Ranker = deep.WithShortlist(*p.cheap, deep.shortlist.Size)
		scanDepth = deep.shortlist.Size
	}
	if !p.query.Exhaustive && inverted.PayForOneQuery(p.Snapshot.Len(), scanDepth) {
		deep.Ranker, err = deep.WithLists(ctx)
	}
	return &deep, err
}

// resolveExamples makes each example leave out the rows of them all.
func (p *plan) resolveExamples(ctx context.Context, resources *process.Resources, measures []measure.Measure) error {
	var ownRows []int
	for _, given := range slices.Concat(p.query.Positives(), p.query.Unlike) {
		example, err := resolve(ctx, resources, p.Snapshot, given, measures...)
		if err != nil {
			return err
		}
		p.examples = append(p.examples, example)
		ownRows = append(ownRows, example.Without...)
	}
	for i := range p.examples {
		p.examples[i].Without = ownRows
	}
	return nil
}

func answer(ctx context.Context, resources *process.Resources, snapshot *index.Snapshot, query tasks.Query, scan scanner) (tasks.Answer, error) {
	p, err := newPlan(ctx, resources, snapshot, query, scan)
	if err != nil {
		return tasks.Answer{}, err
	}
	found, err := p.page(ctx)
	if err != nil {
		return tasks.Answer{}, err
	}
	result := tasks.Answer{Method: p.Measure.Definition.Name, Generation: snapshot.Generation, Shortlist: found.shortlist, Approximate: found.approximate}
	hits := slices.DeleteFunc(found.hits, func(hit rank.Hit) bool { return hit.Score < query.MinScore })
	result.Matches, err = matchesOf(ctx, snapshot, hits)
	return result, err
}

func (p *plan) blends() bool { return len(p.examples) > 1 }

// best returns at least the k best rows for the query.
func (p *plan) best(ctx context.Context, k int) ([]rank.Hit, error) {
	if p.blends() {
		return p.blend(ctx, k)
	}
	return p.ranking(ctx, p.examples[0], k)
}

// ranking returns at least the k best rows for one example.
func (p *plan) ranking(ctx context.Context, example rank.Query, k int) ([]rank.Hit, error) {
	hits, err := p.scan(ctx, p, example, rank.Depth(p.Measure, k))
	if err != nil {
		return nil, err
	}
	return hits, p.Rerank(ctx, example, hits)
}

func matchesOf(ctx context.Context, snapshot *index.Snapshot, hits []rank.Hit) ([]tasks.Match, error) {
	entries, err := snapshot.EntriesAt(ctx, rank.RowsOf(hits))
	if err != nil {
		return nil, err
	}
	matches := make([]tasks.Match, len(hits))
	for i, hit := range hits {
		matches[i] = tasks.Match{Key: entries[i].Key, Score: hit.Score, Estimated: hit.Estimated}
	}
	return matches, nil
}
