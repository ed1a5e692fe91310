package main

import "github.com/nearset-search/nearset/internal/feature/search"

type compareCommand struct {
	First  string `arg:"" name:"image" help:"A file or s3:// URL."`
	Second string `arg:"" name:"other" help:"Another."`
	modelFlags
}

func (compareCommand) Help() string {
	return `Examples:

	nearset compare a.jpg b.jpg --method tnm --param epsilon=0.25
	nearset compare a.jpg b.jpg --in photos`
}

func (c compareCommand) Run(a *app) error {
	name, pair, err := c.signatures(a, c.First, c.Second)
	if err != nil {
		return err
	}
	comparison := search.Compared(name, pair[0], pair[1])
	return show(a, comparison, func(t *table) { t.row(scoreText(comparison.Score, !comparison.Exact)) })
}
