package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/hibiken/asynq"

	"github.com/nearset-search/nearset/internal/base/periodic"
	"github.com/nearset-search/nearset/internal/job/queue"
	"github.com/nearset-search/nearset/internal/store/layout"
	"github.com/nearset-search/nearset/storage"
	"github.com/nearset-search/nearset/tasks"
)

const (
	reportInterval  = 200 * time.Millisecond
	persistInterval = 4 * time.Second
	requestLimit    = 1 << 30
)

// HandleJob makes coordinate run the jobs of its request's kind. What it returns
// is stored as the job's result. An error is retried, unless it is a problem or Permanent.
func HandleJob[Request tasks.Request, Result tasks.Result](rt *Runtime, coordinate func(context.Context, *Run, Request) (Result, error)) {
	var zero Request
	rt.HandleFunc(zero.Kind().TaskType(), func(ctx context.Context, task *asynq.Task) error {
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

func (rt *Runtime) runJob(taskCtx context.Context, task *asynq.Task, coordinate coordinator) error {
	run, err := rt.claim(taskCtx, task)
	if run == nil {
		return err
	}
	// Bookkeeping goes on after the work is stopped.
	calm := context.WithoutCancel(taskCtx)
	ctx, stop := context.WithCancelCause(taskCtx)
	defer stop(nil)
	if !run.Interactive() {
		defer context.AfterFunc(rt.draining, func() { stop(errDraining) })()
	}

	run.report(calm, stop)
	stopReports := periodic.Every(calm, reportInterval, func(calm context.Context) { run.report(calm, stop) })
	stopPersisting := periodic.Every(calm, persistInterval, run.checkpoint)
	_, err = guarded(rt.log, func() (struct{}, error) { return struct{}{}, run.execute(ctx, coordinate) })
	stopPersisting()
	defer run.lease.Release(calm)
	defer stopReports()

	switch cause := context.Cause(ctx); {
	case !run.Interactive() && run.supplanted(calm):
		return nil
	case err == nil:
		return run.finish(calm, tasks.Succeeded, nil)
	case errors.Is(cause, errCancelled):
		return run.finish(calm, tasks.Cancelled, nil)
	case cause != nil:
		return nil // the reconciler issues the job again, if nobody else has it
	case willRetry(taskCtx, err):
		run.log.Warn("job will be retried", "error", err)
		return err
	default:
		return errors.Join(run.finish(calm, tasks.Failed, err), Permanent(err))
	}
}

// claim takes the job's lease. It returns no Run if there is nothing to do.
func (rt *Runtime) claim(ctx context.Context, task *asynq.Task) (*Run, error) {
	var job tasks.Job
	if err := json.Unmarshal(task.Payload(), &job); err != nil || !layout.IsJobID(job.ID) || tasks.CheckName(job.Collection) != nil {
		return nil, Permanent(errors.New("the payload is not a job; enqueue with the tasks package or the API"))
	}
	entry, err := rt.queue.Entry(ctx, job.ID)
	if err != nil || entry.Record == "" {
		return nil, err // deleted, or lost with Redis, and reported as such
	}
	lease := rt.queue.JobLease(job.ID)
	if standing, err := lease.Hold(ctx); err != nil || standing == queue.Taken {
		return nil, err
	}
	if err := json.Unmarshal([]byte(entry.Record), &job); err != nil {
		return nil, Permanent(err)
	}
	if entry.Queue != queue.Queries {
		// The job may have ended while Redis was away, or since the snapshot that Redis restarted from.
		var stored tasks.Job
		record, _, err := storage.ReadAll(ctx, rt.store, layout.RecordKey(job.ID), requestLimit)
		if err == nil && json.Unmarshal(record, &stored) == nil && stored.Ended() {
			return nil, lease.Finish(ctx, record)
		}
	}
	if job.Started.IsZero() {
		job.Started = time.Now().UTC()
	}
	job.State = tasks.Running
	return newRun(rt, job, lease, entry), nil
}

func (r *Run) execute(ctx context.Context, coordinate coordinator) (err error) {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if r.revivals >= maxIssues {
		return Permanent(fmt.Errorf("the job was lost %d times in a row, as if it crashed each worker that ran it; see their logs", r.revivals))
	}
	request := []byte(r.snapshot().Request)
	if len(request) == 0 {
		request, _, err = storage.ReadAll(ctx, r.rt.store, layout.RequestKey(r.ID), requestLimit)
		if errors.Is(err, storage.ErrNotFound) {
			return Permanent(fmt.Errorf("the request is not in the worker's store, %s; give producers and workers one NEARSET_STORE", r.rt.store.Location()))
		}
		if err != nil {
			return err
		}
	}
	result, err := coordinate(ctx, r, request)
	if err != nil {
		return err
	}
	// The work is done: a late cancellation must not say otherwise.
	return storage.WriteAll(context.WithoutCancel(ctx), r.rt.store, r.ResultKey(layout.ResultFile), result)
}

func (r *Run) finish(ctx context.Context, state tasks.State, cause error) error {
	r.update(func(job *tasks.Job) {
		job.State, job.Phase, job.Finished = state, "", time.Now().UTC()
		if cause != nil {
			job.Error = cause.Error()
		}
		if state == tasks.Succeeded {
			job.Done = job.Total
			job.Result = layout.ResultURL(r.rt.store.Location().String(), r.ID)
		}
	})
	job := r.snapshot()
	if !r.Interactive() {
		r.log.Info("job ended", "state", state, "error", job.Error, "took", job.Finished.Sub(job.Started).Round(time.Millisecond))
	}

	// Either record is enough to end the job. The lasting one goes first, unless
	// somebody is waiting for an answer.
	var err error
	if r.Interactive() {
		err = errors.Join(r.lease.Finish(ctx, r.record()), r.persist(ctx))
	} else {
		err = errors.Join(r.persist(ctx), r.lease.Finish(ctx, r.record()))
	}
	if state == tasks.Succeeded && err == nil {
		r.clearAway(ctx)
	}
	return err
}

// clearAway deletes what only a retry would need.
func (r *Run) clearAway(ctx context.Context) {
	var err error
	if len(r.snapshot().Request) == 0 {
		err = r.rt.store.Delete(ctx, layout.RequestKey(r.ID))
	}
	if r.spawned {
		err = errors.Join(err, storage.DeleteAll(ctx, r.rt.store, layout.WorkPrefix(r.ID)))
	}
	if err != nil {
		r.log.Warn("cannot delete the job's working files", "error", err)
	}
}
