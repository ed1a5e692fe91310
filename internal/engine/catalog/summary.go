// Package catalog defines collections as users ask, and describes them.
package catalog

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/method/registry"
	"github.com/nearset-search/nearset/internal/store/collection"
	"github.com/nearset-search/nearset/internal/store/index"
)

const parallelSummaries = 48

// Summary is a collection and the state of its index, for people.
type Summary struct {
	Name     string            `json:"name"`
	Source   string            `json:"source"`
	Methods  []string          `json:"methods"`
	Params   registry.Settings `json:"params,omitempty"`
	Exclude  []string          `json:"exclude,omitempty"`
	Include  []string          `json:"include,omitempty"`
	Schedule string            `json:"schedule,omitempty"`
	NextRun  time.Time         `json:"next_run,omitzero" doc:"When the schedule is next due."`
	Labelled bool              `json:"labelled,omitempty" doc:"Methods that can learn from labels are given some."`
	ETag     string            `json:"etag,omitempty" doc:"Of these settings, for If-Match."`

	Searchable []string  `json:"searchable" doc:"The methods that the index has now, its default first."`
	Images     int       `json:"images"`
	Skipped    int       `json:"skipped"`
	Bytes      int64     `json:"bytes" doc:"Of the index."`
	Generation int64     `json:"generation" doc:"0 until an index job has succeeded."`
	Published  time.Time `json:"published,omitzero"`

	Error string `json:"error,omitempty" doc:"Why the collection or its index cannot be read."`
}

// Summarise describes the collection, even one that is damaged or too new to read.
func Summarise(ctx context.Context, x index.Index) (Summary, error) {
	stored, err := load(ctx, x)
	stored = withPending(stored, "")
	if err == nil && stored.Source == "" {
		err = collection.NotFound(x.Store(), x.Collection())
	}
	var m index.Manifest
	if err == nil {
		m, err = x.Latest(ctx)
	}
	c := inForce(stored)
	summary := Summary{
		Name: x.Collection(), Source: c.Source, Methods: append([]string{}, c.Methods...), Params: c.Params,
		Exclude: c.Exclude, Include: c.Include, Schedule: c.Schedule, NextRun: stored.NextRun(time.Now()), Labelled: c.Labels != nil, ETag: etag(stored),
		Searchable: append([]string{}, measure.Methods(m)...), Images: m.Images, Skipped: m.Skipped, Bytes: m.Size(), Generation: m.Generation, Published: m.Published,
	}
	if !errors.Is(err, problem.ErrConflict) {
		return summary, err
	}
	if !errors.Is(err, index.ErrUnpublished) {
		summary.Error = err.Error()
	}
	return summary, nil
}

// Summaries describes those of the collections that still exist.
func Summaries(ctx context.Context, indexes *index.Library, names []string) ([]Summary, error) {
	summaries := make([]Summary, len(names))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelSummaries)
	for i, name := range names {
		group.Go(func() error {
			summary, err := Summarise(ctx, indexes.Of(name))
			if errors.Is(err, problem.ErrNotFound) {
				return nil
			}
			summaries[i] = summary
			return err
		})
	}
	err := group.Wait()
	return slices.DeleteFunc(summaries, func(s Summary) bool { return s.Name == "" }), err
}
