package index

import (
	"context"
	"errors"
	"time"

	"github.com/nearset-search/nearset/internal/store/collection"
)

const (
	// readerGrace is how long a generation outlives the publishing of the next.
	readerGrace = time.Minute

	// orphanGrace keeps the data that a stopped job's last parts are still writing.
	orphanGrace = time.Hour

	// resumeTime is how long a job that has stopped can still go on from where it was.
	// It must be short enough that a removed image's data is gone within a day.
	resumeTime = 12 * time.Hour
)

// retention says what a collection of garbage keeps besides the newest generation.
type retention struct {
	recent  bool // the generations within their readerGrace
	pinned  bool
	orphans bool // within their orphanGrace
}

// Collect deletes the receipts, the generations that nobody reads any more, and
// the data that the others do not need. written is data that this writer wrote and
// may not have published.
func (w *Writer) Collect(ctx context.Context, written []Ref) error {
	return w.collect(ctx, retention{recent: true, pinned: true, orphans: true}, written)
}

// CollectErased is Collect after EraseHidden, which may have no other job soon after it.
// It does not wait for searches, which start again on the newest generation.
func (w *Writer) CollectErased(ctx context.Context, written []Ref) error {
	return w.collect(ctx, retention{pinned: true, orphans: true}, written)
}

// collectBetweenJobs is Collect, unless a stopped index job may still resume from its receipts.
func (w *Writer) collectBetweenJobs(ctx context.Context) error {
	receipts, err := w.list(ctx, receiptFolder)
	if err != nil {
		return err
	}
	for _, receipt := range receipts {
		if w.taken.Sub(receipt.Modified) < resumeTime {
			return nil
		}
	}
	return w.Collect(ctx, nil)
}

func (w *Writer) collect(ctx context.Context, keep retention, written []Ref) error {
	// Receipts go first, so that none outlives the data that it names.
	if err := w.ForgetParts(ctx); err != nil {
		return err
	}
	lasting, expired, err := w.sortGenerations(ctx, keep)
	if err != nil {
		return err
	}
	needed, spent := map[string]bool{}, map[string]bool{}
	for _, m := range lasting {
		w.markObjects(m, needed)
	}
	var expiredKeys []string
	for _, m := range expired {
		w.markObjects(m, spent)
		expiredKeys = append(expiredKeys, w.key(manifestFolder, m.Name))
	}
	for _, ref := range written {
		spent[w.key(dataFolder, ref.SHA256)] = true
	}
	data, err := w.list(ctx, dataFolder)
	if err != nil {
		return err
	}
	var garbage []string
	for _, object := range data {
		key := w.key(dataFolder, checksumOf(object.Key))
		youngOrphan := !spent[key] && w.taken.Sub(object.Modified) <= orphanGrace
		if kept := needed[key] || keep.orphans && youngOrphan; !kept {
			garbage = append(garbage, object.Key)
		}
	}
	backups, err := w.list(ctx, backupFolder)
	if err != nil {
		return err
	}
	if err := w.deleteKeys(ctx, expiredKeys); err != nil {
		return err
	}
	var oldBackups []string
	for _, object := range backups {
		if key := w.key(backupFolder, object.Key); !needed[key] {
			oldBackups = append(oldBackups, key)
		}
	}
	return errors.Join(w.deleteKeys(ctx, oldBackups), w.deleteData(ctx, garbage))
}

// markObjects adds the keys of a generation's data and backups to a set.
func (x Index) markObjects(m Manifest, keys map[string]bool) {
	for _, ref := range m.refs() {
		keys[x.key(dataFolder, ref.SHA256)] = true
	}
	for _, layer := range m.Layers {
		for _, segment := range layer {
			keys[x.key(backupFolder, segment.Backup)] = true
		}
	}
}

// sortGenerations returns every generation with its Layers, as far as they can be read.
func (w *Writer) sortGenerations(ctx context.Context, keep retention) (lasting, expired []Manifest, err error) {
	manifests, err := w.manifests(ctx)
	if err != nil {
		return nil, nil, err
	}
	pinned, err := w.pinned(ctx)
	if err != nil {
		return nil, nil, err
	}
	for i, object := range manifests {
		manifest, err := w.readManifest(ctx, object.Key)
		if err == nil {
			manifest, err = w.withLayers(ctx, manifest)
		}
		switch {
		case err != nil && (i == 0 || !IsDamage(err)):
			return nil, nil, err
		case err != nil:
			expired = append(expired, manifest)
		case i == 0, keep.pinned && len(pinned[object.Key]) > 0, keep.recent && w.taken.Sub(manifests[i-1].Modified) < readerGrace:
			lasting = append(lasting, manifest)
		default:
			expired = append(expired, manifest)
		}
	}
	return lasting, expired, nil
}

// ForgetParts deletes the receipts, so that every part is done again.
func (w *Writer) ForgetParts(ctx context.Context) error { return w.empty(ctx, receiptFolder) }

func (w *Writer) empty(ctx context.Context, folder string) error {
	objects, err := w.list(ctx, folder)
	if err != nil {
		return err
	}
	var names, keys []string
	for _, object := range objects {
		names = append(names, object.Key)
		keys = append(keys, w.key(folder, object.Key))
	}
	if folder == dataFolder {
		return w.deleteData(ctx, names)
	}
	return w.deleteKeys(ctx, keys)
}

// Destroy deletes the collection and its index, and nothing else.
func (x Index) Destroy(ctx context.Context) error {
	if _, err := collection.Load(ctx, x.store, x.collection); err != nil && !IsDamage(err) {
		return err
	}
	if err := x.CheckFormat(ctx); err != nil {
		return err
	}
	w, err := x.LockSoon(ctx, briefWait)
	if err != nil {
		return err
	}
	defer w.Unlock(ctx)
	// In this order, a deletion that is cut short leaves a collection to delete again.
	for _, folder := range []string{receiptFolder, manifestFolder, pinFolder, damageFolder, backupFolder, dataFolder, memoFolder, noteFolder, settingsFolder} {
		if err := w.empty(ctx, folder); err != nil {
			return err
		}
	}
	return collection.Remove(ctx, x.store, x.collection)
}
