package budget

import (
	"context"

	"golang.org/x/sync/semaphore"
)

// level orders the resources. Work waits only for one of a higher level than any
// that it holds, so no two tasks can wait for each other.
type level int

const (
	holdsDownloadBytes level = iota + 1
	holdsWorkBytes
	holdsThread
	holdsOverdraft
)

// holdings is what the calls around a piece of work have acquired.
type holdings struct {
	level  level
	thread *semaphore.Weighted // the turns on its thread, if it has one
}

type holdingsKey struct{}

func holdingsOf(ctx context.Context) holdings {
	held, _ := ctx.Value(holdingsKey{}).(holdings)
	return held
}

// takeBytes runs work with bytes of pool, whose level is wanted.
func (b *Budget) takeBytes(ctx context.Context, wanted level, pool *semaphore.Weighted, bytes int64, work Work) error {
	held := holdingsOf(ctx)
	switch {
	case held.level < wanted:
		return acquire(ctx, pool, bytes, holdings{level: wanted}, work)
	case pool.TryAcquire(bytes):
		defer pool.Release(bytes)
		return work(ctx)
	case held.level == holdsOverdraft:
		return work(ctx)
	default:
		// The overdraft comes with a thread, so its holder waits for nothing and always returns it.
		return acquire(ctx, b.overdraft, 1, holdings{level: holdsOverdraft, thread: semaphore.NewWeighted(1)}, work)
	}
}

func acquire(ctx context.Context, pool *semaphore.Weighted, amount int64, held holdings, work Work) error {
	if err := pool.Acquire(ctx, amount); err != nil {
		return err
	}
	defer pool.Release(amount)
	return work(context.WithValue(ctx, holdingsKey{}, held))
}
