package index

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/storage"
)

// A deletion can reach the store long after it was sent, as when its writer freezes. By then
// another writer may have stored the same content under the same name, and published it.
// So a writer first announces the data that it is about to delete, and withdraws that only
// when every deletion has been answered. Whoever publishes announced data stores a spare
// copy under a new name, and readers turn to that if the original is missing.

const (
	// spareMark follows the checksum in the name of a spare.
	spareMark = "."

	// promptDeletion is too short for a request to have stalled and been sent again.
	promptDeletion = 4 * time.Second
)

// checksumOf returns the checksum in the name of a data object or its spare.
func checksumOf(name string) string {
	sum, _, _ := strings.Cut(name, spareMark)
	return sum
}

// deleteData deletes the data objects that have some names.
func (w *Writer) deleteData(ctx context.Context, names []string) error {
	if len(names) == 0 {
		return nil
	}
	announcement := w.key(deletionFolder, rand.Text())
	if err := document.Write(ctx, w.store, announcement, names); err != nil {
		return err
	}
	var stalled atomic.Bool
	err := inParallel(ctx, len(names), func(ctx context.Context, i int) error {
		began := wallClock()
		err := w.deleteWhileLocked(ctx, w.key(dataFolder, names[i]))
		if wallClock().Sub(began) > promptDeletion {
			stalled.Store(true)
		}
		return err
	})
	if err != nil || stalled.Load() {
		return err
	}
	return w.store.Delete(ctx, announcement)
}

func (w *Writer) deleteKeys(ctx context.Context, keys []string) error {
	return inParallel(ctx, len(keys), func(ctx context.Context, i int) error {
		return w.deleteWhileLocked(ctx, keys[i])
	})
}

// deleteWhileLocked neither sends nor retries a deletion once the lock may have lapsed:
// another writer may need the same data again.
func (w *Writer) deleteWhileLocked(ctx context.Context, key string) error {
	for {
		left := w.timeLeft()
		if left <= 0 {
			return errLockLost
		}
		locked, cancel := context.WithTimeout(ctx, left)
		err := w.store.Delete(locked, key)
		timedOut := locked.Err() != nil && ctx.Err() == nil
		cancel()
		if err == nil || !timedOut {
			return err
		}
	}
}

// announcedDeletions returns the names of the data objects that a deletion may still take.
func (x Index) announcedDeletions(ctx context.Context) (map[string]bool, error) {
	announcements, err := x.list(ctx, deletionFolder)
	if err != nil {
		return nil, err
	}
	announced := map[string]bool{}
	for _, announcement := range announcements {
		names, err := document.Read[[]string](ctx, x.store, x.key(deletionFolder, announcement.Key))
		if err != nil && !IsDamage(err) && !errors.Is(err, storage.ErrNotFound) {
			return nil, err
		}
		for _, name := range names {
			announced[name] = true
		}
	}
	return announced, nil
}

// secureData makes sure that all of a generation's data is there, and will stay. A stalled
// worker may have written a receipt after its data was collected.
func (w *Writer) secureData(ctx context.Context, m Manifest) error {
	announced, err := w.announcedDeletions(ctx)
	if err != nil {
		return err
	}
	data, err := w.list(ctx, dataFolder)
	if err != nil {
		return err
	}
	safeSizes := make(map[string]int64, len(data))
	for _, object := range data {
		if !announced[object.Key] {
			safeSizes[checksumOf(object.Key)] = object.Size
		}
	}
	unsafe := slices.DeleteFunc(m.refs(), func(ref Ref) bool {
		size, stored := safeSizes[ref.SHA256]
		return stored && size == ref.Size
	})
	return inParallelUpTo(ctx, wholeSegments, len(unsafe), func(ctx context.Context, i int) error {
		return w.writeSpare(ctx, unsafe[i])
	})
}

func (w *Writer) writeSpare(ctx context.Context, ref Ref) error {
	stored, err := w.readStored(ctx, ref)
	if err != nil {
		return err
	}
	return storage.WriteAll(ctx, w.store, w.key(dataFolder, ref.SHA256+spareMark+rand.Text()), stored)
}

// readOrSpare calls read with the key of a data object and, for as long as it finds nothing,
// with those of its spares.
func (x Index) readOrSpare(ctx context.Context, ref Ref, read func(key string) ([]byte, error)) ([]byte, error) {
	key := x.key(dataFolder, ref.SHA256)
	data, err := read(key)
	if !errors.Is(err, storage.ErrNotFound) {
		return data, err
	}
	for spare, listErr := range x.store.List(ctx, key+spareMark, "") {
		if listErr != nil {
			return nil, listErr
		}
		if data, err = read(spare.Key); !errors.Is(err, storage.ErrNotFound) {
			break
		}
	}
	return data, err
}
