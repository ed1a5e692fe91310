package tidy

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/source"
	"github.com/nearset-search/nearset/internal/store/collection"
	"github.com/nearset-search/nearset/storage"
)

const markerText = "nearset tidy has moved copies here, and no collection indexes them.\n" +
	"`nearset tidy COLLECTION --to THIS_PLACE --undo` puts them back.\n"

// checkPlace refuses a place that files of from cannot be moved to, or whose marker
// would hide a collection's images.
func checkPlace(ctx context.Context, store, from, place storage.Bucket) error {
	location := place.Location()
	if (location.Bucket == "") != (from.Location().Bucket == "") {
		return problem.Invalid("the files of %s cannot be moved to %s; give a folder for a folder, and an s3:// prefix for a bucket", from.Location(), location)
	}
	if within(location, store.Location()) || within(store.Location(), location) {
		return problem.Invalid("%s overlaps the store; choose another place", location)
	}
	names, err := collection.Names(ctx, store)
	if err != nil {
		return err
	}
	for _, name := range names {
		c, err := collection.Load(ctx, store, name)
		if err != nil {
			return err
		}
		images, err := storage.ParseLocation(c.Source)
		switch {
		case err != nil: // it leads nowhere, and so not here
		case within(images, location):
			return problem.Invalid("%s holds the images of collection %s; choose a new folder or prefix", location, name)
		case within(location, images):
			if err := checkUnused(ctx, place, name); err != nil {
				return err
			}
		}
	}
	return nil
}

func within(inner, outer storage.Location) bool {
	_, inside := inner.Within(outer)
	return inside
}

// checkUnused passes a place that is empty, or is already tidy's.
func checkUnused(ctx context.Context, place storage.Bucket, owner string) error {
	if _, err := place.Stat(ctx, source.TidyMarker); !isGone(err) {
		return err
	}
	for _, err := range place.List(ctx, "", "") {
		if errors.Is(err, storage.ErrNoBucket) {
			return nil
		}
		if err != nil {
			return err
		}
		return problem.Invalid("%s already has files, which would drop out of collection %s; choose a new folder or prefix", place.Location(), owner)
	}
	return nil
}

// prepare makes the place, and marks it so that it is never indexed.
func prepare(ctx context.Context, place storage.Bucket) error {
	if location := place.Location(); location.Bucket == "" {
		if err := os.MkdirAll(location.Path, 0o700); err != nil {
			return fmt.Errorf("make the place to move files to: %w", err)
		}
	}
	if _, err := place.Stat(ctx, source.TidyMarker); !errors.Is(err, storage.ErrNotFound) {
		return err
	}
	return storage.WriteAll(ctx, place, source.TidyMarker, []byte(markerText))
}
