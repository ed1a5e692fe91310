// Package tidy moves removable files aside, and back again. It is the only code that
// changes a source, and only the command of its name calls it.
package tidy

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/nearset-search/nearset/storage"
)

// parallel is how many files are checked or moved at once.
const parallel = 16

// Report says what was moved, or would be. Its lists are in the order of their keys.
type Report struct {
	Keys     []string
	Sidecars []string
	Bytes    int64 // of the images
	Skipped  []Skip
}

// Skip is a file that stays where it is.
type Skip struct {
	Key    string `json:"key"`
	Reason string `json:"reason"`

	// Failed is false if a check kept it there, and true if reading or moving it failed.
	Failed bool `json:"failed"`
}

// refusal is a check's reason for leaving a file where it is.
type refusal string

func (r refusal) Error() string { return string(r) }

// tally collects a Report from several goroutines.
type tally struct {
	mu     sync.Mutex
	report Report
}

func (t *tally) image(image item) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.report.Keys = append(t.report.Keys, image.Key)
	t.report.Bytes += image.Bytes
}

func (t *tally) sidecar(key string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.report.Sidecars = append(t.report.Sidecars, key)
}

func (t *tally) skip(key string, cause error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	_, refused := errors.AsType[refusal](cause)
	t.report.Skipped = append(t.report.Skipped, Skip{Key: key, Reason: cause.Error(), Failed: !refused})
}

func (t *tally) sorted() Report {
	slices.Sort(t.report.Keys)
	slices.Sort(t.report.Sidecars)
	slices.SortFunc(t.report.Skipped, func(a, b Skip) int { return cmp.Compare(a.Key, b.Key) })
	return t.report
}

// each calls visit for values in parallel. When ctx ends it starts no more, and lets
// those that have begun finish, so that no move is left half done.
func each[T any](ctx context.Context, values []T, visit func(context.Context, T)) error {
	var group errgroup.Group
	group.SetLimit(parallel)
	for _, value := range values {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			visit(context.WithoutCancel(ctx), value)
			return nil
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

func open(location string) (storage.Bucket, error) {
	parsed, err := storage.ParseLocation(location)
	if err != nil {
		return nil, err
	}
	return storage.Open(parsed)
}
