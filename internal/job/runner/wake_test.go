package runner_test

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/job/queue"
	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/tasks"
)

// pollsPerSecond is what an idle worker may ask of its four queues.
const pollsPerSecond = 4

// fleet is workers whose index jobs hand out parts one at a time, so that most workers are idle.
type fleet struct {
	*harness.Service
	t       *testing.T
	workers int
}

func newFleet(t *testing.T, workers int) fleet {
	f := fleet{harness.Connect(t, testenv.Redis(t).URL, t.TempDir()), t, workers}
	for range workers {
		rt := runner.NewRuntime(f.Queue, f.Resources.Store, slog.New(slog.DiscardHandler))
		runner.HandlePart(rt, square, func(_ context.Context, n int) (int, error) { return n * n, nil })
		runner.HandleJob(rt, func(ctx context.Context, run *runner.Run, request tasks.IndexRequest) (result tasks.IndexResult, err error) {
			group, err := run.Group(ctx, run.WorkPrefix())
			for n := 0; n < len(request.Keys) && err == nil; n++ {
				if err = runner.Spawn(ctx, group, square, n, func(int) error { return nil }); err == nil {
					err = group.Wait(ctx)
				}
			}
			return result, err
		})
		serve(t, rt)
	}
	for f.count("blocked_clients:", "clients") < 3*workers {
		time.Sleep(20 * time.Millisecond)
		if f.polls() > 1000*workers {
			t.Fatal("the workers poll and do not wait")
		}
	}
	return f
}

func (f fleet) count(prefix, section string) (n int) {
	_, rest, _ := strings.Cut(queue.ClientsOf(f.Queue).Redis.Info(f.t.Context(), section).Val(), prefix)
	_, _ = fmt.Sscanf(rest, "%d", &n)
	return n
}

// polls counts asynq's attempts to take a task.
func (f fleet) polls() int { return f.count("cmdstat_rpoplpush:calls=", "commandstats") }

// pollsDuring also gives the most that the workers would have made in that time with nothing to do.
func (f fleet) pollsDuring(work func()) (polls, whenIdle int) {
	before, began := f.polls(), time.Now()
	work()
	return f.polls() - before, f.workers * pollsPerSecond * (1 + int(time.Since(began).Seconds()))
}

func TestAnIdleWorkerHardlyPolls(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 1)
	polls, limit := f.pollsDuring(func() {
		for first, began := f.polls(), time.Now(); f.polls() < first+2*pollsPerSecond && time.Since(began) < time.Minute; {
			time.Sleep(100 * time.Millisecond)
		}
	})
	// The last worker to wait may have been one poll behind.
	if polls < 2*pollsPerSecond || polls > limit+pollsPerSecond {
		t.Fatalf("%d polls reached Redis, want %d to %d", polls, 2*pollsPerSecond, limit+pollsPerSecond)
	}
}

func TestATaskWakesOneWorkerInAFleetOfAnySize(t *testing.T) {
	const parts = 100
	for _, workers := range []int{2, 16} {
		t.Run(fmt.Sprint(workers), func(t *testing.T) {
			t.Parallel()
			f := newFleet(t, workers)
			waitsBefore := f.count("cmdstat_blpop:calls=", "commandstats")
			polls, whenIdle := f.pollsDuring(func() { f.Index(t, "c", tasks.IndexRequest{Keys: make([]string, parts)}) })
			waits := f.count("cmdstat_blpop:calls=", "commandstats") - waitsBefore
			t.Logf("%d polls, of which at most %d are idle ones, and %d waits", polls, whenIdle, waits)
			// One poll takes the part, and two more find both queues of parts empty.
			if limit := 4*parts + whenIdle; polls < parts || polls > limit {
				t.Errorf("%d polls for %d parts, want at most %d", polls, parts, limit)
			}
			if signals := f.count("cmdstat_ltrim:calls=", "commandstats"); signals < parts {
				t.Errorf("%d signals for %d parts", signals, parts)
			}
		})
	}
}
