package rank

import (
	"context"

	"github.com/nearset-search/nearset/internal/base/vector"
)

const (
	// BatchCandidates is how many candidates a scan holds at once, over all its queries.
	BatchCandidates = 1 << 19
	candidateBytes  = 64

	// BatchQueryBytes is the most that the vectors of one call's queries should take.
	BatchQueryBytes = 16 << 20

	// batchQueries is the number of queries from which the batch kernels are quicker.
	batchQueries = 4
)

// BatchBytes is the memory that reading and ranking so many queries together takes.
func (r Ranker) BatchBytes(queries int) int64 {
	const copies = 3 // as read, end to end, and as the kernels take them
	bytes := BatchCandidates * candidateBytes
	if dimensions := r.Measure.VectorLength(); dimensions > 0 {
		bytes += gatheredBytes + copies*queries*dimensions
	}
	return int64(bytes)
}

// vectorBlocks gives scan each block of some vectors: consecutive rows, end to end.
type vectorBlocks func(ctx context.Context, scan func(packed []byte, firstRow int32)) error

// largestDotsAmong returns the k rows with the largest dot products with each of queries,
// which lie end to end. It keeps to the caller's thread.
func largestDotsAmong(ctx context.Context, queries []byte, dimensions int, rows vectorBlocks, k int) (hits [][]vector.Hit, _ error) {
	count := len(queries) / dimensions
	if count >= batchQueries {
		batch := vector.NewBatch(queries, dimensions, k)
		err := rows.joined(dimensions)(ctx, batch.Scan)
		return batch.Hits(), err
	}
	for i := range count {
		best := vector.NewBest(queries[i*dimensions:][:dimensions], k)
		if err := rows(ctx, best.Scan); err != nil {
			return nil, err
		}
		hits = append(hits, best.Hits())
	}
	return hits, nil
}

func (r Ranker) vectors(rows Rows) vectorBlocks {
	dimensions := r.Measure.VectorLength()
	return func(ctx context.Context, scan func(packed []byte, firstRow int32)) error {
		for span, err := range r.spans(ctx, rows) {
			if err != nil {
				return err
			}
			scan(span.packed(dimensions), int32(span.From))
		}
		return ctx.Err()
	}
}
