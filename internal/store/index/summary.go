package index

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/method/registry"
	"github.com/nearset-search/nearset/internal/store/collection"
)

// Summary is a collection and the state of its index, for people.
type Summary struct {
	Name     string            `json:"name"`
	Source   string            `json:"source"`
	Methods  []string          `json:"methods"`
	Params   registry.Settings `json:"params,omitempty"`
	Schedule string            `json:"schedule,omitempty"`
	Labelled bool              `json:"labelled,omitempty" doc:"Methods that can learn from labels are given some."`

	Searchable []string  `json:"searchable" doc:"The methods that the index has now, its default first."`
	Images     int       `json:"images"`
	Skipped    int       `json:"skipped"`
	Bytes      int64     `json:"bytes" doc:"Of the index."`
	Generation int64     `json:"generation" doc:"0 until an index job has succeeded."`
	Published  time.Time `json:"published,omitzero"`

	Error string `json:"error,omitempty" doc:"Why the collection or its index cannot be read."`
}

// Summary describes the collection, even one that is damaged or too new to read.
func (x Index) Summary(ctx context.Context) (Summary, error) {
	c, err := collection.Load(ctx, x.store, x.collection)
	var m Manifest
	if err == nil {
		m, err = x.Latest(ctx)
	}
	summary := Summary{
		Name: x.collection, Source: c.Source, Methods: append([]string{}, c.Methods...), Params: c.Params, Schedule: c.Schedule, Labelled: c.Labels != nil,
		Searchable: append([]string{}, m.Methods()...), Images: m.Images, Skipped: m.Skipped, Bytes: m.Size(), Generation: m.Generation, Published: m.Published,
	}
	if !errors.Is(err, problem.ErrConflict) {
		return summary, err
	}
	if !errors.Is(err, ErrUnpublished) {
		summary.Error = err.Error()
	}
	return summary, nil
}

// Summaries describes those of the collections that still exist.
func (l *Library) Summaries(ctx context.Context, names []string) ([]Summary, error) {
	summaries := make([]Summary, len(names))
	err := inParallel(ctx, len(names), func(ctx context.Context, i int) (err error) {
		if summaries[i], err = l.Of(names[i]).Summary(ctx); errors.Is(err, problem.ErrNotFound) {
			summaries[i] = Summary{}
			return nil
		}
		return err
	})
	return slices.DeleteFunc(summaries, func(s Summary) bool { return s.Name == "" }), err
}

// Skip is an object that is not a usable image.
type Skip struct {
	Key    string `json:"key"`
	Reason string `json:"reason"`
}

// Skips returns up to limit of the newest generation's skipped objects, in key
// order, starting after a key.
func (x Index) Skips(ctx context.Context, after string, limit int) ([]Skip, error) {
	m, err := x.Latest(ctx)
	skips := []Skip{}
	if err != nil || m.Skipped == 0 {
		return skips, err
	}
	c := x.Cursor(ctx, m.Layers)
	for err := range c.from(after + "\x00") {
		if err != nil || len(skips) == min(limit, m.Skipped) {
			return skips, err
		}
		if state := c.holders[0].entry.state(); state == Skipped || state == Postponed {
			skips = append(skips, Skip{Key: c.Entry().Key, Reason: c.Entry().Reason})
		}
	}
	return skips, nil
}
