package main

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/nearset-search/nearset/internal/engine/catalog"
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
	Labels        string   `placeholder:"folders|FILE" help:"Fit the methods that can learn from classes with these: each image's folder, or a CSV of key and label."`
	Schedule      string   `placeholder:"CRON" help:"Reindex unasked, while serve or a worker runs: a cron line in UTC, @daily, @every 15m, or off."`
	Exclude       []string `sep:"none" placeholder:"PATTERN" help:"Leave out what matches, as in .gitignore. May be repeated."`
	Include       []string `sep:"none" placeholder:"PATTERN" help:"Bring back something that is excluded; or else index only what matches. May be repeated."`
	DropPattern   []string `sep:"none" placeholder:"PATTERN" help:"Take away an earlier --exclude or --include."`
	Key           []string `sep:"none" help:"Look only at this key, which may be new, changed or gone. May be repeated."`
	Full          bool     `help:"Fit and sign everything again."`
	AllowRemovals bool     `help:"Go on even if over half of the images are gone."`
	detachable
}

func (indexCommand) Help() string {
	return `Only new and changed objects are downloaded. Searches use the old index until the new one is whole.
The collection keeps its source, methods, parameters, patterns, labels and schedule.

Examples:

	nearset index ~/Pictures --name photos
	nearset index s3://shop/products --name shop --methods fusion,dinov2
	nearset index --name shop`
}

func (c indexCommand) Run(a *app) error {
	request := tasks.IndexRequest{
		Methods: c.Methods, DropMethods: c.DropMethods, Schedule: c.Schedule,
		Exclude: c.Exclude, Include: c.Include, DropPatterns: c.DropPattern,
		Keys: c.Key, Full: c.Full, AllowRemovals: c.AllowRemovals,
	}
	var paramErr, sourceErr, labelErr error
	request.Labels, labelErr = a.readLabels(c.Labels)
	request.Params, paramErr = c.params()
	request.Source, sourceErr = absolute(c.Source)
	_, methodErr := registry.Expand(slices.Concat(c.Methods, c.DropMethods))
	if err := cmp.Or(sourceErr, methodErr, paramErr, labelErr, c.check(a), request.Validate()); err != nil {
		return err
	}
	request, err := a.saveSettings(c.Name, request)
	if err != nil {
		return err
	}
	if c.onlyStopsSchedule() { // the source may be gone
		return showCollection{c.Name}.Run(a)
	}
	return runJob(a, c.detachable, c.Name, request, func(job started, result tasks.IndexResult) error {
		if len(c.Key) == 0 && result.Indexed+result.Unchanged+result.Moved+result.Skipped+result.Excluded == 0 {
			note("The source is empty. If it should not be, check its spelling: a prefix stands for a whole folder.")
		}
		return show(a, struct {
			started
			tasks.IndexResult
		}{job, result}, func(t *table) { t.row(describeIndexing(c.Name, result)) })
	})
}

func (c indexCommand) onlyStopsSchedule() bool {
	return reflect.DeepEqual(c, indexCommand{Name: c.Name, Schedule: catalog.NoSchedule})
}

// saveSettings saves the settings that a request gives, and returns what is left for its job.
func (a *app) saveSettings(name string, request tasks.IndexRequest) (tasks.IndexRequest, error) {
	if err := a.openStore(); err != nil {
		return request, err
	}
	saved, err := catalog.Save(a.ctx, a.resources, name, catalog.Change{IndexRequest: request, Given: time.Now()})
	if _, unreachable := errors.AsType[catalog.UnreachableError](err); unreachable && !a.embedded() {
		return request, nil
	}
	if err != nil {
		return request, err
	}
	if next := saved.NextRun(time.Now()); request.Schedule != "" && next.IsZero() {
		note("The schedule is off.")
	} else if request.Schedule != "" {
		note("The next scheduled run is at %s, if serve or a worker is running.", next.Format(runTime))
	}
	return catalog.Work(saved, request), nil
}

const runTime = "2006-01-02 15:04:05 MST"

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
	if r.Excluded > 0 {
		text += fmt.Sprintf(", %d excluded", r.Excluded)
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
