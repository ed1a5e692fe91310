package tasks

import (
	"cmp"
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/base/cache"
	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/store/decision"
	"github.com/nearset-search/nearset/internal/store/index"
)

// DecisionKind is what a person has decided about some images.
type DecisionKind = decision.Kind

// The kinds of decision.
const (
	DecideDifferent = decision.Different // no two of them are the same picture
	DecideKeepAll   = decision.KeepAll   // none of them is to be removed
	DecideKeeper    = decision.Keeper    // the first is kept ahead of the others
	DecideAgreed    = decision.Agreed    // they were looked at, and left as proposed; no search changes
	DecideUndecided = decision.Undecided // takes back what was decided about them
)

// MaxDifferent is the most images that one decision can set apart, pair by pair.
const MaxDifferent = 500

// Decision is a person's word on some images, which later searches for duplicates honour.
type Decision struct {
	As     DecisionKind    `json:"as" enum:"different,keep-all,keeper,agreed,undecided"`
	Keys   []string        `json:"keys,omitempty" doc:"Images of the collection."`
	Images []DecisionImage `json:"images,omitempty" doc:"Images of any collection, such as a reference. They follow keys."`
}

// DecisionImage names an image, as a group's members do.
type DecisionImage struct {
	Collection string `json:"collection"`
	Key        string `json:"key"`
}

// Decide stores a decision with a collection. It goes by the images' content, and so
// survives renames and reindexing.
func (c *Client) Decide(ctx context.Context, collection string, d Decision) error {
	var images []decision.Image
	for _, key := range d.Keys {
		images = append(images, decision.Image{Collection: collection, Key: key})
	}
	for _, image := range d.Images {
		images = append(images, decision.Image{Collection: image.Collection, Key: image.Key})
	}
	if err := cmp.Or(CheckName(collection), checkDecision(d.As, images)); err != nil {
		return err
	}
	indexes := c.indexes()
	if _, err := indexes.Of(collection).Latest(ctx); err != nil {
		return err
	}
	return decision.Record(ctx, indexes, collection, d.As, images)
}

func checkDecision(kind DecisionKind, images []decision.Image) error {
	switch {
	case !slices.Contains([]DecisionKind{DecideDifferent, DecideKeepAll, DecideKeeper, DecideAgreed, DecideUndecided}, kind):
		return problem.Invalid("a decision is different, keep-all, keeper, agreed or undecided, not %q", kind)
	case len(images) == 0 || len(images) > MaxKeys:
		return problem.Invalid("a decision takes from 1 to %d images", MaxKeys)
	case len(images) == 1 && (kind == DecideDifferent || kind == DecideKeeper):
		return problem.Invalid("%s needs at least two images", kind)
	case len(images) > MaxDifferent && kind == DecideDifferent:
		return problem.Invalid("different takes at most %d images; use keep-all for more", MaxDifferent)
	}
	seen := map[decision.Image]bool{}
	for _, image := range images {
		if err := CheckName(image.Collection); err != nil {
			return err
		}
		if seen[image] {
			return problem.Invalid("%q is given twice", image.Key)
		}
		seen[image] = true
	}
	return nil
}

// indexes opens the store's indexes for one call.
func (c *Client) indexes() *index.Library {
	const cacheBytes = 16 << 20
	return index.NewLibrary(c.store(), cache.NewPool(cacheBytes))
}
