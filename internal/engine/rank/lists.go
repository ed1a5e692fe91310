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
		r.found = &foundSignatures{}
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

func (r Ranker) usesLists(rows Rows) bool {
	return r.lists != nil && r.lists.PayAmong(rows.Len())
}

func (r Ranker) largestDotsInLists(ctx context.Context, queries []byte, rows Rows, count, keep int) (largest [][]vector.Hit, _ error) {
	dimensions := r.Measure.VectorLength()
	var admit func(row int) bool
	if rows.Len() < r.Snapshot.Len() {
		admit = rows.has
	}
	if len(queries) >= batchQueries*dimensions {
		return r.lists.NearestOfEach(ctx, queries, count, keep, admit)
	}
	for query := range slices.Chunk(queries, dimensions) {
		matches, err := r.lists.Nearest(ctx, query, count, keep, admit)
		if err != nil {
			return nil, err
		}
		r.found.add(matches)
		hits := make([]vector.Hit, len(matches))
		for i, match := range matches {
			hits[i] = match.Hit
		}
		largest = append(largest, hits)
	}
	return largest, nil
}

// foundSignatures is those of the rows that lists have given, which lie scattered in their column.
type foundSignatures struct {
	sync.Mutex
	byRow map[int][]byte
}

func (f *foundSignatures) add(matches []inverted.Match) {
	f.Lock()
	defer f.Unlock()
	if f.byRow == nil {
		f.byRow = make(map[int][]byte, len(matches))
	}
	for _, match := range matches {
		f.byRow[int(match.Row)] = match.Vector
	}
}

// all returns the signatures of rows, or nil unless it has them all.
func (f *foundSignatures) all(rows []int) [][]byte {
	if f == nil {
		return nil
	}
	f.Lock()
	defer f.Unlock()
	signatures := make([][]byte, len(rows))
	for i, row := range rows {
		if signatures[i] = f.byRow[row]; signatures[i] == nil {
			return nil
		}
	}
	return signatures
}
