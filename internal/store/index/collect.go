package index

import (
	"context"
	"errors"
	"time"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/store/collection"
)

const (
	// readerGrace is how long a generation outlives the publishing of the next.
	readerGrace = time.Minute

	// orphanGrace spares the data that a stopped job's last parts are still writing.
	orphanGrace = time.Hour
)

// Collect deletes the receipts, the generations that nobody reads any more, and
// the data that the others do not need. scrap is data that this writer wrote and
// may not have published.
func (w *Writer) Collect(ctx context.Context, scrap []Ref) error {
	// Receipts go first, so that none outlives the data that it names.
	if err := w.ForgetParts(ctx); err != nil {
		return err
	}
	needed, expired, freed, err := w.sortGenerations(ctx)
	if err != nil {
		return err
	}
	spent := map[string]bool{}
	for _, ref := range append(freed, scrap...) {
		spent[ref.SHA256] = true
	}
	data, err := w.list(ctx, dataFolder)
	if err != nil {
		return err
	}
	var garbage []string
	for _, object := range data {
		if !needed[object.Key] && (spent[object.Key] || w.taken.Sub(object.Modified) > orphanGrace) {
			garbage = append(garbage, w.key(dataFolder, object.Key))
		}
	}
	if err := w.deleteKeys(ctx, expired); err != nil {
		return err
	}
	return w.deleteKeys(ctx, garbage)
}

// sortGenerations returns the data that the lasting generations need, the keys of
// the other manifests, and their data.
func (w *Writer) sortGenerations(ctx context.Context) (needed map[string]bool, expired []string, freed []Ref, err error) {
	manifests, err := w.manifests(ctx)
	if err != nil {
		return nil, nil, nil, err
	}
	pinned, err := w.pinned(ctx)
	if err != nil {
		return nil, nil, nil, err
	}
	needed = map[string]bool{}
	for i, object := range manifests {
		manifest, err := w.readManifest(ctx, object.Key)
		if err != nil && (i == 0 || !IsDamage(err)) {
			return nil, nil, nil, err
		}
		if err == nil && (i == 0 || pinned[object.Key] || w.taken.Sub(manifests[i-1].Modified) < readerGrace) {
			for _, ref := range manifest.refs() {
				needed[ref.SHA256] = true
			}
			continue
		}
		expired, freed = append(expired, w.key(manifestFolder, object.Key)), append(freed, manifest.refs()...)
	}
	return needed, expired, freed, nil
}

// ForgetParts deletes the receipts, so that every part is done again.
func (w *Writer) ForgetParts(ctx context.Context) error { return w.empty(ctx, receiptFolder) }

func (w *Writer) empty(ctx context.Context, folder string) error {
	objects, err := w.list(ctx, folder)
	if err != nil {
		return err
	}
	keys := make([]string, len(objects))
	for i, object := range objects {
		keys[i] = w.key(folder, object.Key)
	}
	return w.deleteKeys(ctx, keys)
}

// deleteKeys checks the lock before each: another writer may need the same data again.
func (w *Writer) deleteKeys(ctx context.Context, keys []string) error {
	return inParallel(ctx, len(keys), func(ctx context.Context, i int) error {
		if w.lapsed() {
			return errLockLost
		}
		return w.store.Delete(ctx, keys[i])
	})
}

// Destroy deletes the collection and its index, and nothing else.
func (x Index) Destroy(ctx context.Context) error {
	if _, err := collection.Load(ctx, x.store, x.collection); err != nil && !IsDamage(err) {
		return err
	}
	if err := x.CheckFormat(ctx); err != nil {
		return err
	}
	const patience = 2 * time.Second
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	contended := false
	w, err := x.Lock(waiting, func() { contended = true })
	if contended && errors.Is(err, context.DeadlineExceeded) {
		return problem.Conflict("collection %s is being indexed; cancel that job or let it end, and try again", x.collection)
	}
	if err != nil {
		return err
	}
	defer w.Unlock(ctx)
	// In this order, a deletion that is cut short leaves a collection to delete again.
	for _, folder := range []string{receiptFolder, manifestFolder, pinFolder, damageFolder, dataFolder} {
		if err := w.empty(ctx, folder); err != nil {
			return err
		}
	}
	return collection.Remove(ctx, x.store, x.collection)
}
