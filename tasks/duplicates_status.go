package tasks

import (
	"context"
	"errors"
	"time"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/store/decision"
	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/storage"
)

// DuplicatesSearch is a search for duplicates that ran to its end.
type DuplicatesSearch struct {
	Job     string            `json:"job" doc:"It may have been deleted since."`
	Request DuplicatesRequest `json:"request"`
}

// NewestDuplicates returns a collection's newest search, or ErrNotFound. A collection
// that is made again under an old name starts with none.
func (c *Client) NewestDuplicates(ctx context.Context, collection string) (DuplicatesSearch, error) {
	if err := CheckName(collection); err != nil {
		return DuplicatesSearch{}, err
	}
	search, err := document.Read[DuplicatesSearch](ctx, c.store(), c.indexes().Of(collection).NoteKey(string(KindDuplicates)))
	if errors.Is(err, storage.ErrNotFound) {
		err = problem.NotFound("collection %s has not been searched for duplicates; run `nearset duplicates %s`", collection, collection)
	}
	return search, err
}

// Outdated says in words what has changed since a collection was searched for
// duplicates. It returns nothing for a result that still holds.
func (c *Client) Outdated(ctx context.Context, collection string, result DuplicatesResult) (changes []string, _ error) {
	if result.Match == "" {
		return []string{"it was made by nearset 0.1.0, which did not check what is removable"}, nil
	}
	indexes := c.indexes()
	for _, searched := range []struct {
		name    string
		indexed time.Time
	}{{collection, result.Indexed}, {result.Against, result.AgainstIndexed}} {
		if searched.name == "" {
			continue
		}
		// Unlike a generation's number, its time is not used again by a collection of the same name.
		switch manifest, err := indexes.Of(searched.name).Latest(ctx); {
		case errors.Is(err, ErrNotFound) || errors.Is(err, index.ErrUnpublished):
			changes = append(changes, "collection "+searched.name+" has been deleted")
		case err != nil:
			return nil, err
		case !manifest.Published.Equal(searched.indexed):
			changes = append(changes, "collection "+searched.name+" has changed")
		}
	}
	decided, err := decision.Load(ctx, indexes, collection, result.Against)
	if err != nil {
		return nil, err
	}
	if decided.Checksum != result.Decisions {
		changes = append(changes, "the decisions have changed")
	}
	return changes, nil
}
