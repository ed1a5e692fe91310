package tasks

import (
	"context"
	"errors"
	"time"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/job/queue"
	"github.com/nearset-search/nearset/internal/store/layout"
	"github.com/nearset-search/nearset/storage"
)

// Cancel asks a job to stop, and returns without waiting. An index job publishes
// nothing, unless it has begun to. Cancelling a job that has ended does nothing.
func (c *Client) Cancel(ctx context.Context, id string) (Job, error) {
	job, err := c.Job(ctx, id)
	if err != nil || job.Ended() {
		return job, err
	}
	entry, err := c.queue.Entry(ctx, id)
	if err != nil {
		return Job{}, err
	}
	if entry.Record == "" {
		return Job{}, problem.Conflict("job %s runs on another queue; cancel it through the process that started it", id)
	}
	if err := c.queue.Cancel(ctx, id); err != nil {
		return Job{}, err
	}
	return c.Job(ctx, id)
}

// Retry runs a failed or cancelled job again under its ID, reusing the parts
// that it had finished.
func (c *Client) Retry(ctx context.Context, id string) (Job, error) {
	old, err := c.Job(ctx, id)
	if err != nil {
		return Job{}, err
	}
	if old.Err() == nil {
		return Job{}, problem.Conflict("job %s is %s; only a failed or cancelled job can be retried", id, old.State)
	}
	job := Job{
		ID: id, Kind: old.Kind, Collection: old.Collection, Request: old.Request,
		State: Queued, Created: old.Created, Updated: time.Now().UTC(),
	}
	return job, c.submit(ctx, job, queue.Jobs)
}

// Delete removes a job that has ended, with its results.
func (c *Client) Delete(ctx context.Context, id string) error {
	job, err := c.Job(ctx, id)
	if err != nil {
		return err
	}
	if !job.Ended() {
		return problem.Conflict("job %s is %s; cancel it first", id, job.State)
	}
	return c.erase(ctx, id)
}

func (c *Client) erase(ctx context.Context, id string) error {
	err := errors.Join(
		storage.DeleteAll(ctx, c.store, layout.ResultKey(id, "")),
		storage.DeleteAll(ctx, c.store, layout.WorkPrefix(id)),
		c.store.Delete(ctx, layout.RequestKey(id)),
	)
	if err != nil {
		return err
	}
	return errors.Join(c.store.Delete(ctx, layout.RecordKey(id)), c.queue.Forget(ctx, id))
}
