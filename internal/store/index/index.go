// Package index stores a collection's signatures as a log-structured table of
// immutable, checksummed objects. docs/format.md specifies them.
package index

import (
	"context"
	"errors"
	"fmt"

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
)

// transfers is how many objects one operation reads or writes at once.
const transfers = 48

// Library is the indexes of one store, and a process's cache of them. It is safe
// for concurrent use.
type Library struct {
	store     storage.Bucket
	blocks    *cache.Cache[Block]
	snapshots *cache.Cache[*Snapshot]
	latest    *cache.Cache[string] // by collection, the name of the snapshot last opened
	built     *cache.Cache[built]
}

// NewLibrary returns a library that keeps keys and signatures in pool.
func NewLibrary(store storage.Bucket, pool *cache.Pool) *Library {
	return &Library{
		store:     store,
		blocks:    cache.New(pool, Block.size),
		snapshots: cache.New(pool, (*Snapshot).size),
		latest:    cache.Counted[string](32),
		built:     cache.New(pool, func(b built) int64 { return b.bytes }),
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
	const overhead = 1 << 10
	kept, err := x.built.Load(ctx, key, func() (built, error) {
		value, err := build()
		return built{value, bytes + overhead}, err
	})
	value, _ := kept.value.(T)
	return value, err
}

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

// Ref names a data object by its content.
type Ref struct {
	SHA256 string `json:"sha256"`
	Size   int64  `json:"size"`
}

// WriteData stores a data object. Doing so twice is harmless.
func (x Index) WriteData(ctx context.Context, data []byte) (Ref, error) {
	ref := Ref{SHA256: document.Sum(data), Size: int64(len(data))}
	return ref, storage.WriteAll(ctx, x.store, x.key(dataFolder, ref.SHA256), data)
}

// ReadData returns a data object or a *document.DamagedError, and tells the next
// index job about the damage.
func (x Index) ReadData(ctx context.Context, ref Ref) ([]byte, error) {
	key := x.key(dataFolder, ref.SHA256)
	data, _, err := storage.ReadAll(ctx, x.store, key, ref.Size)
	switch {
	case errors.Is(err, storage.ErrNotFound):
		return nil, &document.DamagedError{Key: key, Cause: "it is missing"}
	case err != nil && !errors.Is(err, storage.ErrTooLarge):
		return nil, err
	case err != nil || document.Sum(data) != ref.SHA256:
		_ = storage.WriteAll(ctx, x.store, x.key(damageFolder, ref.SHA256), nil) // a reader may lack the right
		return nil, &document.DamagedError{Key: key, Cause: "its checksum does not match"}
	}
	return data, nil
}

// blockRef is a block that a segment refers to, and what it must hold.
type blockRef struct {
	Ref
	rows  int
	parse func([]byte) (Block, error)
}

func (x Index) readBlock(ctx context.Context, ref blockRef) (Block, error) {
	data, err := x.ReadData(ctx, ref.Ref)
	if err != nil {
		return Block{}, err
	}
	block, err := ref.parse(data)
	if err == nil && block.Len() != ref.rows {
		err = fmt.Errorf("it has %d rows, not %d", block.Len(), ref.rows)
	}
	if err != nil {
		return Block{}, &document.DamagedError{Key: x.key(dataFolder, ref.SHA256), Cause: err.Error()}
	}
	return block, nil
}

func (x Index) cachedBlock(ctx context.Context, ref blockRef) (Block, error) {
	if block, ok := x.blocks.Get(ref.SHA256); ok {
		return block, nil
	}
	return x.blocks.Load(ctx, ref.SHA256, func() (Block, error) { return x.readBlock(ctx, ref) })
}

// readBlocks reads many blocks at once, and returns them by their checksums.
func readBlocks(ctx context.Context, refs []blockRef, read func(context.Context, blockRef) (Block, error)) (map[string]Block, error) {
	blocks := make([]Block, len(refs))
	err := inParallel(ctx, len(refs), func(ctx context.Context, i int) (err error) {
		blocks[i], err = read(ctx, refs[i])
		return err
	})
	bySum := make(map[string]Block, len(refs))
	for i, ref := range refs {
		bySum[ref.SHA256] = blocks[i]
	}
	return bySum, err
}

func inParallel(ctx context.Context, count int, transfer func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(transfers)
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
