package main

import (
	"errors"
	"strings"

	"github.com/nearset-search/nearset/internal/feature/check"
	"github.com/nearset-search/nearset/tasks"
)

type checkCommand struct {
	Collection string   `arg:"" help:"The collection to look in."`
	Image      string   `arg:"" optional:"" help:"A file or an s3:// URL."`
	Key        string   `help:"An indexed image to check instead, which is left out of the matches."`
	Where      []string `sep:"none" placeholder:"CONDITION" help:"Look only among the images that meet a condition, such as seller!=ann. May be repeated."`
}

func (checkCommand) Help() string {
	return `Examples:

	nearset check photos beach.jpg
	nearset check photos --key 2024/dog.jpg --json`
}

func (c checkCommand) Run(a *app) error {
	if (c.Image == "") == (c.Key == "") {
		return errors.New("give either an image to check, or --key")
	}
	request := tasks.CheckRequest{Key: c.Key, Where: c.Where}
	if c.Image != "" {
		examples, err := a.examples([]string{c.Image}, nil)
		if err != nil {
			return err
		}
		request.Image = examples[0].Image
	}
	if err := a.openStore(); err != nil {
		return err
	}
	if a.embedded() {
		result, err := check.Check(a.ctx, a.resources, c.Collection, request)
		if err != nil {
			return err
		}
		return showCheck(a, result)
	}
	if err := check.Admit(a.ctx, a.resources.Indexes, c.Collection, request); err != nil {
		return err
	}
	return runJob(a, detachable{}, c.Collection, request, func(_ started, result tasks.CheckResult) error { return showCheck(a, result) })
}

func showCheck(a *app, result tasks.CheckResult) error {
	return show(a, result, func(t *table) {
		if result.Seen {
			t.row("Seen.")
		} else {
			t.row("Not seen.")
		}
		for _, match := range result.Matches {
			t.row(string(match.Relation), match.Key, strings.Join(match.Differences, ", "))
		}
		for _, image := range result.Unchecked {
			note("%q may match too, but cannot be compared now: %s", image.Key, image.Reason)
		}
	})
}
