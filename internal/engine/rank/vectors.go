package rank

import (
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/base/vector"
)

const (
	// A row whose dot product is lower than another's by one part in roundingShare
	// also scores lower. Rounding to bytes moves a score by a sixth of that at most,
	// as a standard deviation.
	roundingShare = 50

	// widening is how many times more rows a scan keeps, after one that kept too few.
	widening = 8

	// scannedPerKept rows are scanned in a few times what it takes to keep one.
	scannedPerKept = 64
)

// byDotProducts compares each query with only the rows whose dot products are, up to
// rounding, among the count largest.
func (r Ranker) byDotProducts(ctx context.Context, queries []Query, rows Rows, count int, found candidatesFunc) error {
	keep := count + 2 + count/2
	if len(queries) < batchQueries && !r.usesLists(rows) {
		// Spare rows save a second scan, which is worth more the longer the scan is.
		keep = min(max(rows.Len()/scannedPerKept, 2*keep), widening*keep)
	}
	pending := make([]int, len(queries))
	for i := range pending {
		pending[i] = i
	}
	for ; len(pending) > 0; keep *= widening {
		var overflowed []int
		for batch := range slices.Chunk(pending, max(1, BatchCandidates/keep)) {
			lists, err := r.scoredContenders(ctx, queries, batch, rows, count, keep)
			for j := 0; j < len(batch) && err == nil; j++ {
				if lists[j] == nil {
					overflowed = append(overflowed, batch[j])
				} else {
					err = found(batch[j], lists[j])
				}
			}
			if err != nil {
				return err
			}
		}
		pending = overflowed
	}
	return nil
}

// scoredContenders returns the contenders of some of the queries, or nil for one that has keep or more.
func (r Ranker) scoredContenders(ctx context.Context, queries []Query, chosen []int, rows Rows, count, keep int) ([][]Hit, error) {
	packed := make([]byte, 0, len(chosen)*r.Measure.VectorLength())
	for _, i := range chosen {
		packed = append(packed, queries[i].Signature...)
	}
	largest, err := r.largestDots(ctx, packed, rows, count, keep)
	if err != nil {
		return nil, err
	}
	lists := make([][]Hit, len(chosen))
	for j, i := range chosen {
		if n := countContenders(queries[i].Signature, largest[j], count); n < keep {
			lists[j] = make([]Hit, n)
			for place := range n {
				lists[j][place].Row = int(largest[j][place].Row)
			}
		}
	}
	return lists, r.VisitSignatures(ctx, lists, func(j int, signatures [][]byte) error {
		loaded := r.Measure.Load(queries[chosen[j]].Signature)
		for place, stored := range signatures {
			lists[j][place] = hitOf(lists[j][place].Row, loaded.Compare(r.Measure.Load(stored)))
		}
		return nil
	})
}

func (r Ranker) largestDots(ctx context.Context, queries []byte, rows Rows, count, keep int) ([][]vector.Hit, error) {
	if r.usesLists(rows) {
		return r.largestDotsInLists(ctx, queries, rows, count, keep)
	}
	lone := len(queries) < batchQueries*r.Measure.VectorLength()
	if lone && len(r.Snapshot.Layers) > 1 && rows.Len() == r.Snapshot.Len() {
		return r.largestDotsByLayer(ctx, queries, keep)
	}
	return largestDotsAmong(ctx, queries, r.Measure.VectorLength(), r.vectors(rows), keep)
}

// countContenders counts those of the largest dot products whose rows may be among the count
// best. A signature that equals the query always is, whatever its dot product.
func countContenders(query []byte, largest []vector.Hit, count int) int {
	end := min(count, len(largest))
	if end == 0 {
		return 0
	}
	least := min(largest[end-1].Dot, vector.Dot(query, query))
	least -= max(least, -least) / roundingShare
	for end < len(largest) && largest[end].Dot >= least {
		end++
	}
	return end
}
