package document

import (
	"context"
	"fmt"

	"github.com/nearset-search/nearset/storage"
)

// OpenStore opens the store that NEARSET_STORE names, and checks that it answers.
func OpenStore(ctx context.Context, name string) (store storage.Bucket, err error) {
	location, err := storage.ParseLocation(name)
	if err == nil {
		if store, err = storage.Create(location); err != nil {
			err = fmt.Errorf("cannot create %w", err)
		}
	}
	if err == nil && location.Bucket == "" {
		makePrivate(location.Path)
	}
	if err == nil {
		err = storage.Check(ctx, store)
	}
	if err != nil {
		return nil, fmt.Errorf("the store (NEARSET_STORE): %w", err)
	}
	return store, nil
}
