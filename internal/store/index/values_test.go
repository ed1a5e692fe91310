package index

import (
	"context"
	"fmt"
	"io"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/nearset-search/nearset/internal/base/cache"
	"github.com/nearset-search/nearset/storage"
)

type countedOpens struct {
	storage.Bucket
	count *atomic.Int32
}

func (c countedOpens) Open(ctx context.Context, key string) (io.ReadCloser, storage.Object, error) {
	c.count.Add(1)
	return c.Bucket.Open(ctx, key)
}

func TestABlockThatOutgrowsTheCacheIsReadOnceForAllItsRows(t *testing.T) {
	x, _ := newIndex(t)
	var rows []Row
	for i := range 500 {
		rows = append(rows, image(fmt.Sprintf("%03d", i), strings.Repeat("v", 100)))
	}
	segment := must(x.WriteSegment(t.Context(), []string{column.ID}, rows))
	var opens atomic.Int32
	small := NewLibrary(countedOpens{x.store, &opens}, cache.NewPool(1<<10)).Of(x.collection)
	if got := must(small.wholeSegment(t.Context(), &segment, []string{column.ID})); !reflect.DeepEqual(got, rows) || opens.Load() != 2 {
		t.Errorf("%d rows took %d reads", len(got), opens.Load())
	}
}
