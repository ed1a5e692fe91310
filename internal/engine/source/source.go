// Package source reads users' images: it lists a source, fetches its objects and
// decodes them, within the process's budget. It never writes to a source.
package source

import (
	"context"
	"errors"
	"fmt"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/storage"
)

// Source is a bucket of images.
type Source struct {
	bucket   storage.Bucket
	loader   *Loader
	patterns Patterns

	// storePrefix is where the store lies inside the source, or "" if it does not.
	storePrefix string
}

// With returns the source as a collection with these patterns lists it.
func (s Source) With(patterns Patterns) Source {
	s.patterns = patterns
	return s
}

// Check says in one line why the source cannot be read, if it cannot.
func (s Source) Check(ctx context.Context) error {
	if err := storage.Check(ctx, s.bucket); err != nil {
		return sourceFault(err)
	}
	return nil
}

// IsFolder reports whether the source is on a file system.
func (s Source) IsFolder() bool { return s.bucket.Location().Bucket == "" }

// Identify says which file or object a key leads to now.
func (s Source) Identify(ctx context.Context, key string) (storage.Identity, error) {
	return s.bucket.Identify(ctx, key)
}

// sourceFault tells a source that is named wrongly from one that does not answer.
func sourceFault(err error) error {
	for _, lasting := range []error{storage.ErrNoBucket, storage.ErrCredentials, storage.ErrDenied, storage.ErrRefused} {
		if errors.Is(err, lasting) {
			return problem.Invalid("the source: %w", err)
		}
	}
	return fmt.Errorf("the source: %w", err)
}
