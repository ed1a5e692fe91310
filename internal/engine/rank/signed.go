package rank

import (
	"context"

	"github.com/nearset-search/nearset/internal/base/bitset"
	"github.com/nearset-search/nearset/internal/store/index"
)

// Signed returns the rows that have a signature in a column.
func Signed(ctx context.Context, snapshot *index.Snapshot, column index.Column) (bitset.Set, error) {
	present := bitset.New(snapshot.Len())
	for span, err := range snapshot.Signatures(ctx, column, 0, snapshot.Len()) {
		if err != nil {
			return nil, err
		}
		for i := range span.Len() {
			present.Add(span.First + i)
		}
	}
	return present, nil
}
