package collection

import (
	"context"
	"errors"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/storage"
)

// Catalogue reads all the definitions again and again, at the cost of one listing
// while they do not change. It is not safe for concurrent use.
type Catalogue struct {
	store storage.Bucket
	known map[[2]string]Collection // by key and version
}

// NewCatalogue returns a catalogue of a store's collections.
func NewCatalogue(store storage.Bucket) *Catalogue { return &Catalogue{store: store} }

// All returns the present definitions, without those that are damaged or too new.
func (c *Catalogue) All(ctx context.Context) (collections []Collection, err error) {
	known := map[[2]string]Collection{}
	for object, err := range c.store.List(ctx, prefix, "") {
		if err != nil {
			return nil, err
		}
		id := [2]string{object.Key, object.Version}
		definition, ok := c.known[id]
		if !ok {
			if definition, err = document.Read[Collection](ctx, c.store, object.Key); problem.Is(err) || errors.Is(err, storage.ErrNotFound) {
				continue
			} else if err != nil {
				return nil, err
			}
		}
		known[id], collections = definition, append(collections, definition)
	}
	c.known = known
	return collections, nil
}
