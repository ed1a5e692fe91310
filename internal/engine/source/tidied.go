package source

import (
	"context"
	"errors"
	"iter"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/storage"
)

// TidyMarker names the file that marks a place where `nearset tidy` puts files. No
// collection indexes a folder or prefix that holds one.
const TidyMarker = ".nearset-tidy"

// tidyPlaces finds tidy's places in a listing.
type tidyPlaces struct {
	source Source
	marked map[string]bool // by folder, where that is known
}

// holdsListed reports whether a listing's next key lies in a place. It asks the source
// only about a name that sorts before the marker's: other markers have been listed already.
func (p tidyPlaces) holdsListed(ctx context.Context, key string) (bool, error) {
	for folder := range folders(key) {
		rest := key[len(folder):]
		if rest == TidyMarker {
			p.marked[folder] = true
		}
		marked, known := p.marked[folder]
		if !known && rest < TidyMarker {
			var err error
			if marked, err = hasMarker(ctx, p.source.bucket, folder); err != nil {
				return false, err
			}
			p.marked[folder] = marked
		}
		if marked {
			return true, nil
		}
	}
	return false, nil
}

// withoutTidied drops the keys that lie in a place.
func (s Source) withoutTidied(ctx context.Context, keys []string) ([]string, error) {
	distinct := map[string]bool{}
	for _, key := range keys {
		for folder := range folders(key) {
			distinct[folder] = true
		}
	}
	delete(distinct, "") // a source is no place itself
	asked := slices.Sorted(maps.Keys(distinct))
	marked := make([]bool, len(asked))
	err := s.Each(ctx, len(asked), func(ctx context.Context, i int) (err error) {
		marked[i], err = hasMarker(ctx, s.bucket, asked[i])
		return err
	})
	return slices.DeleteFunc(keys, func(key string) bool {
		for folder := range folders(key) {
			if at, found := slices.BinarySearch(asked, folder); found && marked[at] {
				return true
			}
		}
		return path.Base(key) == TidyMarker
	}), err
}

// CheckNotTidied refuses a source that is one of tidy's places, or lies in one.
func (s Source) CheckNotTidied(ctx context.Context) error {
	location := s.bucket.Location()
	top := storage.Location{Bucket: location.Bucket}
	if s.IsFolder() {
		top.Path = filepath.VolumeName(location.Path) + string(filepath.Separator)
	}
	whole, err := storage.Open(top)
	if err != nil {
		return sourceFault(err)
	}
	prefix, _ := location.Within(top)
	for folder := range folders(prefix) {
		marked, err := hasMarker(ctx, whole, folder)
		if err != nil {
			return sourceFault(err)
		}
		if marked {
			return problem.Invalid("%s holds files that `nearset tidy` set aside, which are never indexed; undo that, or delete the %s in or above it", location, TidyMarker)
		}
	}
	return nil
}

// hasMarker is false for a folder that may not be examined.
func hasMarker(ctx context.Context, bucket storage.Bucket, folder string) (bool, error) {
	if bucket.Location().Bucket == "" {
		_, err := bucket.Stat(ctx, folder+TidyMarker)
		return err == nil, ctx.Err()
	}
	marked, err := lists(ctx, bucket, folder+TidyMarker) // a Stat that finds nothing takes two requests
	if isRefusal(err) || errors.Is(err, storage.ErrNotFound) {
		return false, nil
	}
	return marked, err
}

// folders yields the prefixes of the folders that hold a key, from "" down.
func folders(key string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for end := 0; yield(key[:end]); {
			slash := strings.IndexByte(key[end:], '/')
			if slash < 0 {
				return
			}
			end += slash + 1
		}
	}
}
