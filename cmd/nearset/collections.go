package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/nearset-search/nearset/internal/engine/catalog"
	"github.com/nearset-search/nearset/internal/store/collection"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

type collectionsCommand struct {
	List   listCollections  `cmd:"" default:"1" help:"List the collections."`
	Show   showCollection   `cmd:"" help:"Show a collection and its index."`
	Delete deleteCollection `cmd:"" help:"Delete a collection and its index, but nothing in its source."`
}

func (a *app) indexOf(name string) (index.Index, error) {
	if err := tasks.CheckName(name); err != nil {
		return index.Index{}, err
	}
	if err := a.openStore(); err != nil {
		return index.Index{}, err
	}
	return a.resources.Indexes.Of(name), nil
}

type listCollections struct{}

func (listCollections) Run(a *app) error {
	if err := a.openStore(); err != nil {
		return err
	}
	names, err := collection.Names(a.ctx, a.resources.Store)
	if err != nil {
		return err
	}
	summaries, err := catalog.Summaries(a.ctx, a.resources.Indexes, names)
	if err != nil {
		return err
	}
	return show(a, struct {
		Collections []catalog.Summary `json:"collections"`
	}{summaries}, func(t *table) {
		if len(summaries) == 0 {
			note("There is no collection in %s; `nearset index SOURCE --name NAME` makes one.", a.resources.Store.Location())
			return
		}
		t.row("NAME", "IMAGES", "SKIPPED", "METHODS", "SOURCE")
		for _, s := range summaries {
			t.row(s.Name, s.Images, s.Skipped, strings.Join(s.Methods, ","), s.Source)
			if s.Error != "" {
				note("%s: %s", s.Name, s.Error)
			}
		}
	})
}

type showCollection struct {
	Name string `arg:""`
}

func (c showCollection) Run(a *app) error {
	x, err := a.indexOf(c.Name)
	if err != nil {
		return err
	}
	s, err := catalog.Summarise(a.ctx, x)
	if err != nil {
		return err
	}
	return show(a, s, func(t *table) {
		t.row("name", s.Name)
		t.row("source", s.Source)
		t.row("methods", strings.Join(s.Methods, ", "))
		for _, method := range s.Methods {
			for _, name := range slices.Sorted(maps.Keys(s.Params[method])) {
				t.row("param", method+"."+name+"="+s.Params[method][name])
			}
		}
		if !slices.Equal(slices.Sorted(slices.Values(s.Searchable)), slices.Sorted(slices.Values(s.Methods))) && s.Generation > 0 {
			t.row("searchable", strings.Join(s.Searchable, ", "))
		}
		for _, pattern := range s.Exclude {
			t.row("exclude", pattern)
		}
		for _, pattern := range s.Include {
			t.row("include", pattern)
		}
		if s.Schedule != "" {
			t.row("schedule", s.Schedule)
		}
		if !s.NextRun.IsZero() {
			t.row("next run", s.NextRun.Format(runTime))
		}
		t.row("images", s.Images)
		t.row("skipped", s.Skipped)
		if s.Generation > 0 {
			t.row("generation", s.Generation)
			t.row("published", humanize.Time(s.Published))
			t.row("size", humanize.IBytes(uint64(s.Bytes)))
		}
		if s.Error != "" {
			t.row("error", s.Error)
		}
	})
}

type deleteCollection struct {
	Name    string `arg:""`
	Results bool   `help:"Also delete its jobs that have ended, with their results."`
}

type deleted struct {
	Deleted string `json:"deleted"`
}

func (c deleteCollection) Run(a *app) error {
	x, err := a.indexOf(c.Name)
	if err == nil && c.Results {
		err = a.connect()
	}
	if err == nil {
		err = x.Destroy(a.ctx)
	}
	if err == nil && c.Results {
		_, err = a.client.DeleteJobs(a.ctx, tasks.JobFilter{Collection: c.Name}, 0)
	}
	if err != nil {
		return err
	}
	return show(a, deleted{c.Name}, func(t *table) { t.row("deleted " + c.Name) })
}
