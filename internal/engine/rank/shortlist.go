package rank

import (
	"context"
	"time"

	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/registry"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// shortlist is a cheap method, which picks the rows that a costly one compares.
type shortlist struct {
	Ranker
	size int
}

// ShortlistSize is how many images a costly method compares a query with: as many
// as it can in a quarter of a second, and no fewer than 2,000.
func ShortlistSize(definition method.Definition) int {
	return max(2000, int(250*time.Millisecond/max(definition.PairCost, 1)))
}

// PlanShortlist says which of a generation's methods picks the images that a costly one
// ranks for the best k, and how many. It is nil where all of them are compared.
func PlanShortlist(definition method.Definition, generation index.Manifest, images, k int) *tasks.Shortlist {
	size := max(ShortlistSize(definition), k+tasks.MaxExamples)
	if registry.Cheap(definition) || images <= size {
		return nil
	}
	for _, name := range measure.Methods(generation) {
		if other, err := registry.Find(name); err == nil && registry.Cheap(other) {
			return &tasks.Shortlist{Method: name, Size: size}
		}
	}
	return &tasks.Shortlist{Method: registry.Fallback, Size: size}
}

// WithShortlist returns a ranker that compares a query only with the size rows that
// are best by cheap. Its queries need a ShortlistSignature.
func (r Ranker) WithShortlist(cheap measure.Measure, size int) Ranker {
	r.shortlist = &shortlist{New(r.Snapshot, cheap, r.budget), size}
	return r
}

func (r Ranker) fromShortlist(ctx context.Context, queries []Query, rows Rows, found candidatesFunc) error {
	cheap := make([]Query, len(queries))
	for i, query := range queries {
		cheap[i] = Query{Signature: query.ShortlistSignature, Digest: query.Digest}
	}
	lists, err := r.shortlist.Best(ctx, cheap, rows, r.shortlist.size)
	if err != nil {
		return err
	}
	for i, list := range lists {
		hits, err := r.Score(ctx, queries[i], RowsOf(list))
		if err != nil {
			return err
		}
		if err := found(i, hits); err != nil {
			return err
		}
	}
	return nil
}
