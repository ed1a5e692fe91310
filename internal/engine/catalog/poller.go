package catalog

import (
	"context"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/store/collection"
	"github.com/nearset-search/nearset/storage"
)

// Current returns a collection's settings with its pending changes.
func Current(ctx context.Context, store storage.Bucket, name string) (collection.Collection, error) {
	c, err := collection.Load(ctx, store, name)
	return withPending(c, ""), err
}

// Poller reads all the collections' settings again and again, at the cost of one listing
// while they do not change. It is not safe for concurrent use.
type Poller struct {
	store storage.Bucket
	known map[objectVersion]collection.Collection
}

type objectVersion struct{ key, version string }

// NewPoller returns a poller of a store's collections.
func NewPoller(store storage.Bucket) *Poller { return &Poller{store: store} }

// All returns the current settings, without those that are damaged or too new.
func (p *Poller) All(ctx context.Context) (collections []collection.Collection, _ error) {
	known := map[objectVersion]collection.Collection{}
	for object, err := range p.store.List(ctx, collection.Prefix, "") {
		if err != nil {
			return nil, err
		}
		id := objectVersion{object.Key, object.Version}
		c, isKnown := p.known[id]
		if !isKnown {
			c, err = Current(ctx, p.store, collection.NameIn(object.Key))
		}
		if problem.Is(err) {
			continue
		}
		if err != nil {
			return nil, err
		}
		known[id] = c
		collections = append(collections, c)
	}
	p.known = known
	return collections, nil
}
