// Package budget shares a process's threads and memory among its tasks.
package budget

import (
	"context"
	"runtime/debug"

	"golang.org/x/sync/semaphore"
)

// Budget admits work while it fits. It is safe for concurrent use.
type Budget struct {
	threads int
	memory  int64

	running, working, downloading *semaphore.Weighted
}

// New divides memory bytes: half for work, an eighth for downloads and a quarter
// for caches. The rest is the garbage collector's slack.
func New(threads int, memory int64) *Budget {
	b := &Budget{threads: threads, memory: memory, running: semaphore.NewWeighted(int64(threads))}
	b.working, b.downloading = semaphore.NewWeighted(b.WorkBytes()), semaphore.NewWeighted(b.downloadBytes())
	return b
}

// Interactive returns a budget for work that must not wait behind b's: it has
// threads of its own, and shares the memory.
func (b *Budget) Interactive() *Budget {
	twin := *b
	twin.running = semaphore.NewWeighted(int64(b.threads))
	twin.downloading = semaphore.NewWeighted(b.downloadBytes())
	return &twin
}

// Threads is how many pieces of work run at once.
func (b *Budget) Threads() int { return b.threads }

// WorkBytes is the most memory that all running work may take.
func (b *Budget) WorkBytes() int64 { return b.memory / 2 }

// CacheBytes is the most memory that caches may take.
func (b *Budget) CacheBytes() int64 { return b.memory / 4 }

// FileBytes is the largest download. One that is over the downloads' share runs
// alone, and borrows the slack.
func (b *Budget) FileBytes() int64 { return b.memory / 4 }

func (b *Budget) downloadBytes() int64 { return b.memory / 8 }

// smallWork is the memory that is not worth waiting for, even if every thread takes it.
func (b *Budget) smallWork() int64 { return min(16<<20, b.memory/8/int64(b.threads)) }

// Compute runs work, which keeps one thread busy and needs the given bytes, once
// both are free. work must not call Compute on the same budget.
func (b *Budget) Compute(ctx context.Context, bytes int64, work func() error) error {
	return b.Hold(ctx, bytes, func() error { return hold(ctx, b.running, 1, work) })
}

// Hold runs work, which needs the given bytes, once they are free. Within it,
// Compute must be given no bytes.
func (b *Budget) Hold(ctx context.Context, bytes int64, work func() error) error {
	if bytes <= b.smallWork() {
		return work()
	}
	return hold(ctx, b.working, min(bytes, b.WorkBytes()), b.swept(bytes, work))
}

// Download runs work, which fetches and holds the given bytes, once they are free.
func (b *Budget) Download(ctx context.Context, bytes int64, work func() error) error {
	return hold(ctx, b.downloading, min(bytes, b.downloadBytes()), b.swept(bytes, work))
}

// swept makes large work give its memory back before the next is let in. Go's own
// limit is soft: it would map the next buffer first, and free this one after.
func (b *Budget) swept(bytes int64, work func() error) func() error {
	if bytes <= b.memory/8 {
		return work
	}
	return func() error {
		defer debug.FreeOSMemory()
		return work()
	}
}

func hold(ctx context.Context, pool *semaphore.Weighted, amount int64, work func() error) error {
	if err := pool.Acquire(ctx, amount); err != nil {
		return err
	}
	defer pool.Release(amount)
	return work()
}
