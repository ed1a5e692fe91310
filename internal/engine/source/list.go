// Package source reads users' images: it lists a source, fetches its objects and
// decodes them, within the process's budget. It never writes to a source.
package source

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/storage"
)

// Source is a bucket of images.
type Source struct {
	bucket storage.Bucket
	loader *Loader

	// storePrefix is where the store lies inside the source, or "" if it does not.
	storePrefix string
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

// ignores reports whether a key is the store's, or litter that file managers leave.
func (s Source) ignores(key string) bool {
	return (s.storePrefix != "" && strings.HasPrefix(key, s.storePrefix)) || isLitter(key)
}

// Identify says which file or object a key leads to now.
func (s Source) Identify(ctx context.Context, key string) (storage.Identity, error) {
	return s.bucket.Identify(ctx, key)
}

// List yields every object that may be an image, in key order. A
// listing that breaks off ends in an error.
func (s Source) List(ctx context.Context) iter.Seq2[storage.Object, error] {
	return func(yield func(storage.Object, error) bool) {
		for object, err := range s.bucket.List(ctx, "", "") {
			if err != nil {
				yield(storage.Object{}, fmt.Errorf("list the source: %w", err))
				return
			}
			if !s.ignores(object.Key) && !yield(object, nil) {
				return
			}
		}
	}
}

// Look returns those of the keys that List would yield now.
func (s Source) Look(ctx context.Context, keys []string) (map[string]storage.Object, error) {
	keys = slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return key == "" || strings.HasSuffix(key, "/") || s.ignores(key) })
	objects := make([]storage.Object, len(keys))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(fetches)
	for i, key := range keys {
		group.Go(func() error {
			object, err := s.bucket.Stat(groupCtx, key)
			if err == nil {
				objects[i] = object
			} else if errors.Is(err, storage.ErrDenied) {
				objects[i].Key = key // fetching it will say so
			} else if !errors.Is(err, storage.ErrNotFound) {
				return fmt.Errorf("look for %q in the source: %w", key, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	found := make(map[string]storage.Object, len(keys))
	for i, object := range objects {
		if object.Key != "" {
			found[keys[i]] = object
		}
	}
	// In a source that has itself gone away, every key looks deleted or forbidden.
	if slices.ContainsFunc(objects, func(o storage.Object) bool { return o.Version == "" }) {
		return found, s.Check(ctx)
	}
	return found, nil
}

// sourceFault tells a source that is named wrongly from one that does not answer.
func sourceFault(err error) error {
	for _, lasting := range []error{storage.ErrNoBucket, storage.ErrCredentials, storage.ErrDenied} {
		if errors.Is(err, lasting) {
			return problem.Invalid("the source: %w", err)
		}
	}
	return fmt.Errorf("the source: %w", err)
}
