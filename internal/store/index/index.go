// Package index stores a collection's signatures as a log-structured table of
// immutable, checksummed objects. docs/format.md specifies them.
package index

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/nearset-search/nearset/internal/base/cache"
	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/storage"
)

// The folders of one index.
const (
	dataFolder     = "data/"
	manifestFolder = "manifests/"
	lockFolder     = "locks/"
	pinFolder      = "pins/"
	damageFolder   = "damaged/"
	receiptFolder  = "receipts/"
	backupFolder   = "given/"
	memoFolder     = "memos/"
	noteFolder     = "notes/"
	deletionFolder = "deletions/"
)

const (
	// transfers is how many objects one operation reads or writes at once.
	transfers = 48

	// wholeSegments is how many segments, or blocks of any size, it holds at once.
	wholeSegments = 4
)

// Library is the indexes of one store, and a process's cache of them. It is safe
// for concurrent use.
type Library struct {
	store     storage.Bucket
	blocks    *cache.Cache[Block]
	pages     *cache.Cache[[]byte]
	tables    *cache.Cache[*placedLayer]
	snapshots *cache.Cache[*Snapshot]
	latest    *cache.Cache[string] // by collection, the name of the snapshot last opened
	built     *cache.Cache[built]
	slots     *cache.Slots
}

// cacheEntryBytes is about what a cache spends on keeping one value.
const cacheEntryBytes = 256

// NewLibrary returns a library that keeps keys and signatures in pool.
func NewLibrary(store storage.Bucket, pool *cache.Pool) *Library {
	return &Library{
		store:     store,
		blocks:    cache.New(pool, Block.size),
		pages:     cache.New(pool, func(page []byte) int64 { return int64(cap(page)) + cacheEntryBytes }),
		tables:    cache.New(pool, (*placedLayer).size),
		snapshots: cache.New(pool, (*Snapshot).size),
		latest:    cache.Counted[string](32),
		built:     cache.New(pool, func(b built) int64 { return b.bytes }),
		slots:     cache.NewSlots(pool),
	}
}

// built is something that a caller has made of stored objects.
type built struct {
	value any
	bytes int64
}

// Cached returns what build makes of stored objects, such as a method of its model, and
// keeps it while there is room for that many bytes. Equal keys must mean equal values.
func Cached[T any](ctx context.Context, x Index, key string, bytes int64, build func() (T, error)) (T, error) {
	return CachedByWeight(ctx, x, key, func() (T, int64, error) {
		value, err := build()
		return value, bytes, err
	})
}

// CachedByWeight is Cached for a value whose bytes are known only once it is built.
func CachedByWeight[T any](ctx context.Context, x Index, key string, build func() (T, int64, error)) (T, error) {
	kept, err := x.built.Load(ctx, key, func() (built, error) {
		value, bytes, err := build()
		return built{value, bytes + int64(len(key)) + cacheEntryBytes}, err
	})
	value, _ := kept.value.(T)
	return value, err
}

// WithSlotsIn returns the library, whose Slots now draw on pool.
func (l *Library) WithSlotsIn(pool *cache.Pool) *Library {
	l.slots = cache.NewSlots(pool)
	return l
}

// Slots keeps the values of callers' own slots.
func (l *Library) Slots() *cache.Slots { return l.slots }

// CacheCapacity is the most bytes that Cached can keep.
func (l *Library) CacheCapacity() int64 { return l.built.Capacity() }

// Store returns the bucket that the indexes are in.
func (l *Library) Store() storage.Bucket { return l.store }

// Index is one collection's index, which need not exist yet.
type Index struct {
	*Library
	collection string
}

// Of returns the index of a collection, whose name the caller has checked.
func (l *Library) Of(collection string) Index { return Index{l, collection} }

// Collection names the collection.
func (x Index) Collection() string { return x.collection }

func (x Index) key(folder, name string) string {
	return "indexes/" + x.collection + "/" + folder + name
}

// Receipts is where index jobs record their finished parts, until one of them succeeds.
func (x Index) Receipts() string { return x.key(receiptFolder, "") }

// NoteKey is the key of something that a feature keeps about the collection. Destroy
// deletes it. It may hold nothing of any image, since Forget does not.
func (x Index) NoteKey(name string) string { return x.key(noteFolder, name) }

// list returns the objects of a folder, keyed by their names within it.
func (x Index) list(ctx context.Context, folder string) ([]storage.Object, error) {
	var objects []storage.Object
	prefix := x.key(folder, "")
	for object, err := range x.store.List(ctx, prefix, "") {
		if err != nil {
			return nil, err
		}
		object.Key = object.Key[len(prefix):]
		objects = append(objects, object)
	}
	return objects, nil
}

func inParallel(ctx context.Context, count int, transfer func(ctx context.Context, i int) error) error {
	return inParallelUpTo(ctx, transfers, count, transfer)
}

func inParallelUpTo(ctx context.Context, limit, count int, transfer func(ctx context.Context, i int) error) error {
	if count == 1 { // waking another thread costs more than a cached read
		return transfer(ctx, 0)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(limit)
	for i := range count {
		group.Go(func() error { return transfer(ctx, i) })
	}
	return group.Wait()
}

// IsDamage reports whether err says that a stored object is not what was written.
func IsDamage(err error) bool {
	_, damaged := errors.AsType[*document.DamagedError](err)
	return damaged
}
