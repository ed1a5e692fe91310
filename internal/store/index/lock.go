package index

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/nearset-search/nearset/internal/base/periodic"
	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/storage"
)

const (
	heartbeat = 2 * time.Second

	// A lock that has not been rewritten for staleAfter, by the store's clock, is
	// broken. Its holder gives it up sooner, by its own.
	staleAfter = 12 * time.Second
	lapseAfter = 10 * time.Second
)

var errLockLost = errors.New("the lock on the collection lapsed, because the store or this process stalled")

// Writer is the right to change an index. It is a lock object in the store, so it
// also holds between processes that share no Redis, and needs no conditional PUT.
type Writer struct {
	Index
	name  string
	taken time.Time // by the store's clock
	stop  func()

	published published

	mu      sync.Mutex
	renewed time.Time
	lost    bool
}

// Lock waits until it is the only writer, calling waiting whenever it finds
// another. The caller must Unlock.
func (x Index) Lock(ctx context.Context, waiting func()) (*Writer, error) {
	w := &Writer{Index: x, name: rand.Text()}
	for pause := 20 * time.Millisecond; ; {
		alone, err := w.try(ctx)
		if alone && err == nil {
			break
		}
		if err := errors.Join(err, w.remove(ctx)); err != nil {
			return nil, err
		}
		// Waiters only look. If they kept trying, many would keep each other out.
		for occupied := true; occupied; pause = min(2*pause, time.Second) {
			waiting()
			select {
			case <-time.After(pause/2 + mathrand.N(pause/2)):
			case <-ctx.Done():
				return nil, ctx.Err()
			}
			if occupied, err = w.occupied(ctx); err != nil {
				return nil, err
			}
		}
	}

	w.stop = periodic.Every(context.WithoutCancel(ctx), heartbeat, func(ctx context.Context) {
		_ = w.renew(ctx) // Publish finds out whether it mattered
	})
	return w, nil
}

// briefWait is enough for any writer but an index job.
const briefWait = 2 * time.Second

// LockSoon is Lock for a caller that is waited for: it gives up after a time, with a conflict.
func (x Index) LockSoon(ctx context.Context, timeout time.Duration) (*Writer, error) {
	waiting, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	contended := false
	w, err := x.Lock(waiting, func() { contended = true })
	if contended && errors.Is(err, context.DeadlineExceeded) {
		return nil, problem.Conflict("collection %s is being indexed; cancel that job or let it end, and try again", x.collection)
	}
	return w, err
}

// try writes the lock and then looks for others: of two writers that do so at
// once, at least one sees the other.
func (w *Writer) try(ctx context.Context) (alone bool, err error) {
	w.renewed = wallClock()
	if err := storage.WriteAll(ctx, w.store, w.key(lockFolder, w.name), nil); err != nil {
		return false, err
	}
	locks, err := w.list(ctx, lockFolder)
	if err != nil {
		return false, err
	}
	w.taken = time.Time{}
	for _, lock := range locks {
		if lock.Key == w.name {
			w.taken = lock.Modified
		}
	}
	if w.taken.IsZero() {
		return false, fmt.Errorf("%s does not list an object that was just written to it", w.store.Location())
	}
	others := slices.DeleteFunc(locks, func(lock storage.Object) bool { return lock.Key == w.name })
	if slices.ContainsFunc(others, func(lock storage.Object) bool { return w.taken.Sub(lock.Modified) < staleAfter }) {
		return false, nil
	}
	return true, w.breakLocks(ctx, others)
}

func (w *Writer) breakLocks(ctx context.Context, stale []storage.Object) error {
	if len(stale) == 0 {
		return nil
	}
	if err := w.fence(ctx); err != nil {
		return err
	}
	for _, lock := range stale {
		if err := w.store.Delete(ctx, w.key(lockFolder, lock.Key)); err != nil {
			return err
		}
	}
	return nil
}

// fence stores the newest manifest again, under a name that sorts before any that an earlier
// writer may still have on its way. That one's data may be collected before it arrives.
func (w *Writer) fence(ctx context.Context) error {
	manifests, err := w.manifests(ctx)
	if err != nil || len(manifests) == 0 {
		return err
	}
	newest, err := w.readManifest(ctx, manifests[0].Key)
	if problem.Is(err) { // whoever repairs it publishes, and nobody else collects
		return nil
	}
	if err != nil {
		return err
	}
	stored, _, err := storage.ReadAll(ctx, w.store, w.key(manifestFolder, newest.Name), document.MaxSize)
	if err != nil {
		return err
	}
	return storage.WriteAll(ctx, w.store, w.key(manifestFolder, manifestName(newest.Generation+1, w.taken)+fenceSuffix), stored)
}

// occupied reports whether a live lock is there, reckoning the store's time from the last try.
func (w *Writer) occupied(ctx context.Context) (bool, error) {
	locks, err := w.list(ctx, lockFolder)
	now := w.taken.Add(wallClock().Sub(w.renewed))
	return slices.ContainsFunc(locks, func(lock storage.Object) bool {
		return lock.Key != w.name && now.Sub(lock.Modified) < staleAfter
	}), err
}

// renew proves that nobody can have broken the lock, and keeps it so.
func (w *Writer) renew(ctx context.Context) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	began := wallClock()
	ctx, cancel := context.WithTimeout(ctx, lapseAfter/3)
	defer cancel()
	_, err := w.store.Stat(ctx, w.key(lockFolder, w.name))
	if err == nil && !w.lost {
		err = storage.WriteAll(ctx, w.store, w.key(lockFolder, w.name), nil)
	}
	w.lost = w.lost || errors.Is(err, storage.ErrNotFound) || wallClock().Sub(w.renewed) > lapseAfter
	switch {
	case w.lost:
		return errLockLost
	case err == nil:
		w.renewed = began
	}
	return err
}

// timeLeft is how long the lock is sure to hold without being renewed.
func (w *Writer) timeLeft() time.Duration {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.lost {
		return 0
	}
	return lapseAfter - wallClock().Sub(w.renewed)
}

// wallClock also counts the time for which the machine sleeps.
func wallClock() time.Time { return time.Now().Round(0) }

// Unlock gives up the lock. If that fails, it goes stale by itself.
func (w *Writer) Unlock(ctx context.Context) {
	w.stop()
	_ = w.remove(ctx)
}

func (w *Writer) remove(ctx context.Context) error {
	return w.store.Delete(context.WithoutCancel(ctx), w.key(lockFolder, w.name))
}
