package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/nearset-search/nearset/internal/feature/duplicates"
	"github.com/nearset-search/nearset/tasks"
)

type duplicatesCommand struct {
	Collection string `arg:"" help:"The collection to search."`
	Against    string `placeholder:"C2" help:"Look for its pictures in this collection, which is not compared with itself."`
	Out        string `placeholder:"FILE" help:"Save the groups as .csv."`
	detachable
}

func (duplicatesCommand) Help() string {
	return `Each group starts with the copy to keep: the largest, unless it is a spoilt one. Nothing is deleted.

Examples:

	nearset duplicates photos
	nearset duplicates uploads --against photos --out known.csv`
}

func (c duplicatesCommand) Run(a *app) error {
	if c.Out != "" && !strings.EqualFold(filepath.Ext(c.Out), ".csv") {
		return fmt.Errorf("--out %s must end in .csv", c.Out)
	}
	if err := cmp.Or(c.checkOut(c.Out), a.openStore()); err != nil {
		return err
	}
	request := tasks.DuplicatesRequest{Against: c.Against}
	if err := duplicates.Check(a.ctx, a.resources.Indexes, c.Collection, request); err != nil {
		return err
	}
	return runJob(a, c.detachable, c.Collection, request, func(job started, result tasks.DuplicatesResult) error {
		if c.Out != "" {
			if err := a.save(job.Job, []download{{result.Files.CSV, c.Out}}); err != nil {
				return err
			}
		}
		return show(a, struct {
			started
			tasks.DuplicatesResult
		}{job, result}, func(t *table) { listDuplicates(t, result) })
	})
}

func listDuplicates(t *table, result tasks.DuplicatesResult) {
	for _, group := range result.Groups {
		for i, member := range group.Members {
			verdict, key := strings.Join(member.Differences, ", "), member.Key
			if i == 0 {
				verdict = "keep"
			} else if member.Identical {
				verdict = "identical"
			}
			if result.Against != "" {
				key = member.Collection + ":" + key
			}
			t.row(key, fmt.Sprintf("%d×%d", member.Width, member.Height), humanize.Bytes(uint64(member.Size)), verdict)
		}
		t.row()
	}
	t.row(fmt.Sprintf("images: %d, groups: %d, copies: %d (%s)", result.Images, len(result.Groups), result.Copies, humanize.Bytes(uint64(result.CopyBytes))))
}
