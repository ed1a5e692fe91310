package index

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/nearset-search/nearset/storage"
)

// stalledDeletions would retry a deletion for as long as it is allowed to.
type stalledDeletions struct{ storage.Bucket }

func (stalledDeletions) Delete(ctx context.Context, _ string) error {
	<-ctx.Done()
	return ctx.Err()
}

func TestADeletionEndsWithTheLock(t *testing.T) {
	x, _ := newIndex(t)
	x.store = stalledDeletions{x.store}
	w := &Writer{Index: x, renewed: wallClock().Add(50*time.Millisecond - lapseAfter)}
	if err := w.deleteKeys(t.Context(), []string{"garbage"}); !errors.Is(err, errLockLost) {
		t.Errorf("got %v", err)
	}
}
