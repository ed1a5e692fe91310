package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/nearset-search/nearset/internal/base/periodic"
	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/job"
	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/internal/store/layout"
	"github.com/nearset-search/nearset/storage"
)

const reportInterval = 200 * time.Millisecond

// HandleJob makes coordinate run the jobs of its request's kind. What it returns
// is stored as the job's result. An error is retried, unless it is a problem or Permanent.
func HandleJob[Request job.Request, Result any](rt *Runtime, coordinate func(context.Context, *Run, Request) (Result, error)) {
	var zero Request
	rt.handle(zero.Kind().TaskType(), func(ctx context.Context, task []byte, _ io.Writer) error {
		return rt.runJob(ctx, task, func(ctx context.Context, run *Run, body []byte) ([]byte, error) {
			var request Request
			if err := json.Unmarshal(body, &request); err != nil {
				return nil, Permanent(fmt.Errorf("read the request: %w", err))
			}
			if err := request.Validate(); err != nil {
				return nil, err
			}
			result, err := coordinate(ctx, run, request)
			if err != nil {
				return nil, err
			}
			return json.Marshal(result)
		})
	})
}

type coordinator func(ctx context.Context, run *Run, request []byte) (result []byte, err error)

func (rt *Runtime) runJob(taskCtx context.Context, task []byte, coordinate coordinator) error {
	attempt, err := rt.jobs.Claim(taskCtx, task)
	if problem.Is(err) {
		return Permanent(err)
	}
	if attempt == nil {
		return err
	}
	run := newRun(rt, attempt)
	// Bookkeeping goes on after the work is stopped.
	uncancelled := context.WithoutCancel(taskCtx)
	defer attempt.Release(uncancelled)
	ctx, stop := context.WithCancelCause(taskCtx)
	defer stop(nil)
	if !run.Interactive() {
		defer context.AfterFunc(rt.draining, func() { stop(errDraining) })()
	}

	// While Redis fails, the work goes on.
	report := func(ctx context.Context) {
		if standing, err := attempt.Report(ctx); err == nil {
			stopUnlessHeld(standing, stop)
		}
	}
	report(uncancelled)
	stopReports := periodic.Every(uncancelled, reportInterval, report)
	defer stopReports()
	stopCheckpoints := periodic.Every(uncancelled, job.CheckpointInterval, attempt.Checkpoint)
	_, err = guarded(rt.log, func() (struct{}, error) {
		return struct{}{}, run.withRoomForRequest(ctx, func() error { return run.execute(ctx, coordinate) })
	})
	stopCheckpoints()

	switch cause := context.Cause(ctx); {
	case !run.Interactive() && attempt.Supplanted(uncancelled):
		return nil
	case err == nil:
		return run.finish(uncancelled, job.Succeeded, nil)
	case errors.Is(cause, errCancelled):
		return run.finish(uncancelled, job.Cancelled, nil)
	case cause != nil:
		return nil // the reconciler issues the job again, if nobody else has it
	case willRetry(taskCtx, err):
		run.log.Warn("job will be retried", "error", err)
		return err
	default:
		return errors.Join(run.finish(uncancelled, job.Failed, err), Permanent(err))
	}
}

// withRoomForRequest makes jobs with large requests, such as uploads, take turns.
func (r *Run) withRoomForRequest(ctx context.Context, work func() error) error {
	const small, copies = 1 << 20, 3 // as read, as decoded, and as handed to the parts
	size := r.attempt.Job().RequestBytes
	if size <= small {
		return work()
	}
	room := r.rt.bulkRequests
	if r.Interactive() {
		room = r.rt.queryRequests
	}
	return room.Download(ctx, copies*size, func(context.Context) error { return work() })
}

func (r *Run) execute(ctx context.Context, coordinate coordinator) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if revivals := r.attempt.Revivals(); revivals >= maxIssues {
		return Permanent(fmt.Errorf("the job was lost %d times in a row, as if it crashed each worker that ran it; see their logs", revivals))
	}
	request, err := r.attempt.Request(ctx)
	if err != nil {
		return err
	}
	result, err := coordinate(ctx, r, request)
	if err != nil {
		return err
	}
	// The work is done: a late cancellation must not say otherwise.
	return storage.WriteAll(context.WithoutCancel(ctx), r.rt.store, r.ResultKey(layout.ResultFile), document.WithChecksum(result))
}

func (r *Run) finish(ctx context.Context, state job.State, cause error) error {
	err := r.attempt.Finish(ctx, state, cause)
	if !r.Interactive() {
		ended := r.attempt.Job()
		r.log.Info("job ended", "state", state, "error", ended.Error, "took", ended.Finished.Sub(ended.Started).Round(time.Millisecond))
	}
	if err != nil {
		return err
	}
	if err := r.attempt.CleanUp(ctx); err != nil {
		r.log.Warn("cannot clean up", "error", err)
	}
	return nil
}
