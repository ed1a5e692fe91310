package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/nearset-search/nearset/internal/feature/duplicates"
	"github.com/nearset-search/nearset/internal/feature/tidy"
	"github.com/nearset-search/nearset/tasks"
)

type tidyCommand struct {
	Collection string `arg:"" help:"The collection whose removable files to move."`
	To         string `required:"" placeholder:"PLACE" help:"Where they go, with their paths: a folder, or for a bucket s3://bucket/prefix. It is never indexed."`
	Apply      bool   `xor:"action" help:"Move the files. Without this, they are only listed."`
	Undo       bool   `xor:"action" help:"Put back all that was moved there."`
	keeperFlags
}

func (tidyCommand) Help() string {
	return `It acts on the collection's newest search for duplicates, and first repeats that search if it is out of date. It checks both files just before each move, and never overwrites or deletes a picture.

Examples:

	nearset tidy photos --to ~/copies
	nearset tidy photos --to ~/copies --apply
	nearset tidy photos --to ~/copies --undo`
}

// tidied is the output of tidy, with one of its first two fields.
type tidied struct {
	Planned  []string    `json:"planned,omitzero"`
	Moved    []string    `json:"moved,omitzero"`
	Sidecars []string    `json:"sidecars"`
	Bytes    int64       `json:"bytes"`
	Skipped  []tidy.Skip `json:"skipped"`
}

func (c tidyCommand) Run(a *app) error {
	if err := cmp.Or(tasks.CheckName(c.Collection), a.connect()); err != nil {
		return cmp.Or(adviseIndexing(c.Collection, err), err)
	}
	if c.Undo {
		report, err := tidy.Undo(a.ctx, c.Collection, c.To)
		if err == nil && len(report.Keys)+len(report.Sidecars)+len(report.Skipped) == 0 {
			note("%s has nothing to put back.", c.To)
		}
		return c.finish(a, "put back", report, err)
	}
	tidier, err := tidy.New(a.ctx, a.resources.Indexes, c.Collection, c.To)
	if err != nil {
		return err
	}
	result, err := c.currentResult(a)
	if err != nil {
		return err
	}
	noteOmissions(c.Collection, result)
	plan, err := tidier.Plan(a.ctx, result)
	if err != nil {
		return err
	}
	if c.Apply {
		report, err := tidier.Apply(a.ctx, plan)
		return c.finish(a, "moved", report, err)
	}
	if len(plan.Keys) > 0 {
		defer note("Nothing has been moved. Add --apply to do it.")
	}
	return c.show(a, "to move", plan.Report)
}

// currentResult returns the newest search's result if it still holds, and otherwise
// searches again with the same settings.
func (c tidyCommand) currentResult(a *app) (result tasks.DuplicatesResult, err error) {
	newest, err := a.client.NewestDuplicates(a.ctx, c.Collection)
	if err != nil && !errors.Is(err, tasks.ErrNotFound) {
		return result, err
	}
	request := newest.Request
	for _, prefix := range c.Protect {
		if !slices.Contains(request.Protect, prefix) {
			request.Protect = append(request.Protect, prefix)
		}
	}
	if len(c.Prefer) > 0 {
		request.Prefer = c.Prefer
	}
	note("Following `%s`.", commandLine(c.Collection, request))

	sameSettings := len(request.Protect) == len(newest.Request.Protect) && slices.Equal(request.Prefer, newest.Request.Prefer)
	if job, err := a.client.Job(a.ctx, newest.Job); err == nil && job.State == tasks.Succeeded && sameSettings {
		if result, err = tasks.Await[tasks.DuplicatesResult](a.ctx, a.client, job.ID); err != nil {
			return result, err
		}
		changes, err := a.client.Outdated(a.ctx, c.Collection, result)
		if err != nil || len(changes) == 0 {
			return result, err
		}
		note("Searching again, because %s.", strings.Join(changes, " and "))
	}
	if err := duplicates.Check(a.ctx, a.resources.Indexes, c.Collection, request); err != nil {
		return result, err
	}
	err = runJob(a, detachable{}, c.Collection, request, func(_ started, fresh tasks.DuplicatesResult) error {
		result = fresh
		return nil
	})
	return result, err
}

// commandLine spells a search as the command that runs it.
func commandLine(collection string, request tasks.DuplicatesRequest) string {
	line := "nearset duplicates " + collection
	add := func(flag string, values ...string) {
		for _, value := range values {
			if value != "" {
				line += fmt.Sprintf(" --%s %q", flag, value)
			}
		}
	}
	add("against", request.Against)
	add("match", string(request.Match))
	add("where", request.Where...)
	add("protect", request.Protect...)
	add("prefer", request.Prefer...)
	return line
}

// finish reports the moves that were made, even after a failure, and brings the index up to date.
func (c tidyCommand) finish(a *app, verb string, report tidy.Report, failure error) error {
	if failure != nil && len(report.Keys) == 0 {
		return failure
	}
	if err := cmp.Or(c.show(a, verb, report), failure); err != nil {
		return err
	}
	if err := c.reindex(a, slices.Concat(report.Keys, report.Sidecars)); err != nil {
		note("The index has not been brought up to date: %s.", err)
	}
	if slices.ContainsFunc(report.Skipped, func(skip tidy.Skip) bool { return skip.Failed }) {
		return errors.New("some files could not be moved; the others have been, and running this again tries the rest")
	}
	return nil
}

func (c tidyCommand) reindex(a *app, moved []string) error {
	if len(moved) == 0 {
		return nil
	}
	manifest, err := a.resources.Indexes.Of(c.Collection).Latest(a.ctx)
	if err != nil {
		return err
	}
	if c.Apply && len(manifest.GivenColumns()) > 0 {
		return errors.New("that drops the moved files' attributes and imported vectors, which --undo cannot put back; reindex once you are sure")
	}
	for keys := range slices.Chunk(moved, tasks.MaxKeys) {
		request := tasks.IndexRequest{Keys: keys, AllowRemovals: true}
		if err := runJob(a, detachable{}, c.Collection, request, func(started, tasks.IndexResult) error { return nil }); err != nil {
			return err
		}
	}
	return nil
}

func (c tidyCommand) show(a *app, verb string, report tidy.Report) error {
	output := tidied{Sidecars: append([]string{}, report.Sidecars...), Bytes: report.Bytes, Skipped: append([]tidy.Skip{}, report.Skipped...)}
	if keys := append([]string{}, report.Keys...); c.Apply || c.Undo {
		output.Moved = keys
	} else {
		output.Planned = keys
	}
	return show(a, output, func(t *table) {
		for _, key := range slices.Sorted(slices.Values(slices.Concat(report.Keys, report.Sidecars))) {
			t.row(verb, key)
		}
		for _, skip := range report.Skipped {
			t.row("left", skip.Key+": "+skip.Reason)
		}
		t.row(fmt.Sprintf("images %s: %d (%s), sidecars: %d, left: %d", verb, len(report.Keys), humanize.Bytes(uint64(report.Bytes)), len(report.Sidecars), len(report.Skipped)))
	})
}
