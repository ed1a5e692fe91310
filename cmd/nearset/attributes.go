package main

import (
	"fmt"
	"sync"

	tables "github.com/nearset-search/nearset/internal/base/table"
	"github.com/nearset-search/nearset/internal/feature/attach"
	"github.com/nearset-search/nearset/storage"
)

type attributesCommand struct {
	Collection string `arg:"" help:"The collection."`
	File       string `arg:"" help:"A CSV or Parquet table, with a column headed key and one for each attribute."`
}

func (attributesCommand) Help() string {
	return `An empty cell removes the attribute, and attributes that the table lacks stay.

Examples:

	nearset attributes shop listings.csv
	nearset query shop upload.jpg --where category=shoes --where 'price<50'`
}

func (c attributesCommand) Run(a *app) error {
	data, err := storage.ReadURL(a.ctx, c.File, tables.MaxBytes)
	if err != nil {
		return err
	}
	request, err := attach.ParseAttributes(data)
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	target, err := a.attachTarget(c.Collection)
	if err != nil {
		return err
	}
	result, err := target.SetAttributes(a.ctx, request)
	if err != nil {
		return err
	}
	return show(a, result, func(t *table) {
		noteUnknownKeys(result.UnknownKeys)
		t.row(fmt.Sprintf("Set the attributes of %d images.", result.Set))
	})
}

// attachTarget writes from this process, so that a large file need not pass through a job.
func (a *app) attachTarget(collection string) (attach.Target, error) {
	err := a.openStore()
	waiting := sync.OnceFunc(func() { note("Waiting for the job that is changing %s.", collection) })
	return attach.Target{Resources: a.resources, Collection: collection, Waiting: waiting}, err
}

func noteUnknownKeys(keys []string) {
	if len(keys) > 0 {
		note("Passed over %d keys that are no images of the collection, such as %q; --json lists them.", len(keys), keys[0])
	}
}
