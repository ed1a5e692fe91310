package index

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/storage"
)

const (
	// memoBatches is how many batches a memo has before some are merged.
	memoBatches = 16

	// Each batch is stored twice, since a user's decisions cannot be computed again.
	copySuffix = ".copy"
)

// Pair is the contents of two files, or of one twice.
type Pair [2]Digest

// Memo remembers values by the content of files, apart from every generation. It is a
// set of immutable batches of timed records, so any number of writers need no lock.
type Memo struct {
	index  Index
	folder string
}

// Memo returns the collection's memo of some kind, which is a word such as "decisions".
func (x Index) Memo(kind string) Memo { return Memo{x, memoFolder + kind + "/"} }

// memoRecord is a Pair, the nanosecond at which it was put, and its value.
type memoRecord []byte

const (
	pairSize     = 2 * len(Digest{})
	recordHeader = pairSize + 8
)

func (p Pair) bytes() []byte       { return slices.Concat(p[0][:], p[1][:]) }
func (r memoRecord) pair() Pair    { return Pair{Digest(r), Digest(r[len(Digest{}):])} }
func (r memoRecord) time() uint64  { return le.Uint64(r[pairSize:]) }
func (r memoRecord) value() []byte { return r[recordHeader:] }

// newestRecords keeps the latest record of each pair.
type newestRecords map[Pair]memoRecord

func (n newestRecords) offer(record memoRecord) {
	old, ok := n[record.pair()]
	if !ok || cmp.Or(cmp.Compare(record.time(), old.time()), bytes.Compare(record, old)) > 0 {
		n[record.pair()] = record
	}
}

func (n newestRecords) offerAll(batch Block) {
	for i := range batch.Len() {
		n.offer(batch.At(i))
	}
}

func (n newestRecords) values() map[Pair][]byte {
	values := make(map[Pair][]byte, len(n))
	for pair, record := range n {
		if len(record.value()) > 0 {
			values[pair] = record.value()
		}
	}
	return values
}

// All returns every value, which the caller may not change.
func (m Memo) All(ctx context.Context) (map[Pair][]byte, error) {
	newest := newestRecords{}
	err := m.eachBatch(ctx, newest.offerAll)
	return newest.values(), err
}

// Get returns the values of those pairs that have one.
func (m Memo) Get(ctx context.Context, pairs []Pair) (map[Pair][]byte, error) {
	newest := newestRecords{}
	err := m.eachBatch(ctx, func(batch Block) {
		for _, pair := range pairs {
			wanted := pair.bytes()
			at, found := sort.Find(batch.Len(), func(i int) int { return bytes.Compare(wanted, batch.At(i)[:pairSize]) })
			if found {
				newest.offer(bytes.Clone(batch.At(at)))
			}
		}
	})
	return newest.values(), err
}

// Put replaces the values of some pairs, all or none. An empty value removes one.
func (m Memo) Put(ctx context.Context, values map[Pair][]byte) error {
	if len(values) == 0 {
		return nil
	}
	batches, err := m.batches(ctx)
	if err != nil {
		return err
	}
	now := timeAfter(batches)
	records := newestRecords{}
	for pair, value := range values {
		records[pair] = append(le.AppendUint64(pair.bytes(), now), value...)
	}
	return m.merge(ctx, now, records, batchesToMerge(batches), func(Pair) bool { return false })
}

// timeAfter is the time now, or later than every batch if another writer's clock is ahead.
func timeAfter(batches []storage.Object) uint64 {
	now := uint64(time.Now().UnixNano())
	for _, batch := range batches {
		digits, _, _ := strings.Cut(batch.Key, "-")
		written, _ := strconv.ParseUint(digits, 16, 63)
		now = max(now, written+1)
	}
	return now
}

// batchesToMerge spares a batch that is far larger than all the smaller ones together.
func batchesToMerge(batches []storage.Object) []storage.Object {
	if len(batches) < memoBatches {
		return nil
	}
	slices.SortFunc(batches, func(a, b storage.Object) int { return cmp.Compare(a.Size, b.Size) })
	var bytes int64
	for i, batch := range batches {
		if i >= memoBatches/2 && batch.Size > layerRatio*bytes {
			return batches[:i]
		}
		bytes += batch.Size
	}
	return batches
}

// merge replaces old batches by one that has their records and the new ones, but for
// those that it drops. Its name sorts last, so that no listing misses both it and them.
func (m Memo) merge(ctx context.Context, now uint64, records newestRecords, old []storage.Object, drop func(Pair) bool) error {
	for _, batch := range old {
		block, err := m.read(ctx, batch)
		if err != nil && !errors.Is(err, storage.ErrNotFound) { // another writer may have merged it
			return err
		}
		records.offerAll(block)
	}
	maps.DeleteFunc(records, func(pair Pair, _ memoRecord) bool { return drop(pair) })
	sorted := make([][]byte, 0, len(records))
	for _, record := range records {
		sorted = append(sorted, record)
	}
	slices.SortFunc(sorted, bytes.Compare)

	copies := []string{"", copySuffix}
	key := m.index.key(m.folder, fmt.Sprintf("%016x-%s", now, strings.ToLower(rand.Text())))
	err := inParallel(ctx, len(copies), func(ctx context.Context, i int) error {
		return m.index.writeChecked(ctx, key+copies[i], sorted)
	})
	if err != nil {
		return err
	}
	return inParallel(ctx, 2*len(old), func(ctx context.Context, i int) error {
		return m.index.store.Delete(ctx, m.index.key(m.folder, old[i/2].Key+copies[i%2]))
	})
}

func (m Memo) batches(ctx context.Context) ([]storage.Object, error) {
	objects, err := m.index.list(ctx, m.folder)
	for i := range objects {
		objects[i].Key = strings.TrimSuffix(objects[i].Key, copySuffix)
	}
	return slices.CompactFunc(objects, func(a, b storage.Object) bool { return a.Key == b.Key }), err
}

// eachBatch may visit a record more than once.
func (m Memo) eachBatch(ctx context.Context, visit func(Block)) error {
	for {
		batches, err := m.batches(ctx)
		if err != nil {
			return err
		}
		var visiting sync.Mutex
		err = inParallel(ctx, len(batches), func(ctx context.Context, i int) error {
			block, err := m.read(ctx, batches[i])
			visiting.Lock()
			defer visiting.Unlock()
			visit(block)
			return err
		})
		if !errors.Is(err, storage.ErrNotFound) { // which means that it was merged meanwhile
			return err
		}
	}
}

func (m Memo) read(ctx context.Context, batch storage.Object) (Block, error) {
	key := m.index.key(m.folder, batch.Key)
	return m.index.blocks.Load(ctx, key, func() (Block, error) {
		block, err := m.index.readChecked(ctx, key)
		if !IsDamage(err) && !errors.Is(err, storage.ErrNotFound) {
			return block, err
		}
		block, copyErr := m.index.readChecked(ctx, key+copySuffix)
		if IsDamage(copyErr) || (IsDamage(err) && errors.Is(copyErr, storage.ErrNotFound)) {
			return block, problem.Conflict("the stored object %s and its copy are damaged; restore one, or delete both to go on without those %s", key, path.Base(m.folder))
		}
		return block, copyErr
	})
}

// eraseMemos takes everything about some contents out of every memo but the one that lists them.
func (x Index) eraseMemos(ctx context.Context, contents map[Digest]bool) error {
	objects, err := x.list(ctx, memoFolder)
	if err != nil {
		return err
	}
	kinds := map[string]bool{}
	for _, object := range objects {
		kinds[path.Dir(object.Key)] = true
	}
	delete(kinds, forgottenMemo)
	for kind := range kinds {
		memo := x.Memo(kind)
		batches, err := memo.batches(ctx)
		if err != nil {
			return err
		}
		err = memo.merge(ctx, timeAfter(batches), newestRecords{}, batches, func(pair Pair) bool { return contents[pair[0]] || contents[pair[1]] })
		if err != nil {
			return err
		}
	}
	return nil
}
