package main

import (
	"fmt"
	"strings"

	"github.com/nearset-search/nearset/tasks"
)

type decideCommand struct {
	Collection string             `arg:"" help:"The collection."`
	Keys       []string           `arg:"" name:"key" sep:"none" help:"The images that the decision is about."`
	As         tasks.DecisionKind `required:"" placeholder:"DECISION" help:"different: no two are the same picture. keep-all: remove none. keeper: keep the first ahead of the others. agreed: note that they were reviewed. undecided: take it back."`
	Against    string             `placeholder:"C2" help:"Read a key that is written C2:KEY as one of this collection."`
}

func (decideCommand) Help() string {
	return `A decision goes by the files' content, so it survives renames and reindexing. A group that is kept whole is not reported again until it gains a member.

Examples:

	nearset decide photos bills/may.jpg bills/june.jpg --as different
	nearset decide photos a.jpg web/a.jpg --as keep-all
	nearset decide uploads a.jpg photos:2024/a.jpg --against photos --as different`
}

func (c decideCommand) Run(a *app) error {
	decision := tasks.Decision{As: c.As}
	for _, key := range c.Keys {
		decision.Images = append(decision.Images, c.image(key))
	}
	if err := a.connect(); err != nil {
		return err
	}
	if err := a.client.Decide(a.ctx, c.Collection, decision); err != nil {
		return err
	}
	return show(a, decision, func(t *table) { t.row(fmt.Sprintf("%s: %s", c.As, strings.Join(c.Keys, ", "))) })
}

// image reads a key as duplicates prints it.
func (c decideCommand) image(text string) tasks.DecisionImage {
	name, key, named := strings.Cut(text, ":")
	if named && c.Against != "" && (name == c.Against || name == c.Collection) {
		return tasks.DecisionImage{Collection: name, Key: key}
	}
	return tasks.DecisionImage{Collection: c.Collection, Key: text}
}
