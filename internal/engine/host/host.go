// Package host holds what all the tasks and requests of one process share.
package host

import (
	"context"

	"github.com/nearset-search/nearset/internal/base/budget"
	"github.com/nearset-search/nearset/internal/engine/source"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/internal/store/seal"
	"github.com/nearset-search/nearset/storage"
)

// DefaultMemory is a process's budget in bytes, unless the user sets another. It
// admits a 48-megapixel HEIC; most work takes a small part of it.
const DefaultMemory = 4 << 30

// Host is the store, its cached indexes, and a budget for reading images. It is
// safe for concurrent use.
type Host struct {
	Store   storage.Bucket
	Indexes *index.Library
	Budget  *budget.Budget
	Loader  *source.Loader
}

// New returns a host that keeps that many threads busy, within memory bytes.
func New(store storage.Bucket, threads int, memory int64) *Host {
	b := budget.New(threads, memory)
	return &Host{Store: store, Indexes: index.NewLibrary(store, b.CacheBytes()), Budget: b, Loader: source.NewLoader(b, store.Location())}
}

// Storeless returns a host that can only decode the files that it is given.
func Storeless(threads int, memory int64) *Host {
	b := budget.New(threads, memory)
	return &Host{Budget: b, Loader: source.NewLoader(b, storage.Location{})}
}

// Interactive returns a host with the same caches, whose work does not wait behind h's.
func (h *Host) Interactive() *Host {
	b := h.Budget.Interactive()
	return &Host{Store: h.Store, Indexes: h.Indexes, Budget: b, Loader: source.NewLoader(b, h.Store.Location())}
}

// Open is New for a store that is named as in NEARSET_STORE, once it is known to answer.
func Open(ctx context.Context, store string, threads int, memory int64) (*Host, error) {
	bucket, err := seal.OpenStore(ctx, store)
	if err != nil {
		return nil, err
	}
	return New(bucket, threads, memory), nil
}
