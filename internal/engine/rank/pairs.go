package rank

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/nearset-search/nearset/internal/method"
)

// sliceCost is the work that a scan does between looks at its context.
const sliceCost = 10 * time.Millisecond

// byEveryPair compares each query with each row.
func (r Ranker) byEveryPair(ctx context.Context, queries []Query, rows Rows, count int, found candidatesFunc) error {
	loaded, leaders := make([]method.Signature, len(queries)), make([]*Leaders, len(queries))
	for i, query := range queries {
		loaded[i], leaders[i] = r.Measure.Load(query.Signature), r.Leaders(count)
	}
	var mu sync.Mutex
	compare := func(theirRows []int, theirs []method.Signature) {
		scores := make([]method.Score, len(theirs))
		for i, query := range loaded {
			for j, other := range theirs {
				scores[j] = query.Compare(other)
			}
			mu.Lock()
			for j, score := range scores {
				leaders[i].Offer(hitOf(theirRows[j], score))
			}
			mu.Unlock()
		}
	}
	err := r.inSlices(ctx, rows.Range, len(queries), func(ctx context.Context, slice Range) error {
		return r.inLoadedChunks(ctx, Rows{Range: slice, Only: rows.Only}, compare)
	})
	for i := 0; i < len(queries) && err == nil; i++ {
		err = found(i, leaders[i].candidates())
	}
	return err
}

// inLoadedChunks loads the signatures of rows, as few at a time as stay in the processor's cache.
func (r Ranker) inLoadedChunks(ctx context.Context, rows Rows, use func(rows []int, loaded []method.Signature)) error {
	const chunkRows = 128
	chunk, loaded := make([]int, 0, chunkRows), make([]method.Signature, 0, chunkRows)
	for span, err := range r.spans(ctx, rows) {
		if err != nil {
			return err
		}
		for row := span.From; row < span.To; row++ {
			chunk = append(chunk, row)
			loaded = append(loaded, r.Measure.Load(span.at(row)))
			if len(chunk) == chunkRows {
				use(chunk, loaded)
				chunk, loaded = chunk[:0], loaded[:0]
			}
		}
	}
	use(chunk, loaded)
	return nil
}

// Score compares the given rows with a query, and returns their hits in the same order.
// A row that has no signature scores 0.
func (r Ranker) Score(ctx context.Context, query Query, rows []int) ([]Hit, error) {
	stored, err := r.signaturesAt(ctx, rows)
	if err != nil {
		return nil, err
	}
	hits, loaded := make([]Hit, len(rows)), r.Measure.Load(query.Signature)
	return hits, r.inSlices(ctx, Range{To: len(rows)}, 1, func(_ context.Context, slice Range) error {
		for i := slice.From; i < slice.To; i++ {
			hits[i].Row = rows[i]
			if len(stored[i]) > 0 {
				hits[i] = hitOf(rows[i], loaded.Compare(r.Measure.Load(stored[i])))
			}
		}
		return nil
	})
}

// inSlices spreads the comparisons of some queries with a range over the budget's
// threads. A single slice is not worth waiting for one.
func (r Ranker) inSlices(ctx context.Context, whole Range, queries int, compare func(ctx context.Context, slice Range) error) error {
	size := max(1, int(sliceCost/max(r.Measure.Definition.PairCost*time.Duration(queries), 1)))
	if whole.Len() <= size {
		return compare(ctx, whole)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(r.budget.Threads())
	for _, slice := range whole.Split(size) {
		group.Go(func() error {
			return r.budget.Compute(ctx, 0, func(ctx context.Context) error { return compare(ctx, slice) })
		})
	}
	return group.Wait()
}
