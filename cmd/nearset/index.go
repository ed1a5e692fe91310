package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nearset-search/nearset/internal/method/registry"
	"github.com/nearset-search/nearset/storage"
	"github.com/nearset-search/nearset/tasks"
)

type indexCommand struct {
	Source      string   `arg:"" optional:"" help:"A folder or s3://bucket/prefix. A collection remembers it."`
	Name        string   `required:"" placeholder:"C" help:"The collection."`
	Methods     []string `placeholder:"M" help:"Methods to add; all means those that download nothing. A new collection gets fusion by default."`
	DropMethods []string `placeholder:"M" help:"Methods to take away."`
	paramFlags
	Labels   string   `placeholder:"folders|FILE" help:"Fit the methods that can learn from classes with these: each image's folder, or a CSV of key and label."`
	Schedule string   `placeholder:"CRON" help:"Reindex unasked, while serve or a worker runs: a cron line in UTC, @daily, @every 15m, or off."`
	Key      []string `sep:"none" help:"Look only at this key, which may be new, changed or gone. May be repeated."`
	Full     bool     `help:"Fit and sign everything again."`
	detachable
}

func (indexCommand) Help() string {
	return `Only new and changed objects are downloaded. Searches use the old index until the new one is whole.

Examples:

	nearset index ~/Pictures --name photos
	nearset index s3://shop/products --name shop --methods fusion,dinov2
	nearset index --name shop`
}

func (c indexCommand) Run(a *app) error {
	request := tasks.IndexRequest{Methods: c.Methods, DropMethods: c.DropMethods, Schedule: c.Schedule, Keys: c.Key, Full: c.Full}
	var paramErr, sourceErr, labelErr error
	request.Labels, labelErr = a.readLabels(c.Labels)
	request.Params, paramErr = c.params()
	request.Source, sourceErr = absolute(c.Source)
	_, methodErr := registry.Expand(slices.Concat(c.Methods, c.DropMethods))
	if err := cmp.Or(sourceErr, methodErr, paramErr, labelErr); err != nil {
		return err
	}
	return runJob(a, c.detachable, c.Name, request, func(job started, result tasks.IndexResult) error {
		if len(c.Key) == 0 && result.Indexed+result.Unchanged+result.Moved+result.Skipped == 0 {
			note("The source is empty. If it should not be, check its spelling: a prefix stands for a whole folder.")
		}
		return show(a, struct {
			started
			tasks.IndexResult
		}{job, result}, func(t *table) { t.row(describeIndexing(c.Name, result)) })
	})
}

// absolute spells a source so that a worker in another folder finds it.
func absolute(source string) (string, error) {
	if source == "" {
		return "", nil
	}
	location, err := storage.ParseLocation(source)
	return location.String(), err
}

func describeIndexing(name string, r tasks.IndexResult) string {
	text := fmt.Sprintf("%s: %d indexed, %d unchanged, %d removed, %d skipped", name, r.Indexed, r.Unchanged, r.Removed, r.Skipped)
	if r.Skipped > 0 {
		text += fmt.Sprintf(" (`nearset skipped %s` says why)", name)
	}
	if r.Moved > 0 {
		text += fmt.Sprintf(", %d moved", r.Moved)
	}
	if r.Unread > 0 {
		text += fmt.Sprintf("; %d cannot be read now, and keep only the signatures that they had", r.Unread)
	}
	if len(r.Repaired) > 0 {
		text += "; repaired " + strings.Join(r.Repaired, ", ")
	}
	return text
}
