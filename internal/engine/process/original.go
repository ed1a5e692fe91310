package process

import (
	"context"
	"errors"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/source"
	"github.com/nearset-search/nearset/internal/store/index"
)

// Original fetches the file of one of a snapshot's images from the source.
func (r *Resources) Original(ctx context.Context, snapshot *index.Snapshot, entry index.Entry, use func(ctx context.Context, data []byte) error) error {
	images, err := r.Loader.Open(ctx, snapshot.Source)
	if err != nil {
		return err
	}
	fetched := false
	err = images.Fetch(ctx, source.Object{Key: entry.Key, Size: entry.Size}, func(ctx context.Context, data []byte, _ source.Object) error {
		fetched = true
		return use(ctx, data)
	})
	if unusable, ok := errors.AsType[*source.Unusable](err); ok && !fetched {
		return problem.NotFound("cannot read %q: %s; reindex the collection", entry.Key, unusable.Reason)
	}
	return err
}
