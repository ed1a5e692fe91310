// Package budget shares a process's threads and memory among its tasks.
//
// Its calls may be nested in any order without deadlock. Each gives its work a
// context that records what the work holds, and a call waits for the process's
// resources only in the order: download bytes, work bytes, a thread, a scan.
package budget

import (
	"context"
	"runtime/debug"

	"golang.org/x/sync/semaphore"

	"github.com/nearset-search/nearset/internal/base/cache"
)

// Budget admits work while it fits. It is safe for concurrent use.
type Budget struct {
	threads int
	memory  int64

	// Each of these pools is a part of the one before it.
	workAndCaches, listCaches, caches *cache.Pool

	downloading, working, running, scanning *semaphore.Weighted

	// overdraft lets one task at a time borrow the slack, when it needs bytes that
	// it may not wait for.
	overdraft *semaphore.Weighted
}

// Work is what runs within a budget. It passes ctx on to whatever it calls.
type Work = func(ctx context.Context) error

// scanBytes is about the most that one query's scan has fetched and not yet let go of.
const scanBytes = 8 << 20

// New divides memory bytes: half for work, an eighth for downloads and a quarter
// for caches. The rest is slack, mostly for the garbage collector.
func New(threads int, memory int64) *Budget {
	shared := Budget{threads: threads, memory: memory, workAndCaches: cache.NewPool(memory/2 + memory/4)}
	shared.listCaches = shared.workAndCaches.PartOfSize(memory / 2)
	shared.caches = shared.listCaches.PartOfSize(memory / 4)
	shared.working = semaphore.NewWeighted(shared.WorkBytes())
	shared.scanning = semaphore.NewWeighted(max(2, memory/8/scanBytes))
	return shared.Interactive()
}

// Interactive returns a budget for work that must not wait behind b's: it has
// threads and downloads of its own, and shares the rest.
func (b *Budget) Interactive() *Budget {
	twin := *b
	twin.running = semaphore.NewWeighted(int64(b.threads))
	twin.downloading = semaphore.NewWeighted(b.downloadBytes())
	twin.overdraft = semaphore.NewWeighted(1)
	return &twin
}

// Threads is how many pieces of work run at once.
func (b *Budget) Threads() int { return b.threads }

// WorkBytes is the most memory that all running work may take.
func (b *Budget) WorkBytes() int64 { return b.memory / 2 }

// Caches is the memory for all that outlives a task: blocks, keys, models and thumbnails.
func (b *Budget) Caches() *cache.Pool { return b.caches }

// ListCaches is Caches and as much again of the work's memory, for as long as no work needs
// that. It is for what every search reads a large share of, so that caching a part hardly helps.
func (b *Budget) ListCaches() *cache.Pool { return b.listCaches }

// FileBytes is the largest download. One that is over the downloads' share runs
// alone, and borrows the slack.
func (b *Budget) FileBytes() int64 { return b.memory / 4 }

func (b *Budget) downloadBytes() int64 { return b.memory / 8 }

// smallWork is the memory that is not worth waiting for, even if every thread takes it.
func (b *Budget) smallWork() int64 { return min(16<<20, b.memory/8/int64(b.threads)) }

// Compute runs work, which keeps one thread busy and needs the given bytes, once
// both are free. Calls of Compute within work take turns on that thread.
func (b *Budget) Compute(ctx context.Context, bytes int64, work Work) error {
	return b.Hold(ctx, bytes, func(ctx context.Context) error {
		held := holdingsOf(ctx)
		threads := b.running
		if held.thread != nil {
			threads = held.thread
		}
		held.level = max(held.level, holdsThread)
		held.thread = semaphore.NewWeighted(1)
		return acquire(ctx, threads, 1, held, work)
	})
}

// Hold runs work, which needs the given bytes, once they are free.
func (b *Budget) Hold(ctx context.Context, bytes int64, work Work) error {
	if bytes <= b.smallWork() {
		return work(ctx)
	}
	held := min(bytes, b.WorkBytes())
	return b.takeBytes(ctx, holdsWorkBytes, b.working, held, b.releasingMemory(bytes, b.reclaimingMemory(held, work)))
}

// reclaimingMemory makes the caches give back what they have borrowed of work's bytes.
func (b *Budget) reclaimingMemory(bytes int64, work Work) Work {
	return func(ctx context.Context) error {
		evicted := b.workAndCaches.Reserve(bytes)
		defer b.workAndCaches.Release(bytes)
		if evicted > b.memory/16 {
			debug.FreeOSMemory()
		}
		return work(ctx)
	}
}

// Scan runs work, which reads an index for one query, once few enough others do for the slack to
// hold what they fetch. It is last in the order, so work may call nothing else of the budget.
func (b *Budget) Scan(ctx context.Context, work Work) error {
	if err := b.scanning.Acquire(ctx, 1); err != nil {
		return err
	}
	defer b.scanning.Release(1)
	return work(ctx)
}

// Download runs work, which fetches and holds the given bytes, once they are free.
func (b *Budget) Download(ctx context.Context, bytes int64, work Work) error {
	return b.takeBytes(ctx, holdsDownloadBytes, b.downloading, min(bytes, b.downloadBytes()), b.releasingMemory(bytes, work))
}

// releasingMemory makes large work give its memory back before the next is let in.
// Go's own limit is soft: it would map the next buffer first, and free this one after.
func (b *Budget) releasingMemory(bytes int64, work Work) Work {
	if bytes <= b.memory/8 {
		return work
	}
	return func(ctx context.Context) error {
		defer debug.FreeOSMemory()
		return work(ctx)
	}
}
