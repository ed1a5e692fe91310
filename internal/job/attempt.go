package job

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/job/queue"
	"github.com/nearset-search/nearset/internal/store/layout"
	"github.com/nearset-search/nearset/storage"
)

const (
	// CheckpointInterval is how often a worker must call Checkpoint for its job to
	// count as alive where Redis does not know it.
	CheckpointInterval = 4 * time.Second

	requestLimit = 1 << 30
)

// Attempt is one worker's hold on a job, from Claim until Finish or Release. It is
// safe for concurrent use.
type Attempt struct {
	tracker *Tracker
	lease   queue.Lease
	entry   queue.Entry // as it was at the claim

	mu  sync.Mutex
	job Job
}

// Claim takes the lease of the job that a task's payload names. It returns no
// Attempt if there is nothing to do.
func (t *Tracker) Claim(ctx context.Context, payload []byte) (*Attempt, error) {
	job, err := decode(payload)
	if err != nil || !layout.IsJobID(job.ID) || layout.CheckName(job.Collection) != nil {
		return nil, problem.Invalid("the payload is not a job; enqueue with the tasks package or the API")
	}
	entry, err := t.queue.Entry(ctx, job.ID)
	if err != nil || entry.Record == "" {
		return nil, err // deleted, or lost with Redis, and reported as such
	}
	lease := t.queue.JobLease(job.ID)
	if standing, err := lease.Hold(ctx); err != nil || standing == queue.Taken {
		return nil, err
	}
	if job, err = decode([]byte(entry.Record)); err != nil {
		return nil, problem.Invalid("read the job's record: %w", err)
	}
	if entry.Queue != queue.Queries {
		// The job may have ended while Redis was away, or since the snapshot that Redis
		// restarted from. A damaged record has no kind, and says nothing.
		if stored, err := t.readStored(ctx, job.ID); err == nil && stored.Ended() && stored.Kind == job.Kind {
			return nil, lease.Finish(ctx, encode(stored))
		}
	}
	if job.Started.IsZero() {
		job.Started = now()
	}
	job.State = Running
	return &Attempt{tracker: t, lease: lease, entry: entry, job: job}, nil
}

// Interactive reports whether the job came through the queries' queue.
func (a *Attempt) Interactive() bool { return a.entry.Queue == queue.Queries }

// Revivals counts how often the job was issued again since one of its parts last finished.
func (a *Attempt) Revivals() int { return a.entry.Revivals }

// Job returns the job as it now is.
func (a *Attempt) Job() Job {
	a.mu.Lock()
	defer a.mu.Unlock()
	job := a.job
	job.Updated = now()
	return job
}

// Update changes the job's progress, which the next Report shows.
func (a *Attempt) Update(change func(*Job)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change(&a.job)
}

// Request returns the job's request, as JSON.
func (a *Attempt) Request(ctx context.Context) ([]byte, error) {
	job := a.Job()
	store := a.tracker.store
	if len(job.Request) > 0 {
		return job.Request, nil
	}
	request, _, err := storage.ReadAll(ctx, store, layout.RequestKey(job.ID), requestLimit)
	if errors.Is(err, storage.ErrNotFound) {
		return nil, problem.Conflict("the request is not in the worker's store, %s; give producers and workers one NEARSET_STORE", store.Location())
	}
	return request, err
}

// Report renews the lease and shows the progress in Redis.
func (a *Attempt) Report(ctx context.Context) (queue.Standing, error) {
	job := a.Job()
	if job.Ended() {
		return a.lease.Hold(ctx) // only Finish may announce the end
	}
	return a.lease.Report(ctx, encode(job), a.entry.Task())
}

// Checkpoint writes the record to the store, which is all that shows of a job while
// Redis fails. After a stall, the record may be another worker's to write.
func (a *Attempt) Checkpoint(ctx context.Context) {
	standing, redisErr := a.lease.Hold(ctx)
	if standing == queue.Taken {
		return
	}
	job := a.Job()
	if redisErr != nil {
		job.State = Queued
		job.Phase = "waiting for Redis: " + redisErr.Error()
		if errors.Is(redisErr, queue.ErrUnreachable) {
			job.Phase = redisDownPhase
		}
	}
	_ = a.tracker.writeStored(ctx, job)
}

// Supplanted reports whether another worker has the job, or has ended it.
func (a *Attempt) Supplanted(ctx context.Context) bool {
	standing, _ := a.lease.Hold(ctx)
	return standing == queue.Taken
}

// Finish ends the job, and gives up the lease. cause is why it failed.
func (a *Attempt) Finish(ctx context.Context, state State, cause error) error {
	a.Update(func(job *Job) { a.tracker.end(job, state, cause) })
	job := a.Job()
	// Either record is enough to end the job. The lasting one goes first, unless
	// somebody is waiting for an answer.
	if !a.Interactive() {
		return errors.Join(a.tracker.writeStored(ctx, job), a.lease.Finish(ctx, encode(job)))
	}
	err := errors.Join(a.lease.Finish(ctx, encode(job)), a.tracker.writeStored(ctx, job))
	if err == nil && state == Succeeded { // any other may be retried, under the same key
		a.tracker.queue.Stored(ctx, job.ID)
	}
	return err
}

// CleanUp deletes the request and the parts' files of a job that has ended, unless a
// retry could use them.
func (a *Attempt) CleanUp(ctx context.Context) (err error) {
	switch job := a.Job(); {
	case job.State != Succeeded && !job.HasUpload:
	case !a.Interactive():
		err = a.tracker.deleteWorkingFiles(ctx, job.ID)
	case len(job.Request) == 0:
		err = a.tracker.store.Delete(ctx, layout.RequestKey(job.ID))
	}
	if err != nil {
		return fmt.Errorf("delete the job's working files: %w", err)
	}
	return nil
}

// Release gives up the lease, so that another worker can go on at once.
func (a *Attempt) Release(ctx context.Context) { a.lease.Release(ctx) }
