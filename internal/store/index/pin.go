package index

import (
	"context"
	"errors"

	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/internal/store/layout"
	"github.com/nearset-search/nearset/storage"
)

type pin struct {
	Manifest string `json:"manifest"`
}

// Pin opens the newest generation and keeps it from being collected until Unpin.
// A job that resumes gets the generation it had, if that is still sound.
func (x Index) Pin(ctx context.Context, job string) (*Snapshot, error) {
	held, err := document.Read[pin](ctx, x.store, x.key(pinFolder, job))
	if err == nil {
		if _, err = x.readManifest(ctx, held.Manifest); err == nil {
			return x.SnapshotAt(ctx, held.Manifest)
		}
	}
	if !errors.Is(err, storage.ErrNotFound) && !IsDamage(err) {
		return nil, err
	}
	snapshot, err := x.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	return snapshot, document.Write(ctx, x.store, x.key(pinFolder, job), pin{snapshot.Name})
}

// Unpin lets go of a job's generation. If it fails, the pin expires by itself.
func (x Index) Unpin(ctx context.Context, job string) { _ = x.store.Delete(ctx, x.key(pinFolder, job)) }

// pinned returns the jobs that hold each manifest, and deletes the pins of jobs that are
// gone or long silent.
func (w *Writer) pinned(ctx context.Context) (map[string][]string, error) {
	pins, err := w.list(ctx, pinFolder)
	if err != nil {
		return nil, err
	}
	names := map[string][]string{}
	for _, object := range pins {
		record, err := w.store.Stat(ctx, layout.RecordKey(object.Key))
		if errors.Is(err, storage.ErrNotFound) || (err == nil && w.taken.Sub(record.Modified) > resumeTime) {
			w.Unpin(ctx, object.Key)
			continue
		}
		held, err := document.Read[pin](ctx, w.store, w.key(pinFolder, object.Key))
		if err != nil && !errors.Is(err, storage.ErrNotFound) && !IsDamage(err) {
			return nil, err
		}
		names[held.Manifest] = append(names[held.Manifest], object.Key)
	}
	return names, nil
}
