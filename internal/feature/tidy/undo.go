package tidy

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/source"
	"github.com/nearset-search/nearset/storage"
)

// Undo puts back all that was moved from a collection to a place. It needs only the
// journals there. The report is true even with an error.
func Undo(ctx context.Context, collection, location string) (Report, error) {
	place, err := open(location)
	if err != nil {
		return Report{}, err
	}
	journals, err := readJournals(ctx, place)
	if err != nil {
		return Report{}, err
	}
	if len(journals) > 0 && !slices.ContainsFunc(journals, func(j journal) bool { return j.Collection == collection }) {
		return Report{}, problem.NotFound("%s has files of collection %s, and none of %s", place.Location(), journals[0].Collection, collection)
	}

	var counted tally
	remaining := len(journals)
	for _, j := range journals {
		if j.Collection != collection {
			continue
		}
		complete, err := j.undo(ctx, place, &counted)
		if err == nil && complete {
			err = place.Delete(ctx, j.key)
			remaining--
		}
		if err != nil {
			return counted.sorted(), err
		}
	}
	if len(journals) > 0 && remaining == 0 {
		err = place.Delete(ctx, source.TidyMarker)
	}
	return counted.sorted(), err
}

// undo reports whether none of the journal's files is left in the place.
func (j journal) undo(ctx context.Context, place storage.Bucket, counted *tally) (complete bool, _ error) {
	home, err := open(j.Source)
	if err != nil {
		return false, err
	}
	if err := storage.Check(ctx, home); err != nil {
		return false, err
	}
	var stuck atomic.Bool
	restoreAll := func(files []item, count func(item)) error {
		return each(ctx, files, func(ctx context.Context, file item) {
			if _, err := place.Stat(ctx, file.Key); isGone(err) {
				if _, err := home.Stat(ctx, file.Key); isGone(err) {
					counted.skip(file.Key, refusal("it has been deleted"))
				}
				return
			}
			if err := restore(ctx, file, place, home); err != nil {
				counted.skip(file.Key, err)
				stuck.Store(true)
				return
			}
			count(file)
		})
	}
	if err := restoreAll(j.Images, counted.image); err != nil {
		return false, err
	}
	err = restoreAll(j.Sidecars, func(file item) { counted.sidecar(file.Key) })
	return !stuck.Load(), err
}

func restore(ctx context.Context, file item, place, home storage.Bucket) error {
	if err := file.verify(ctx, place, "it"); err != nil {
		return err
	}
	if err := file.move(ctx, place, home); err != nil {
		return err
	}
	if location := place.Location(); location.Bucket == "" {
		removeEmptyFolders(location.Path, path.Dir(file.Key))
	}
	return nil
}

func removeEmptyFolders(root, folder string) {
	for folder != "." && os.Remove(filepath.Join(root, filepath.FromSlash(folder))) == nil {
		folder = path.Dir(folder)
	}
}
