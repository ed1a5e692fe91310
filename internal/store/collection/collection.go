// Package collection stores what users have asked to be indexed.
package collection

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/method/registry"
	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/storage"
	"github.com/nearset-search/nearset/tasks"
)

const prefix = "collections/"

// Collection is a source and the methods to index it with. The next index job
// makes the index agree with it.
type Collection struct {
	Name    string            `json:"name"`
	Source  string            `json:"source"`
	Methods []string          `json:"methods"`
	Params  registry.Settings `json:"params,omitempty"`

	// Schedule says when to reindex unasked, as cron does.
	Schedule string `json:"schedule,omitempty"`

	// Labels are what supervised methods are fitted with.
	Labels *tasks.Labels `json:"labels,omitempty"`
}

func key(name string) string { return prefix + name + ".json" }

// Load reads a collection's definition.
func Load(ctx context.Context, store storage.Bucket, name string) (Collection, error) {
	if err := tasks.CheckName(name); err != nil {
		return Collection{}, err
	}
	c, err := document.Read[Collection](ctx, store, key(name))
	if errors.Is(err, storage.ErrNotFound) {
		return c, problem.NotFound("there is no collection %q in %s; `nearset collections` lists them, and `nearset index SOURCE --name %s` makes it",
			name, store.Location(), name)
	}
	return c, err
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
	for object, err := range store.List(ctx, prefix, "") {
		if err != nil {
			return nil, err
		}
		if name, ok := strings.CutSuffix(strings.TrimPrefix(object.Key, prefix), ".json"); ok && tasks.CheckName(name) == nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, nil
}

// Amend returns the collection as an index request wants it. The request's source
// must be in its canonical spelling.
func (c Collection) Amend(request tasks.IndexRequest) (Collection, error) {
	if request.Source != "" {
		if c.Source != "" && c.Source != request.Source && !request.Full {
			return c, problem.Conflict("collection %s holds %s; choose another name, or replace its images by indexing with --full", c.Name, c.Source)
		}
		c.Source = request.Source
	}
	dropped, err := registry.Expand(request.DropMethods)
	if err != nil {
		return c, err
	}
	if c.Methods, err = registry.Expand(slices.Concat(c.Methods, request.Methods)); err != nil {
		return c, err
	}
	if len(c.Methods) == 0 {
		c.Methods = []string{registry.Default}
	}
	if c.Methods = slices.DeleteFunc(c.Methods, func(name string) bool { return slices.Contains(dropped, name) }); len(c.Methods) == 0 {
		return c, problem.Invalid("a collection needs at least one method; add one, or delete the collection")
	}

	given, err := registry.Assign(c.Methods, request.Params)
	if err != nil {
		return c, err
	}
	kept := c.Params
	c.Params = registry.Settings{}
	for _, name := range c.Methods {
		params := map[string]string{}
		maps.Copy(params, kept[name])
		maps.Copy(params, given[name])
		if len(params) > 0 {
			c.Params[name] = params
		}
	}
	if len(c.Params) == 0 {
		c.Params = nil // as it reads back
	}
	if request.Schedule == noSchedule {
		c.Schedule = ""
	} else if request.Schedule != "" {
		if _, err := parseSchedule(request.Schedule); err != nil {
			return c, err
		}
		c.Schedule = request.Schedule
	}
	if labels := request.Labels; labels != nil {
		c.Labels = nil
		if labels.Folders || len(labels.ByKey) > 0 {
			c.Labels = labels
		}
	}
	return c, nil
}
