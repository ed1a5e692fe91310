// Package collection stores what users have asked to be indexed.
package collection

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/internal/store/layout"
	"github.com/nearset-search/nearset/storage"
)

// Prefix is where the definitions are in the store.
const Prefix = "collections/"

// Collection is a source and the methods to index it with. The next index job
// makes the index agree with it.
type Collection struct {
	Name    string                       `json:"name"`
	Source  string                       `json:"source"`
	Methods []string                     `json:"methods"`
	Params  map[string]map[string]string `json:"params,omitempty"`

	// Requested methods came with an index job, and count once some generation has them.
	Requested []string `json:"requested,omitempty"`

	// Exclude and Include are patterns for the source's keys.
	Exclude []string `json:"exclude,omitempty"`
	Include []string `json:"include,omitempty"`

	// Schedule says when to reindex unasked, as cron does.
	Schedule    string    `json:"schedule,omitempty"`
	ScheduleSet time.Time `json:"schedule_set,omitzero"`

	// Labels are what supervised methods are fitted with.
	Labels *Labels `json:"labels,omitempty"`

	// Given says when each setting was last given, so that an older change cannot undo it.
	Given map[string]time.Time `json:"given,omitempty"`

	// Pending changes hold already, and are laid over the rest in order by whoever reads it.
	// A collection that one of them creates has no other settings yet.
	Pending []Change `json:"pending,omitempty"`
}

// Change is settings as the Go client saves them. It links no method, and may not see the
// source, so it cannot check them.
type Change struct {
	Given   time.Time       `json:"given"`
	Request json.RawMessage `json:"request"`
}

// Clone returns a copy whose maps and lists, but for the labels, may be changed.
func (c Collection) Clone() Collection {
	clone := c
	clone.Methods = slices.Clone(c.Methods)
	clone.Requested = slices.Clone(c.Requested)
	clone.Exclude = slices.Clone(c.Exclude)
	clone.Include = slices.Clone(c.Include)
	clone.Given = map[string]time.Time{}
	maps.Copy(clone.Given, c.Given)
	clone.Params = map[string]map[string]string{}
	for method, params := range c.Params {
		clone.Params[method] = maps.Clone(params)
	}
	return clone
}

// Labels gives images their classes: by their folders, or key by key.
type Labels struct {
	Folders bool              `json:"folders,omitempty"`
	ByKey   map[string]string `json:"by_key,omitempty"`
}

func key(name string) string { return Prefix + name + ".json" }

// NameIn returns the collection whose definition has a key.
func NameIn(key string) string { return strings.TrimSuffix(strings.TrimPrefix(key, Prefix), ".json") }

// Load reads a collection's definition.
func Load(ctx context.Context, store storage.Bucket, name string) (Collection, error) {
	if err := layout.CheckName(name); err != nil {
		return Collection{}, err
	}
	c, err := document.Read[Collection](ctx, store, key(name))
	if errors.Is(err, storage.ErrNotFound) {
		return c, NotFound(store, name)
	}
	return c, err
}

// NotFound is the error for a collection that a store lacks.
func NotFound(store storage.Bucket, name string) error {
	return problem.NotFound("there is no collection %q in %s; `nearset collections` lists them, and `nearset index SOURCE --name %s` makes it",
		name, store.Location(), name)
}

// Save writes the definition.
func (c Collection) Save(ctx context.Context, store storage.Bucket) error {
	return document.Write(ctx, store, key(c.Name), c)
}

// Remove deletes a definition. Its index is the caller's to delete.
func Remove(ctx context.Context, store storage.Bucket, name string) error {
	return store.Delete(ctx, key(name))
}

// Names lists the collections in order.
func Names(ctx context.Context, store storage.Bucket) ([]string, error) {
	var names []string
	for object, err := range store.List(ctx, Prefix, "") {
		if err != nil {
			return nil, err
		}
		if name := NameIn(object.Key); key(name) == object.Key && layout.CheckName(name) == nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, nil
}
