// Package tasks lets a Go program hand work to nearset's workers: enqueue a
// request, follow its job, and read the result. It links no image code.
//
// A producer reaches Redis and the store directly, so it is trusted as the
// workers are. Give others the HTTP API.
package tasks

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/job/queue"
	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/internal/store/layout"
	"github.com/nearset-search/nearset/storage"
)

// inlineLimit is the largest request that travels through Redis. Larger ones,
// such as uploads, go through the store.
const inlineLimit = 8 << 10

// Client enqueues and follows jobs. It is safe for concurrent use.
type Client struct {
	queue *queue.Queue
	store storage.Bucket
}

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
	return &Client{queue: q, store: bucket}, nil
}

// Close closes the connection to Redis. Jobs go on without it.
func (c *Client) Close() error { return c.queue.Close() }

// Enqueue starts a job on a collection and returns without waiting for it.
func (c *Client) Enqueue(ctx context.Context, collection string, request Request) (Job, error) {
	return c.EnqueueOnce(ctx, "", collection, request)
}

// EnqueueOnce is Enqueue that is safe to repeat: for a day, the same key returns
// the same job. The same key with another request is ErrConflict.
func (c *Client) EnqueueOnce(ctx context.Context, key, collection string, request Request) (Job, error) {
	if err := CheckName(collection); err != nil {
		return Job{}, err
	}
	if err := request.Validate(); err != nil {
		return Job{}, err
	}
	body, err := json.Marshal(request)
	if err != nil {
		return Job{}, problem.Invalid("encode the request: %w", err)
	}
	now := time.Now().UTC()
	job := Job{ID: layout.NewJobID(now), Kind: request.Kind(), Collection: collection, State: Queued, Created: now, Updated: now}
	if key == "" {
		return c.create(ctx, job, request, body)
	}

	fingerprint := fmt.Sprintf("%s/%s/%x", job.Kind, collection, sha256.Sum256(body))
	claim, err := c.queue.Claim(ctx, key, job.ID+" "+fingerprint)
	if err != nil {
		return Job{}, fmt.Errorf("claim the idempotency key in Redis: %w", err)
	}
	switch id, claimedFor, _ := strings.Cut(claim, " "); {
	case claimedFor != fingerprint:
		return Job{}, problem.Conflict("the idempotency key was used for another request; give each request its own")
	case id != job.ID:
		return c.claimed(ctx, id)
	}
	job, err = c.create(ctx, job, request, body)
	if err != nil {
		_ = c.queue.Unclaim(context.WithoutCancel(ctx), key)
	}
	return job, err
}

// claimed returns the job of an earlier call, which may still be creating it.
func (c *Client) claimed(ctx context.Context, id string) (Job, error) {
	const patience = 40
	for range patience {
		job, err := c.Job(ctx, id)
		if !errors.Is(err, ErrNotFound) {
			return job, err
		}
		time.Sleep(50 * time.Millisecond)
	}
	return Job{}, problem.Conflict("job %s, which has this idempotency key, is still being created or was deleted; try again, or use a new key", id)
}

func (c *Client) create(ctx context.Context, job Job, request Request, body []byte) (Job, error) {
	if len(body) <= inlineLimit {
		job.Request = body
	} else if err := storage.WriteAll(ctx, c.store, layout.RequestKey(job.ID), body); err != nil {
		return Job{}, err
	}
	queueName := queue.Jobs
	if queries, ok := request.(interface{ interactive() bool }); ok && queries.interactive() {
		queueName = queue.Queries
	}
	return job, c.submit(ctx, job, queueName)
}

// submit enqueues a task whose payload is the job's first record.
func (c *Client) submit(ctx context.Context, job Job, queueName string) error {
	record, err := json.Marshal(job)
	if err != nil {
		return err
	}
	// An interactive query is in the store only once it ends, to save its caller a write.
	if queueName != queue.Queries {
		if err := storage.WriteAll(ctx, c.store, layout.RecordKey(job.ID), record); err != nil {
			return err
		}
	}
	err = c.queue.Submit(ctx, job.ID, record, queue.Task{Queue: queueName, Type: job.Kind.TaskType(), Payload: record})
	if err != nil && job.Created.Equal(job.Updated) {
		// A new job that was refused leaves nothing behind; a retried one keeps its record.
		_ = c.erase(context.WithoutCancel(ctx), job.ID)
	}
	return err
}

// Workers counts the live workers. One that has died counts for up to ten seconds more.
func (c *Client) Workers() (int, error) {
	workers, _, err := c.queue.Capacity()
	return workers, err
}
