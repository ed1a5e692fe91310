// Package labelling matches a request's labels with a collection's images.
package labelling

import (
	"maps"
	"slices"

	"github.com/nearset-search/nearset/internal/base/labels"
	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/base/table"
	"github.com/nearset-search/nearset/tasks"
)

// Assign returns the class of each key, or "" if it has none, and in order the labelled
// keys that are not among keys, which are in order. It refuses labels that give no image a class.
func Assign(collection string, keys []string, given tasks.Labels) (classes, unmatched []string, _ error) {
	classes = make([]string, len(keys))
	unused := maps.Clone(given.ByKey)
	for i, key := range keys {
		classes[i] = given.Of(key)
		delete(unused, key)
	}
	typedAs, unmatched := table.MatchKeys(slices.Sorted(maps.Keys(unused)), func(key string) bool {
		row, found := slices.BinarySearch(keys, key)
		return found && classes[row] == ""
	})
	for key, typed := range typedAs {
		row, _ := slices.BinarySearch(keys, key)
		classes[row] = given.Of(typed)
	}
	labels.Unify(classes)

	switch {
	case len(keys) == 0:
		return nil, nil, problem.Conflict("collection %s has no images", collection)
	case slices.ContainsFunc(classes, func(class string) bool { return class != "" }):
		return classes, unmatched, nil
	case given.Folders:
		return nil, nil, problem.Invalid("collection %s has no classes, since its images are not in folders; put each class in a folder, or give --labels a CSV of key and label", collection)
	case len(unmatched) > 0:
		return nil, nil, problem.Invalid("none of the %d labelled keys, such as %q, is in collection %s, whose keys are like %q", len(unmatched), unmatched[0], collection, keys[0])
	default:
		return nil, nil, problem.Invalid("all the labels are empty")
	}
}
