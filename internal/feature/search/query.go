package search

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/registry"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// shortlistSize is how many images a costly method compares a query with: as many
// as it can in a quarter of a second, and no fewer than 2,000.
func shortlistSize(definition method.Definition) int {
	return max(2000, int(250*time.Millisecond/max(definition.PairCost, 1)))
}

// Shortlist says which of an index's methods picks the images that a costly one ranks
// for the best k, and how many. It is nil where all of them are compared.
func Shortlist(definition method.Definition, methods []string, images, k int) *tasks.Shortlist {
	size := max(shortlistSize(definition), k+tasks.MaxExamples)
	if registry.Cheap(definition) || images <= size {
		return nil
	}
	return &tasks.Shortlist{Method: cheapMethod(methods), Size: size}
}

// Search answers a query, in this process, from a collection's newest generation.
func Search(ctx context.Context, resources *process.Resources, collection string, query tasks.Query) (tasks.Answer, error) {
	if err := cmp.Or(tasks.CheckName(collection), query.Validate()); err != nil {
		return tasks.Answer{}, err
	}
	return index.Read(ctx, resources.Indexes.Of(collection), func(snapshot *index.Snapshot) (tasks.Answer, error) {
		return answer(ctx, resources, snapshot, query, Ranker.Scan)
	})
}

// scanner is Ranker.Scan, or something that spreads it over the workers.
type scanner func(r Ranker, ctx context.Context, probe Probe, rows Rows, count int) ([]Hit, error)

// plan is how one query is searched.
type plan struct {
	Ranker
	scan scanner
	rows Rows

	// With a shortlist, the first of an example's probes is the Ranker's and the
	// second is the scout's.
	scout     Ranker
	shortlist int

	examples []example // the positive ones first
	liked    int
}

func newPlan(ctx context.Context, resources *process.Resources, snapshot *index.Snapshot, query tasks.Query, scan scanner) (*plan, error) {
	chosen, err := measure.Choose(ctx, snapshot.Index(), snapshot.Manifest, query.Method, query.Params)
	if err != nil {
		return nil, err
	}
	p := &plan{Ranker: Ranker{snapshot, chosen, resources.Budget}, scan: scan, liked: len(query.Positives())}
	p.rows.From, p.rows.To = snapshot.Range(query.Prefix)
	measures := []measure.Measure{chosen}

	if list := Shortlist(chosen.Definition, measure.Methods(snapshot.Manifest), p.rows.Len(), query.K); list != nil && !query.Exhaustive {
		cheap, err := measure.Choose(ctx, snapshot.Index(), snapshot.Manifest, list.Method, nil)
		if err != nil {
			return nil, err
		}
		p.scout, p.shortlist, measures = Ranker{snapshot, cheap, resources.Budget}, list.Size, append(measures, cheap)
	}
	for _, given := range slices.Concat(query.Positives(), query.Unlike) {
		e, err := resolve(ctx, resources, snapshot, given, measures...)
		if err != nil {
			return nil, err
		}
		p.examples = append(p.examples, e)
	}
	return p, nil
}

func cheapMethod(methods []string) string {
	for _, name := range methods {
		if definition, _ := registry.Find(name); registry.Cheap(definition) {
			return name
		}
	}
	return registry.Fallback
}

func answer(ctx context.Context, resources *process.Resources, snapshot *index.Snapshot, query tasks.Query, scan scanner) (tasks.Answer, error) {
	p, err := newPlan(ctx, resources, snapshot, query, scan)
	if err != nil {
		return tasks.Answer{}, err
	}
	k := cmp.Or(query.K, tasks.DefaultK)
	var hits []Hit
	if len(p.examples) == 1 {
		hits, err = p.rank(ctx, p.examples[0], k)
	} else {
		hits, err = p.blend(ctx, k)
	}
	if err != nil {
		return tasks.Answer{}, err
	}
	result := tasks.Answer{Matches: []tasks.Match{}, Method: p.Measure.Definition.Name, Generation: snapshot.Generation}
	if p.shortlist > 0 {
		result.Shortlist = &tasks.Shortlist{Method: p.scout.Measure.Definition.Name, Size: p.shortlist}
	}
	for _, hit := range hits[:min(len(hits), k)] {
		if hit.Score >= query.MinScore {
			result.Matches = append(result.Matches, tasks.Match{Key: snapshot.Key(hit.Row), Score: hit.Score, Estimated: hit.Estimated})
		}
	}
	return result, nil
}

// rank returns at least the k best rows for one example.
func (p *plan) rank(ctx context.Context, e example, k int) ([]Hit, error) {
	hits, err := p.nearest(ctx, e, p.Depth(k))
	if err != nil {
		return nil, err
	}
	return hits, p.Finish(ctx, e.probes[0], hits)
}

// nearest returns the count rows that compare best with an example, without the
// query's own examples.
func (p *plan) nearest(ctx context.Context, e example, count int) (hits []Hit, err error) {
	if p.shortlist == 0 {
		hits, err = p.scan(p.Ranker, ctx, e.probes[0], p.rows, count+len(p.examples))
	} else if hits, err = p.scout.Scan(ctx, e.probes[1], p.rows, p.shortlist); err == nil {
		hits, err = p.Compare(ctx, e.probes[0], rowsOf(hits))
	}
	hits = slices.DeleteFunc(hits, func(hit Hit) bool {
		return slices.ContainsFunc(p.examples, func(e example) bool { return e.row == hit.Row })
	})
	return hits[:min(len(hits), count)], err
}

func rowsOf(hits []Hit) []int {
	rows := make([]int, len(hits))
	for i, hit := range hits {
		rows[i] = hit.Row
	}
	return rows
}
