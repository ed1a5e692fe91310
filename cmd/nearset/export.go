package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/nearset-search/nearset/internal/feature/export"
	"github.com/nearset-search/nearset/tasks"
)

type exportCommand struct {
	Collection string   `arg:"" help:"The collection to export."`
	Out        string   `required:"" placeholder:"FILE" help:"A .parquet or .csv table; or .npy for the vectors alone, with their keys beside it."`
	Method     string   `placeholder:"M" help:"Whose vectors; fusion by default, or the first of a collection that lacks it."`
	NoVectors  bool     `help:"Write only keys and attributes."`
	Where      []string `sep:"none" placeholder:"CONDITION" help:"Write only the images whose attributes pass, as in width>=512. May be repeated."`
	Unique     bool     `help:"Search for duplicates first, and leave one image of each group."`
}

func (exportCommand) Help() string {
	return `Examples:

	nearset export photos --out photos.parquet
	nearset export train --out vectors.npy --method dinov2 --unique
	nearset export shop --out large.csv --no-vectors --where 'width>=1000'`
}

func (c exportCommand) Run(a *app) error {
	format := formatOf(c.Out)
	if !slices.Contains([]tasks.Format{tasks.Parquet, tasks.CSV, tasks.NPY}, format) {
		return fmt.Errorf("--out %s must end in .parquet, .csv or .npy", c.Out)
	}
	if err := cmp.Or(checkWritable(c.Out), a.openStore()); err != nil {
		return err
	}
	request := tasks.ExportRequest{Format: format, Method: c.Method, NoVectors: c.NoVectors, Where: c.Where, Unique: c.Unique}
	if err := export.Check(a.ctx, a.resources.Indexes, c.Collection, request); err != nil {
		return err
	}
	return runJob(a, detachable{}, c.Collection, request, func(job started, result tasks.ExportResult) error {
		downloads := []download{{result.Files.Data, c.Out}}
		if format == tasks.NPY {
			downloads = append(downloads, beside(c.Out, result.Files.Keys)...)
		}
		if err := a.save(job.Job, downloads); err != nil {
			return err
		}
		if err := c.report(a, job.Job, result); err != nil {
			return err
		}
		// Otherwise every export would leave a copy of itself in the store.
		return a.client.Delete(a.ctx, job.Job)
	})
}

func (c exportCommand) report(a *app, job string, result tasks.ExportResult) error {
	var keys bytes.Buffer
	if a.JSON {
		if err := a.copyResult(&keys, job, result.Files.Keys); err != nil {
			return err
		}
	}
	if result.WithoutVector > 0 {
		note("%d images are left out, since %s has no vector for them.", result.WithoutVector, result.Method)
	}
	return show(a, struct {
		tasks.ExportResult
		Keys json.RawMessage `json:"keys"`
	}{result, keys.Bytes()}, func(t *table) {
		summary := fmt.Sprintf("%s: %d images", c.Collection, result.Images)
		if result.Method != "" {
			summary += fmt.Sprintf(", with %d numbers each by %s", result.Dimensions, result.Method)
		}
		if c.Unique {
			summary += fmt.Sprintf("; %d duplicates left out", result.Duplicates)
		}
		t.row(summary)
	})
}
