// Package process holds what all the tasks and requests of one process share.
package process

import (
	"context"

	"github.com/nearset-search/nearset/internal/base/budget"
	"github.com/nearset-search/nearset/internal/engine/source"
	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/storage"
)

// DefaultMemory is a process's budget in bytes, unless the user sets another. It
// admits a 48-megapixel HEIC; most work takes a small part of it.
const DefaultMemory = 4 << 30

// Resources are the store, its cached indexes, and a budget for reading images. They are
// safe for concurrent use.
type Resources struct {
	Store   storage.Bucket
	Indexes *index.Library
	Budget  *budget.Budget
	Loader  *source.Loader
}

// New returns resources that keep that many threads busy, within memory bytes.
func New(store storage.Bucket, threads int, memory int64) *Resources {
	b := budget.New(threads, memory)
	indexes := index.NewLibrary(store, b.Caches()).WithSlotsIn(b.ListCaches())
	return &Resources{Store: store, Indexes: indexes, Budget: b, Loader: source.NewLoader(b, store.Location())}
}

// Storeless returns resources that can only decode the files that they are given.
func Storeless(threads int, memory int64) *Resources {
	b := budget.New(threads, memory)
	return &Resources{Budget: b, Loader: source.NewLoader(b, storage.Location{})}
}

// Interactive returns resources with the same caches, whose work does not wait behind r's.
func (r *Resources) Interactive() *Resources {
	b := r.Budget.Interactive()
	return &Resources{Store: r.Store, Indexes: r.Indexes, Budget: b, Loader: source.NewLoader(b, r.Store.Location())}
}

// Open is New for a store that is named as in NEARSET_STORE, once it is known to answer.
func Open(ctx context.Context, store string, threads int, memory int64) (*Resources, error) {
	bucket, err := document.OpenStore(ctx, store)
	if err != nil {
		return nil, err
	}
	return New(bucket, threads, memory), nil
}
