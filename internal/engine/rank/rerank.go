package rank

import (
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/method"
)

// Depth is how many of the best hits Rerank needs, to get the first k right.
func Depth(m measure.Measure, k int) int {
	if reranker, ok := m.Method.(method.Reranker); ok {
		return max(k, reranker.PoolSize())
	}
	return k
}

// Rerank turns what Best gave a query into the method's own ranking, if it has one.
func (r Ranker) Rerank(ctx context.Context, query Query, hits []Hit) error {
	return r.RerankEach(ctx, []Query{query}, [][]Hit{hits})
}

// RerankEach is Rerank for many queries, whose hits all have signatures.
func (r Ranker) RerankEach(ctx context.Context, queries []Query, lists [][]Hit) error {
	reranker, ok := r.Measure.Method.(method.Reranker)
	if !ok {
		return nil
	}
	pools := make([][]Hit, len(lists))
	for i, hits := range lists {
		if len(queries[i].Signature) > 0 {
			pools[i] = hits[:min(len(hits), reranker.PoolSize())]
		}
	}
	return r.VisitSignatures(ctx, pools, func(i int, pool [][]byte) error {
		if len(pool) == 0 {
			return nil
		}
		// Rows that have no signature come last, and stay there.
		pool = slices.DeleteFunc(pool, func(stored []byte) bool { return len(stored) == 0 })
		for place, score := range reranker.Rerank(queries[i].Signature, pool) {
			pools[i][place].Score = score
		}
		return r.Sort(ctx, queries[i], pools[i])
	})
}

// SharedNeighbours returns those of rows that re-ranking finds near both a query and
// one of its matches.
func (r Ranker) SharedNeighbours(ctx context.Context, query Query, rows Rows, match int) (shared []int, _ error) {
	reranker, ok := r.Measure.Method.(method.Reranker)
	if !ok {
		return nil, nil
	}
	hits, err := r.BestForOne(ctx, query, rows, reranker.PoolSize())
	member := slices.Index(RowsOf(hits), match)
	if err != nil || member < 0 {
		return nil, err
	}
	pool, err := r.signaturesAt(ctx, RowsOf(hits))
	if err != nil {
		return nil, err
	}
	for _, i := range reranker.SharedNeighbours(query.Signature, pool, member) {
		if i != member {
			shared = append(shared, hits[i].Row)
		}
	}
	return shared, nil
}
