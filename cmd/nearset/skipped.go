package main

import (
	"math"

	"github.com/nearset-search/nearset/internal/store/index"
)

type skippedCommand struct {
	Collection string `arg:"" help:"The collection."`
}

func (c skippedCommand) Run(a *app) error {
	x, err := a.indexOf(c.Collection)
	if err != nil {
		return err
	}
	skips, err := x.Skips(a.ctx, "", math.MaxInt)
	if err != nil {
		return err
	}
	return show(a, struct {
		Skipped []index.Skip `json:"skipped"`
	}{skips}, func(t *table) {
		if len(skips) == 0 {
			note("Nothing was skipped.")
		}
		for _, skip := range skips {
			t.row(skip.Key, skip.Reason)
		}
	})
}
