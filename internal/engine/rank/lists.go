package rank

import (
	"context"
	"slices"
	"sync"

	"github.com/nearset-search/nearset/internal/base/vector"
	"github.com/nearset-search/nearset/internal/engine/inverted"
	"github.com/nearset-search/nearset/tasks"
)

// WithLists returns a ranker that searches through inverted lists, where the snapshot has
// them and they pay. Its Best may then miss a few of the best rows. It remembers what it
// reads, so it is for one request.
func (r Ranker) WithLists(ctx context.Context) (_ Ranker, err error) {
	if r.shortlist != nil {
		cheap := *r.shortlist
		cheap.Ranker, err = cheap.WithLists(ctx)
		r.shortlist = &cheap
	} else if length := r.Measure.VectorLength(); length > 0 {
		r.lists, err = inverted.Open(ctx, r.Snapshot, r.Measure.Column.ID, length)
		r.seen = &seenSignatures{byRow: map[int][]byte{}}
	}
	return r, err
}

// Approximation says how well Best searches rows. It is nil if that is exact.
func (r Ranker) Approximation(rows Rows) *tasks.Approximation {
	if r.shortlist != nil {
		return r.shortlist.Approximation(rows)
	}
	if !r.usesLists(rows) {
		return nil
	}
	return &tasks.Approximation{Recall: r.lists.Recall}
}

// usesLists reports whether lists are quicker than a scan of the rows that pass. To find
// enough of a share p of the rows, lists are read about 1/p times as far.
func (r Ranker) usesLists(rows Rows) bool {
	if r.lists == nil {
		return false
	}
	passing := float64(rows.Len())
	return float64(r.lists.Reads)*float64(r.Snapshot.Len())/passing < passing/2
}

func (r Ranker) largestDotsInLists(ctx context.Context, queries []byte, rows Rows, count, keep int) ([][]vector.Hit, error) {
	if len(queries) >= batchQueries*r.Measure.VectorLength() {
		return r.lists.LargestDots(ctx, queries, count, keep, func(row int, _ []byte) bool { return rows.has(row) })
	}
	r.seen.Lock()
	defer r.seen.Unlock()
	type candidate struct {
		row       int
		signature []byte
	}
	candidates := make([]candidate, 0, 4*keep)
	largest, err := r.lists.LargestDots(ctx, queries, count, keep, func(row int, signature []byte) bool {
		passes := rows.has(row)
		if passes {
			candidates = append(candidates, candidate{row, signature})
		}
		return passes
	})
	for _, hit := range slices.Concat(largest...) {
		r.seen.byRow[int(hit.Row)] = nil
	}
	for _, c := range candidates {
		if _, isHit := r.seen.byRow[c.row]; isHit {
			r.seen.byRow[c.row] = c.signature
		}
	}
	return largest, err
}

// seenSignatures is those of the rows that lists have given, which lie scattered in their column.
type seenSignatures struct {
	sync.Mutex
	byRow map[int][]byte
}

// all returns the signatures of rows, or nil unless it has them all.
func (s *seenSignatures) all(rows []int) (signatures [][]byte) {
	if s == nil {
		return nil
	}
	s.Lock()
	defer s.Unlock()
	for _, row := range rows {
		if s.byRow[row] == nil {
			return nil
		}
		signatures = append(signatures, s.byRow[row])
	}
	return signatures
}

func (r Ranker) signaturesAt(ctx context.Context, rows []int) ([][]byte, error) {
	if signatures := r.seen.all(rows); signatures != nil {
		return signatures, nil
	}
	return r.Snapshot.SignaturesAt(ctx, r.Measure.Column, rows)
}
