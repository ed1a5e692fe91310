package catalog

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/store/collection"
	"github.com/nearset-search/nearset/internal/store/index"
)

// withPending lays a collection's pending changes over it. It passes over those that are
// wrong, or that name another source: their jobs check them, and say why they fail.
//
// A collection that has no source yet gets newSource or, for "", the one that was given last.
func withPending(c collection.Collection, newSource string) collection.Collection {
	var changes []Change
	lastSource := ""
	for _, pending := range c.Pending {
		change := Change{Given: pending.Given}
		if json.Unmarshal(pending.Request, &change.IndexRequest) == nil && change.resolveSource() == nil {
			changes = append(changes, change)
			lastSource = cmp.Or(change.Source, lastSource)
		}
	}
	c.Pending = nil
	source := cmp.Or(c.Source, newSource, lastSource)
	for _, change := range changes {
		if cmp.Or(change.Source, c.Source) != source {
			continue
		}
		if amended, err := amend(c, change); err == nil {
			c = amended
		}
	}
	return c
}

// withdraw takes back a change that its job has refused, if it would have created the collection.
func withdraw(ctx context.Context, x index.Index, given time.Time) error {
	stored, err := collection.Load(ctx, x.Store(), x.Collection())
	if problem.Is(err) || stored.Source != "" {
		return nil
	}
	return x.EditSettings(ctx, func(c *collection.Collection) error {
		c.Pending = slices.DeleteFunc(c.Pending, func(change collection.Change) bool { return change.Given.Equal(given) })
		return nil
	})
}
