// Package tasks lets a Go program hand work to nearset's workers: enqueue a
// request, follow its job, and read the result. It links no image code.
//
// A producer reaches Redis and the store directly, so it is trusted as the
// workers are. Give others the HTTP API.
package tasks

import (
	"context"
	"iter"
	"time"

	"github.com/nearset-search/nearset/internal/job"
	"github.com/nearset-search/nearset/internal/job/queue"
	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/storage"
)

// Client enqueues and follows jobs. It is safe for concurrent use.
type Client job.Tracker // so that nearset's own processes can make one from their connections

func (c *Client) tracker() *job.Tracker { return (*job.Tracker)(c) }
func (c *Client) store() storage.Bucket { return c.tracker().Store() }

// Dial connects to the workers' Redis and store, given as in NEARSET_REDIS and
// NEARSET_STORE. S3 settings come from the AWS_* environment variables.
func Dial(ctx context.Context, redisURL, store string) (*Client, error) {
	bucket, err := document.OpenStore(ctx, store)
	if err != nil {
		return nil, err
	}
	q, err := queue.Connect(ctx, redisURL)
	if err != nil {
		return nil, err
	}
	return (*Client)(job.NewTracker(q, bucket)), nil
}

// Close closes the connection to Redis. Jobs go on without it.
func (c *Client) Close() error { return c.tracker().Queue().Close() }

// Enqueue starts a job on a collection and returns without waiting for it.
func (c *Client) Enqueue(ctx context.Context, collection string, request Request) (Job, error) {
	return c.EnqueueOnce(ctx, "", collection, request)
}

// EnqueueOnce is Enqueue that is safe to repeat: for a day, the same key returns
// the same job. The same key with another request is ErrConflict.
func (c *Client) EnqueueOnce(ctx context.Context, key, collection string, request Request) (Job, error) {
	submission := job.Submission{Collection: collection, Request: request, IdempotencyKey: key}
	if r, ok := request.(interface{ interactive() bool }); ok {
		submission.Interactive = r.interactive()
	}
	if r, ok := request.(interface{ hasUploads() bool }); ok {
		submission.HasUpload = r.hasUploads()
	}
	if r, ok := request.(interface{ settings() IndexRequest }); ok {
		submission.Prepare = func(ctx context.Context, job Job) error { return c.saveSettings(ctx, job, r.settings()) }
	}
	if r, ok := request.(interface{ packed() Request }); ok {
		submission.Request = r.packed()
	}
	return c.tracker().Submit(ctx, submission)
}

// Job returns a job's present state.
func (c *Client) Job(ctx context.Context, id string) (Job, error) { return c.tracker().Job(ctx, id) }

// Jobs returns up to limit jobs, newest first, starting after the job with the
// given ID, or with the newest if that is empty.
func (c *Client) Jobs(ctx context.Context, after string, limit int) ([]Job, error) {
	return c.FindJobs(ctx, JobFilter{}, after, limit)
}

// FindJobs is Jobs for those that pass a filter.
func (c *Client) FindJobs(ctx context.Context, filter JobFilter, after string, limit int) ([]Job, error) {
	return c.tracker().List(ctx, filter, after, limit)
}

// Follow yields a job's state several times a second, ending with its final
// state or with an error. It rides out a restart of Redis.
func (c *Client) Follow(ctx context.Context, id string) iter.Seq2[Job, error] {
	return c.tracker().Follow(ctx, id)
}

// Wait blocks until a job ends. A job that failed or was cancelled is an error.
func (c *Client) Wait(ctx context.Context, id string) (last Job, err error) {
	for last, err = range c.Follow(ctx, id) {
		if err != nil {
			return last, err
		}
	}
	return last, last.Err()
}

// Cancel asks a job to stop, and returns without waiting. An index job publishes
// nothing, unless it has begun to. Cancelling a job that has ended does nothing.
func (c *Client) Cancel(ctx context.Context, id string) (Job, error) {
	return c.tracker().Cancel(ctx, id)
}

// Retry runs a failed or cancelled job again under its ID, reusing the parts that it
// had finished. A job with an upload cannot be retried, since that goes when it ends.
func (c *Client) Retry(ctx context.Context, id string) (Job, error) {
	return c.tracker().Retry(ctx, id)
}

// Delete removes a job that has ended, with its results.
func (c *Client) Delete(ctx context.Context, id string) error { return c.tracker().Delete(ctx, id) }

// DeleteJobs removes the jobs that pass a filter and ended at least age ago, with their
// results, and counts them.
func (c *Client) DeleteJobs(ctx context.Context, filter JobFilter, age time.Duration) (int, error) {
	return c.tracker().DeleteEnded(ctx, filter, age)
}

// Workers counts the live workers. One that has died counts for up to ten seconds more.
func (c *Client) Workers() (int, error) {
	workers, _, err := c.tracker().Queue().Capacity()
	return workers, err
}
