// Package search ranks a collection's images by their likeness to examples.
// Queries, nearest-neighbour matrices and evaluations all rank through Ranker.
package search

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/nearset-search/nearset/internal/base/budget"
	"github.com/nearset-search/nearset/internal/base/vector"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/store/index"
)

const (
	// roundingMargin is how many extra rows a scan of dot products keeps, because
	// they order pairs as Compare does only up to rounding.
	roundingMargin = 32

	// widening is how many times more rows a scan keeps, after one that kept too few.
	widening = 8

	// sliceCost is the work that a scan does between looks at its context.
	sliceCost = 10 * time.Millisecond
)

// Ranker ranks the images of one generation by one method.
type Ranker struct {
	Snapshot *index.Snapshot
	Measure  measure.Measure
	Budget   *budget.Budget
}

// Rows is the rows From ≤ row < To.
type Rows struct {
	From int `json:"from"`
	To   int `json:"to"`
}

// Len is the number of rows.
func (r Rows) Len() int { return r.To - r.From }

// Probe returns an indexed image as a probe.
func (r Ranker) Probe(ctx context.Context, row int) (Probe, error) {
	signature, err := r.Snapshot.Signature(ctx, r.Measure.Column, row)
	return Probe{Signature: signature, Digest: r.Snapshot.Entry(row).Digest}, err
}

// Depth is how many of the best hits Finish needs, to get the first k right.
func (r Ranker) Depth(k int) int {
	if reranker, ok := r.Measure.Method.(method.Reranker); ok {
		return max(k, reranker.PoolSize())
	}
	return k
}

// Scan returns the count rows that compare best with the probe, best first.
func (r Ranker) Scan(ctx context.Context, probe Probe, rows Rows, count int) ([]Hit, error) {
	if _, ok := r.Measure.Method.(method.Embedding); ok {
		return r.scanVectors(ctx, probe, rows, count)
	}
	var mu sync.Mutex
	leaders, query := r.Leaders(probe, count), r.Measure.Load(probe.Signature)
	err := r.inSlices(ctx, rows.Len(), func(ctx context.Context, from, to int) error {
		best := r.Leaders(probe, count)
		mu.Lock()
		best.floor = leaders.floor
		mu.Unlock()
		for span, err := range r.Snapshot.Signatures(ctx, r.Measure.Column, rows.From+from, rows.From+to) {
			if err != nil {
				return err
			}
			for i := range span.Len() {
				score := query.Compare(r.Measure.Load(span.At(i)))
				best.Offer(Hit{Row: span.First + i, Score: score.Value, Estimated: score.Estimated})
			}
		}
		mu.Lock()
		defer mu.Unlock()
		for _, hit := range best.hits {
			leaders.Offer(hit)
		}
		return nil
	})
	return leaders.Hits(), err
}

func (r Ranker) scanVectors(ctx context.Context, probe Probe, rows Rows, count int) ([]Hit, error) {
	var nearest []vector.Hit
	// Equal signatures go by the tie order, so none of the last place's may be cut off.
	for keep := count + roundingMargin; ; keep *= widening {
		best := vector.NewBest(probe.Signature, keep)
		for span, err := range r.Snapshot.Signatures(ctx, r.Measure.Column, rows.From, rows.To) {
			if err != nil {
				return nil, err
			}
			best.Scan(span.Packed(), int32(span.First))
		}
		if nearest = best.Hits(); len(nearest) < keep || nearest[keep-1].Dot < nearest[count-1].Dot {
			break
		}
	}
	var candidates []int
	for _, hit := range nearest {
		candidates = append(candidates, int(hit.Row))
	}
	hits, err := r.Compare(ctx, probe, candidates)
	return hits[:min(len(hits), count)], err
}

// Compare scores the given rows against the probe, best first.
func (r Ranker) Compare(ctx context.Context, probe Probe, rows []int) ([]Hit, error) {
	hits, query := make([]Hit, len(rows)), r.Measure.Load(probe.Signature)
	err := r.inSlices(ctx, len(rows), func(ctx context.Context, from, to int) error {
		for i := from; i < to; i++ {
			stored, err := r.Snapshot.Signature(ctx, r.Measure.Column, rows[i])
			if err != nil {
				return err
			}
			score := query.Compare(r.Measure.Load(stored))
			hits[i] = Hit{Row: rows[i], Score: score.Value, Estimated: score.Estimated}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	r.Sort(probe, hits)
	return hits, nil
}

// inSlices spreads count comparisons over the budget's threads. A single slice is
// done on the spot, so the caller may hold a thread for cheap work.
func (r Ranker) inSlices(ctx context.Context, count int, compare func(ctx context.Context, from, to int) error) error {
	size := max(1, int(sliceCost/max(r.Measure.Definition.PairCost, 1)))
	if count <= size {
		return compare(ctx, 0, count)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(r.Budget.Threads())
	for from := 0; from < count; from += size {
		group.Go(func() error {
			return r.Budget.Compute(ctx, 0, func(ctx context.Context) error { return compare(ctx, from, min(from+size, count)) })
		})
	}
	return group.Wait()
}

// Finish turns hits that are sorted by Compare, and leave out the probe's own row,
// into the method's ranking.
func (r Ranker) Finish(ctx context.Context, probe Probe, hits []Hit) error {
	reranker, ok := r.Measure.Method.(method.Reranker)
	if !ok || len(hits) == 0 {
		return nil
	}
	hits = hits[:min(len(hits), reranker.PoolSize())]
	pool, err := r.signatures(ctx, hits)
	if err != nil {
		return err
	}
	for i, score := range reranker.Rerank(probe.Signature, pool) {
		hits[i].Score = score
	}
	r.Sort(probe, hits)
	return nil
}

func (r Ranker) signatures(ctx context.Context, hits []Hit) (pool [][]byte, err error) {
	pool = make([][]byte, len(hits))
	for i, hit := range hits {
		if pool[i], err = r.Snapshot.Signature(ctx, r.Measure.Column, hit.Row); err != nil {
			return nil, err
		}
	}
	return pool, nil
}
