package browse

import (
	"context"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/nearset-search/nearset/internal/base/bitset"
	"github.com/nearset-search/nearset/internal/engine/attribute"
	"github.com/nearset-search/nearset/internal/store/index"
)

// keyBatch is the most keys that are held at once.
const keyBatch = 1 << 16

// selection is those of the rows from ≤ row < to that are passing, or all of them if that is nil.
type selection struct {
	from, to int
	passing  bitset.Set
}

func selectRows(ctx context.Context, snapshot *index.Snapshot, request Request) (s selection, err error) {
	if s.from, s.to, err = snapshot.RowsWithPrefix(ctx, request.Prefix); err != nil {
		return s, err
	}
	if len(request.Where) > 0 {
		if s.passing, err = attribute.Filter(ctx, snapshot, request.Where); err != nil {
			return s, err
		}
	}
	if request.Contains != "" {
		s.passing, err = s.containing(ctx, snapshot, request.Contains)
	}
	return s, err
}

// containing returns the selected rows whose keys hold some text, in any case or Unicode form.
func (s selection) containing(ctx context.Context, snapshot *index.Snapshot, text string) (bitset.Set, error) {
	fold := func(text string) string { return strings.ToLower(norm.NFC.String(text)) }
	wanted := fold(text)
	found := bitset.New(snapshot.Len())
	for first := s.from; first < s.to; first += keyBatch {
		keys, err := snapshot.Keys(ctx, first, min(s.to, first+keyBatch))
		if err != nil {
			return nil, err
		}
		for i, key := range keys {
			if strings.Contains(fold(key), wanted) {
				found.Add(first + i)
			}
		}
	}
	if s.passing != nil {
		found.Intersect(s.passing)
	}
	return found, nil
}

// countBefore counts the selected rows that come before any row.
func (s selection) countBefore(row int) int {
	row = min(max(row, s.from), s.to)
	if s.passing == nil {
		return row - s.from
	}
	return s.passing.Count(s.from, row)
}

// rows returns up to limit of the selected rows, after passing over skip of them.
func (s selection) rows(skip, limit int) (rows []int) {
	take := func(from, to int) bool {
		for row := from + skip; row < to && len(rows) < limit; row++ {
			rows = append(rows, row)
		}
		skip = max(0, skip-(to-from))
		return len(rows) < limit
	}
	if s.passing == nil {
		take(s.from, s.to)
	} else {
		s.passing.Runs(s.from, s.to)(take)
	}
	return rows
}
