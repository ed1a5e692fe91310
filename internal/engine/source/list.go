package source

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/nearset-search/nearset/storage"
)

// Omitted is what a listing has left out.
type Omitted struct {
	// Excluded counts the objects that patterns, or tidy's marker, keep out.
	Excluded int

	// Unreadable holds the prefixes of the subfolders that could not be listed, in order.
	Unreadable []string
}

// Hides reports whether a key lies in an unreadable subfolder, and so may still exist.
func (o Omitted) Hides(key string) bool {
	at, unexamined := slices.BinarySearch(o.Unreadable, key+"/") // a file that cannot be examined passes for a folder
	return unexamined || at > 0 && key != o.Unreadable[at-1] && strings.HasPrefix(key, o.Unreadable[at-1])
}

// ignores reports whether a key is the store's, or litter. Those are not even counted.
func (s Source) ignores(key string) bool {
	return (s.storePrefix != "" && strings.HasPrefix(key, s.storePrefix)) || isLitter(key)
}

// Excludes reports whether the source's patterns leave a key out.
func (s Source) Excludes(key string) bool { return s.patterns.Excludes(key) }

// List yields every object that may be an image, in key order, and notes the rest in
// omitted. An unreadable subfolder is an object whose key ends in "/". A listing that
// breaks off ends in an error.
func (s Source) List(ctx context.Context, omitted *Omitted) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		places := tidyPlaces{source: s, marked: map[string]bool{}}
		for object, err := range s.bucket.List(ctx, "", "") {
			folder, unreadable := errors.AsType[*storage.FolderError](err)
			if unreadable {
				object.Key, err = folder.Prefix, nil
			}
			if err == nil && s.ignores(object.Key) {
				continue
			}
			tidied := false
			if err == nil {
				tidied, err = places.holdsListed(ctx, object.Key)
			}
			switch {
			case err != nil:
				yield(Object{}, fmt.Errorf("list the source: %w", err))
				return
			case path.Base(object.Key) == TidyMarker:
				continue
			case tidied || s.Excludes(object.Key):
				omitted.Excluded++
				continue
			case unreadable:
				omitted.Unreadable = append(omitted.Unreadable, object.Key)
			}
			if !yield(Listed(object), nil) {
				return
			}
		}
	}
}

// Look returns those of the keys that List would yield now. One that cannot be examined
// has no Version, and fetching it says why.
func (s Source) Look(ctx context.Context, keys []string) (map[string]storage.Object, error) {
	keys = slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		return key == "" || strings.HasSuffix(key, "/") || s.ignores(key) || s.Excludes(key)
	})
	keys, err := s.withoutTidied(ctx, keys)
	if err != nil {
		return nil, err
	}
	objects := make([]storage.Object, len(keys))
	err = s.Each(ctx, len(keys), func(ctx context.Context, i int) error {
		object, err := s.bucket.Stat(ctx, keys[i])
		switch {
		case err == nil:
			objects[i] = object
		case errors.Is(err, storage.ErrNotFound):
		case isRefusal(err) || s.readsOthers(ctx, keys[i]):
			objects[i].Key = keys[i]
		default:
			return fmt.Errorf("look for %q in the source: %w", keys[i], err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	found := make(map[string]storage.Object, len(keys))
	for _, object := range objects {
		if object.Key != "" {
			found[object.Key] = object
		}
	}
	// In a source that has itself gone away, every key looks deleted or forbidden.
	if slices.ContainsFunc(objects, func(o storage.Object) bool { return o.Version == "" }) {
		return found, s.Check(ctx)
	}
	return found, nil
}
