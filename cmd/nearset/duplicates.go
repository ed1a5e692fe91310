package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/nearset-search/nearset/internal/feature/duplicates"
	"github.com/nearset-search/nearset/tasks"
)

// keeperFlags steer which files stay.
type keeperFlags struct {
	Protect []string `sep:"none" placeholder:"PREFIX" help:"Keep the keys that start with this first, and call none of them removable. May be repeated."`
	Prefer  []string `sep:"none" placeholder:"PREFIX" help:"Keep the keys that start with this before others; a better file elsewhere stays too. May be repeated."`
}

type duplicatesCommand struct {
	Collection string         `arg:"" help:"The collection to search."`
	Against    string         `placeholder:"C2" help:"Look for its pictures in this collection, which is not compared with itself and loses nothing."`
	Match      tasks.Relation `placeholder:"RELATION" help:"The loosest relation to report: identical, copy, edited (the default) or similar."`
	Where      []string       `sep:"none" placeholder:"CONDITION" help:"Search only the images that meet a condition, such as seller=ann or taken>=2023. May be repeated."`
	keeperFlags
	Out string `placeholder:"FILE" help:"Save the groups as .csv."`
	detachable
}

func (duplicatesCommand) Help() string {
	return `Each group starts with the file to keep. Another is removable only if that one holds all that it holds. Nothing is deleted; tidy moves the removable files aside.

Examples:

	nearset duplicates photos
	nearset duplicates photos --protect originals/ --match copy
	nearset duplicates uploads --against photos --out known.csv`
}

func (c duplicatesCommand) Run(a *app) error {
	if c.Out != "" && formatOf(c.Out) != tasks.CSV {
		return fmt.Errorf("--out %s must end in .csv", c.Out)
	}
	if err := cmp.Or(c.checkOut(c.Out), a.openStore()); err != nil {
		return err
	}
	request := tasks.DuplicatesRequest{Against: c.Against, Match: c.Match, Where: c.Where, Protect: c.Protect, Prefer: c.Prefer}
	if err := duplicates.Check(a.ctx, a.resources.Indexes, c.Collection, request); err != nil {
		return cmp.Or(adviseIndexing(c.Collection, err), adviseIndexing(c.Against, err), err)
	}
	return runJob(a, c.detachable, c.Collection, request, func(job started, result tasks.DuplicatesResult) error {
		if c.Out != "" {
			if err := a.save(job.Job, []download{{result.Files.CSV, c.Out}}); err != nil {
				return err
			}
		}
		defer noteOmissions(c.Collection, result)
		return show(a, struct {
			started
			tasks.DuplicatesResult
		}{job, result}, func(t *table) { listDuplicates(t, c.Collection, result) })
	})
}

// adviseIndexing explains a refusal of a name that is really a folder or a bucket, and
// otherwise returns nil.
func adviseIndexing(name string, refusal error) error {
	info, err := os.Stat(name)
	isPlace := err == nil && info.IsDir() || strings.HasPrefix(name, "s3://")
	isNoCollection := tasks.CheckName(name) != nil || errors.Is(refusal, tasks.ErrNotFound) && strings.Contains(refusal.Error(), fmt.Sprintf("%q", name))
	if !isPlace || !isNoCollection {
		return nil
	}
	return fmt.Errorf("%s is not a collection yet; run `nearset index %q --name NAME`, and then give that NAME", name, name)
}

func listDuplicates(t *table, collection string, result tasks.DuplicatesResult) {
	for _, group := range result.Groups {
		for _, member := range group.Members {
			key := member.Key
			if result.Against != "" {
				key = member.Collection + ":" + key
			}
			t.row(key, fmt.Sprintf("%d×%d", member.Width, member.Height), humanize.Bytes(uint64(member.Size)), member.Relation, describeMember(member))
		}
		t.row()
	}
	t.row(fmt.Sprintf("images: %d, groups: %d, removable copies: %d (%s)", result.Images, len(result.Groups), result.Copies, humanize.Bytes(uint64(result.CopyBytes))))
	indexed := fmt.Sprintf("%s was indexed %s", collection, humanize.Time(result.Indexed))
	if result.Against != "" {
		t.row(fmt.Sprintf("already in %s: %d of the %d images", result.Against, result.AlreadyThere, result.Images))
		indexed += fmt.Sprintf(", and %s %s", result.Against, humanize.Time(result.AgainstIndexed))
	}
	t.row(indexed)
}

func describeMember(member tasks.Duplicate) string {
	fate := "stays"
	switch {
	case member.Relation == tasks.RelationKeep:
		return member.Reason
	case member.Removable:
		fate = "removable"
	case member.Reason != "":
		fate = "stays, as " + member.Reason
	}
	if len(member.Differences) == 0 {
		return fate
	}
	return fate + " (" + strings.Join(member.Differences, ", ") + ")"
}

// noteOmissions says what a search has left out.
func noteOmissions(collection string, result tasks.DuplicatesResult) {
	if result.Reviewed > 0 {
		note("Reviewed groups left out: %d. `nearset decide --as undecided` brings one back.", result.Reviewed)
	}
	if result.Changed > 0 {
		note("Files left out because they were changed or deleted after indexing: %d. Run `nearset index --name %s`.", result.Changed, collection)
	}
	for _, warning := range result.Warnings {
		note("Warning: %s.", warning)
	}
}

// noteIfOutdated warns of a stored search for duplicates that no longer holds.
func (a *app) noteIfOutdated(id string) error {
	job, err := a.client.Job(a.ctx, id)
	if err != nil || job.Kind != tasks.KindDuplicates {
		return err
	}
	result, err := tasks.Await[tasks.DuplicatesResult](a.ctx, a.client, id)
	if err != nil {
		return err
	}
	changes, err := a.client.Outdated(a.ctx, job.Collection, result)
	if len(changes) > 0 {
		note("This result is out of date: %s. Run `nearset duplicates %s` again.", strings.Join(changes, "; "), job.Collection)
	}
	return err
}
