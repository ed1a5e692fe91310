package budget

import (
	"context"
	"math/rand/v2"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/nearset-search/nearset/internal/base/cache"
)

// synctest fails a test whose goroutines all wait for each other.
func TestNoNestingDeadlocks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const memory = 800
		b := New(2, memory)
		calls := []func(context.Context, int64, Work) error{b.Compute, b.Hold, b.Download}
		var leaves atomic.Int64
		var nest func(ctx context.Context, seed uint64, depth int) error
		nest = func(ctx context.Context, seed uint64, depth int) error {
			time.Sleep(time.Millisecond)
			if depth == 0 {
				leaves.Add(1)
				return nil
			}
			random := rand.New(rand.NewPCG(seed, 0))
			var group errgroup.Group
			for range 3 {
				call, bytes, next := calls[random.IntN(len(calls))], random.Int64N(memory/8), random.Uint64()
				group.Go(func() error {
					return call(ctx, bytes, func(ctx context.Context) error { return nest(ctx, next, depth-1) })
				})
			}
			return group.Wait()
		}
		var group errgroup.Group
		for seed := range uint64(40) {
			group.Go(func() error { return nest(t.Context(), seed, 4) })
		}
		if err := group.Wait(); err != nil || leaves.Load() != 40*81 {
			t.Fatalf("%d pieces of work ran: %v", leaves.Load(), err)
		}
	})
}

func TestOnlyOneTaskOverdraws(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(2, 800) // which has room for four holds of 100
		var holds atomic.Int64
		hold := func(ctx context.Context, inner Work) error {
			return b.Hold(ctx, 100, func(ctx context.Context) error {
				defer holds.Add(-1)
				if now := holds.Add(1); now > 5 {
					t.Errorf("%d holds at once", now)
				}
				time.Sleep(time.Millisecond)
				return inner(ctx)
			})
		}
		var group errgroup.Group
		for range 20 {
			group.Go(func() error {
				return hold(t.Context(), func(ctx context.Context) error { return hold(ctx, context.Context.Err) })
			})
		}
		if err := group.Wait(); err != nil {
			t.Fatal(err)
		}
	})
}

func TestListsBorrowOnlyTheMemoryThatWorkLeaves(t *testing.T) {
	b := New(1, 800)
	lists := cache.New(b.ListCaches(), func(bytes int64) int64 { return bytes })
	fill := func() int64 {
		for i := range 100 {
			lists.Put(strconv.Itoa(i), 10)
		}
		return b.ListCaches().Used()
	}
	if held := fill(); held != 400 {
		t.Errorf("beside no work, the lists hold %d bytes", held)
	}
	for work, left := range map[int64]int64{150: 400, 300: 300, 400: 200, 5000: 200} {
		_ = b.Hold(t.Context(), work, func(context.Context) error {
			if atOnce, later := b.ListCaches().Used(), fill(); atOnce != left || later != left {
				t.Errorf("beside %d bytes of work, the lists hold %d and then %d", work, atOnce, later)
			}
			return nil
		})
		if held := fill(); held != 400 {
			t.Errorf("after %d bytes of work, the lists hold %d", work, held)
		}
	}
}

func TestScansAreBoundedByMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(16, 256<<20)
		var running atomic.Int64
		for _, twin := range []*Budget{b, b.Interactive()} {
			for range 50 {
				go func() {
					_ = twin.Scan(t.Context(), func(ctx context.Context) error {
						running.Add(1)
						<-ctx.Done()
						return nil
					})
				}()
			}
		}
		synctest.Wait()
		if running.Load() != 4 {
			t.Errorf("%d scans run at once", running.Load())
		}
	})
}
