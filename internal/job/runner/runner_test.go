package runner_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nearset-search/nearset/internal/base/budget"
	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/job/queue"
	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/store/layout"
	"github.com/nearset-search/nearset/storage"
	"github.com/nearset-search/nearset/tasks"
)

const (
	square runner.PartType[int, int] = "test:square"

	parts        = 150 // more than a window
	sumOfSquares = (parts - 1) * parts * (2*parts - 1) / 6
)

// startWorker runs index jobs as sums of squares, and calls before at each part.
func startWorker(t *testing.T, s *harness.Service, before func(ctx context.Context, n int) error) (drain func()) {
	rt := runner.NewRuntime(s.Queue, s.Resources.Store, slog.New(slog.DiscardHandler))
	runner.HandlePart(rt, square, func(ctx context.Context, n int) (int, error) { return n * n, before(ctx, n) })
	runner.HandleJob(rt, func(ctx context.Context, run *runner.Run, _ tasks.IndexRequest) (result tasks.IndexResult, err error) {
		group, err := run.Group(ctx, run.WorkPrefix())
		for n := 0; n < parts && err == nil; n++ {
			err = runner.Spawn(ctx, group, square, n, func(squared int) error { result.Indexed += squared; return nil })
		}
		if err == nil {
			err = group.Wait(ctx)
		}
		return result, err
	})
	return serve(t, rt)
}

func serve(t *testing.T, rt *runner.Runtime) (drain func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := rt.Serve(ctx, budget.New(2, 256<<20)); err != nil {
			t.Error(err)
		}
	})
	drain = func() { cancel(); serving.Wait() }
	t.Cleanup(drain)
	return drain
}

func start(t *testing.T) (*harness.Service, tasks.Job) {
	t.Parallel()
	s := harness.Connect(t, testenv.Redis(t).URL, t.TempDir())
	job, err := s.Client.Enqueue(t.Context(), "c", tasks.IndexRequest{})
	harness.Check(t, err)
	return s, job
}

func wantSum(t *testing.T, s *harness.Service, job tasks.Job) {
	t.Helper()
	if result, err := tasks.Await[tasks.IndexResult](t.Context(), s.Client, job.ID); err != nil || result.Indexed != sumOfSquares {
		t.Fatalf("got %d, %v; want %d", result.Indexed, err, sumOfSquares)
	}
}

func TestAFailedPartIsRetried(t *testing.T) {
	s, job := start(t)
	var failures atomic.Int32
	startWorker(t, s, func(_ context.Context, n int) error {
		if n == 7 && failures.Add(1) <= 2 {
			return errors.New("a passing fault")
		}
		return nil
	})
	wantSum(t, s, job)
}

func TestARetriedJobReusesItsParts(t *testing.T) {
	s, job := start(t)
	var runs [parts]atomic.Int32
	startWorker(t, s, func(_ context.Context, n int) error {
		if runs[n].Add(1) == 1 && n == 100 {
			return problem.Invalid("part %d is wrong", n)
		}
		return nil
	})
	if _, err := s.Client.Wait(t.Context(), job.ID); !errors.Is(err, tasks.ErrInvalid) || errors.Is(err, tasks.ErrConflict) || err.Error() != "part 100 is wrong" {
		t.Fatalf("the job ended with %v", err)
	}
	_, err := s.Client.Retry(t.Context(), job.ID)
	harness.Check(t, err)
	wantSum(t, s, job)
	for n := range 50 {
		if runs[n].Load() != 1 {
			t.Errorf("part %d ran %d times", n, runs[n].Load())
		}
	}
}

func TestAPartsErrorKeepsItsKind(t *testing.T) {
	s, job := start(t)
	startWorker(t, s, func(context.Context, int) error { return fmt.Errorf("write a block: %w", storage.ErrFull) })
	if _, err := s.Client.Wait(t.Context(), job.ID); !errors.Is(err, storage.ErrFull) || problem.Is(err) {
		t.Fatalf("the job ended with %v", err)
	}
}

func TestAPanicFailsOnlyItsJob(t *testing.T) {
	s, job := start(t)
	startWorker(t, s, func(_ context.Context, n int) error { panic("part " + strconv.Itoa(n)) })
	if _, err := s.Client.Wait(t.Context(), job.ID); err == nil || !strings.Contains(err.Error(), "internal error") {
		t.Fatalf("the job ended with %v", err)
	}
}

func TestCancelStopsRunningParts(t *testing.T) {
	s, job := start(t)
	running, stopped := make(chan struct{}, parts), make(chan struct{}, parts)
	startWorker(t, s, func(ctx context.Context, _ int) error {
		running <- struct{}{}
		<-ctx.Done()
		stopped <- struct{}{}
		return ctx.Err()
	})
	<-running
	_, err := s.Client.Cancel(t.Context(), job.ID)
	harness.Check(t, err)
	<-stopped
	if job, _ := s.Client.Wait(t.Context(), job.ID); job.State != tasks.Cancelled {
		t.Fatalf("the job is %s", job.State)
	}
}

// disturb runs a job, and calls act once while it is half done.
func disturb(t *testing.T, act func(s *harness.Service, drain func())) {
	s, job := start(t)
	halfway, resume := make(chan struct{}), make(chan struct{})
	reached := sync.OnceFunc(func() { close(halfway) })
	drain := startWorker(t, s, func(_ context.Context, n int) error {
		if n >= parts/2 {
			reached()
			<-resume
		}
		return nil
	})
	<-halfway
	release := sync.OnceFunc(func() { close(resume) })
	act(s, func() { release(); drain() })
	release()
	wantSum(t, s, job)
}

func TestADrainedWorkerHandsOver(t *testing.T) {
	disturb(t, func(s *harness.Service, drain func()) {
		drain()
		startWorker(t, s, func(context.Context, int) error { return nil })
	})
}

func TestPartsThatAnOperatorRemovesComeBack(t *testing.T) {
	disturb(t, func(s *harness.Service, _ func()) {
		archived, err := queue.ClientsOf(s.Queue).Inspector.ArchiveAllPendingTasks(queue.Bulk)
		if err != nil || archived == 0 {
			t.Fatalf("archived %d tasks: %v", archived, err)
		}
	})
}

// ended returns a job that has succeeded, its first record, and a count of the parts run since.
func ended(t *testing.T) (s *harness.Service, job tasks.Job, first []byte, runs *atomic.Int32) {
	s, job = start(t)
	runs = new(atomic.Int32)
	drain := startWorker(t, s, func(context.Context, int) error { return nil })
	wantSum(t, s, job)
	drain()
	harness.Check(t, queue.ClientsOf(s.Queue).Redis.FlushAll(t.Context()).Err())
	startWorker(t, s, func(context.Context, int) error { runs.Add(1); return nil })
	job.Updated = job.Updated.Add(-time.Hour)
	first, err := json.Marshal(job)
	harness.Check(t, err)
	return s, job, first, runs
}

func TestALateRecordDoesNotUndoSuccess(t *testing.T) {
	s, job, first, _ := ended(t)
	harness.Check(t, storage.WriteAll(t.Context(), s.Resources.Store, layout.RecordKey(job.ID), first))
	wantSum(t, s, job)
}

func TestAJobThatRedisRemembersAsQueuedDoesNotRunAgain(t *testing.T) {
	s, job, first, runs := ended(t)
	harness.Check(t, s.Queue.Submit(t.Context(), job.ID, first, queue.Task{Queue: queue.Jobs, Type: job.Kind.TaskType(), Payload: first}))
	if wantSum(t, s, job); runs.Load() > 0 {
		t.Fatalf("%d parts ran again", runs.Load())
	}
}

func TestThePartsOfADeletedJobAreDropped(t *testing.T) {
	s, job := start(t)
	_, err := s.Client.Cancel(t.Context(), job.ID)
	harness.Check(t, errors.Join(err, s.Client.Delete(t.Context(), job.ID)))
	if standing, err := s.Queue.PartLease(job.ID, "part").Hold(t.Context()); err != nil || standing == queue.Held {
		t.Fatalf("got standing %d, %v", standing, err)
	}
}

func TestLargeRequestsTakeTurns(t *testing.T) {
	t.Parallel()
	s := harness.Connect(t, harness.EmbeddedRedis(t), t.TempDir())
	request := tasks.QueryRequest{Queries: []tasks.Query{{Example: tasks.Example{Image: make([]byte, 5<<20)}}}} // over half of the share
	var ids []string
	for range 3 {
		job, err := s.Client.Enqueue(t.Context(), "c", request)
		harness.Check(t, err)
		ids = append(ids, job.ID)
	}
	var inside atomic.Int32
	rt := runner.NewRuntime(s.Queue, s.Resources.Store, slog.New(slog.DiscardHandler))
	runner.HandleJob(rt, func(context.Context, *runner.Run, tasks.QueryRequest) (tasks.QueryResult, error) {
		defer inside.Add(-1)
		if held := inside.Add(1); held > 1 {
			t.Errorf("%d requests were held at once", held)
		}
		time.Sleep(200 * time.Millisecond) // for any other to come in
		return tasks.QueryResult{}, nil
	})
	serve(t, rt)
	for _, id := range ids {
		_, err := s.Client.Wait(t.Context(), id)
		harness.Check(t, err)
	}
}
