package job

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/job/queue"
	"github.com/nearset-search/nearset/internal/store/layout"
	"github.com/nearset-search/nearset/storage"
)

// Cancel asks a job to stop, unless it has ended, and returns without waiting.
func (t *Tracker) Cancel(ctx context.Context, id string) (Job, error) {
	job, err := t.current(ctx, id)
	if err != nil || job.Ended() {
		return job, err
	}
	known, err := t.queue.Cancel(ctx, id)
	if err != nil {
		return Job{}, err
	}
	if !known {
		return Job{}, problem.Conflict("job %s runs on another queue; cancel it through the process that started it", id)
	}
	job, err = t.current(ctx, id)
	if err == nil && job.Ended() && job.HasUpload {
		err = t.deleteWorkingFiles(ctx, id) // no worker holds the job, and there may be none
	}
	return job, err
}

// Retry runs a failed or cancelled job again under its ID.
func (t *Tracker) Retry(ctx context.Context, id string) (Job, error) {
	old, err := t.current(ctx, id)
	switch {
	case err != nil:
		return Job{}, err
	case old.Err() == nil:
		return Job{}, problem.Conflict("job %s is %s; only a failed or cancelled job can be retried", id, old.State)
	case old.HasUpload:
		return Job{}, problem.Conflict("the upload of job %s was deleted when it ended; send the request again", id)
	}
	job := Job{
		ID: id, Kind: old.Kind, Collection: old.Collection, Request: old.Request, RequestBytes: old.RequestBytes,
		State: Queued, Created: old.Created, Updated: now(),
	}
	return job, t.enqueue(ctx, job, queue.Jobs)
}

// Delete removes a job that has ended, with its results.
func (t *Tracker) Delete(ctx context.Context, id string) error {
	job, err := t.current(ctx, id)
	if err != nil {
		return err
	}
	if !job.Ended() {
		return problem.Conflict("job %s is %s; cancel it first", id, job.State)
	}
	return t.erase(ctx, job)
}

// DeleteEnded removes the jobs that pass a filter and ended at least age ago, with
// their results, and counts them.
func (t *Tracker) DeleteEnded(ctx context.Context, filter Filter, age time.Duration) (deleted int, err error) {
	cutoff := now().Add(-age)
	for page, err := range t.pages(ctx, t.allIDs, "", maxPage) {
		if err != nil {
			return deleted, err
		}
		var group errgroup.Group
		group.SetLimit(parallelRequests)
		for _, job := range page {
			// A job that was cancelled while it waited has no time of finishing.
			if job.Ended() && filter.admits(job) && !job.Finished.After(cutoff) && !job.Updated.After(cutoff) {
				group.Go(func() error { return t.erase(ctx, job) })
				deleted++
			}
		}
		if err := group.Wait(); err != nil {
			return 0, err
		}
	}
	return deleted, nil
}

// erase deletes the record last, so that what a failure leaves can still be found.
func (t *Tracker) erase(ctx context.Context, job Job) error {
	id := job.ID
	if err := errors.Join(storage.DeleteAll(ctx, t.store, layout.ResultKey(id, "")), t.deleteWorkingFiles(ctx, id)); err != nil {
		return err
	}
	return errors.Join(t.unlistByKind(ctx, job), t.store.Delete(ctx, layout.RecordKey(id)), t.queue.Forget(ctx, id))
}

// deleteWorkingFiles deletes what only a retry would need.
func (t *Tracker) deleteWorkingFiles(ctx context.Context, id string) error {
	return errors.Join(storage.DeleteAll(ctx, t.store, layout.WorkPrefix(id)), t.store.Delete(ctx, layout.RequestKey(id)))
}
