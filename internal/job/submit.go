package job

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/job/queue"
	"github.com/nearset-search/nearset/internal/store/layout"
	"github.com/nearset-search/nearset/storage"
)

// inlineLimit is the largest request that travels through Redis, in the job's record.
// Larger ones, and those with an upload, go through the store.
const inlineLimit = 8 << 10

// Submission is a job to start.
type Submission struct {
	Collection string
	Request    Request

	// IdempotencyKey, if it is set, gives the same job for a day.
	IdempotencyKey string

	// Interactive jobs are done in one task, on threads that bulk work does not take.
	Interactive bool

	// HasUpload says that the request holds a user's image.
	HasUpload bool

	// Prepare, if it is set, is called before the job exists, and not for a repeated IdempotencyKey.
	Prepare func(context.Context, Job) error
}

// Submit starts a job and returns without waiting for it.
func (t *Tracker) Submit(ctx context.Context, s Submission) (Job, error) {
	if err := layout.CheckName(s.Collection); err != nil {
		return Job{}, err
	}
	if err := s.Request.Validate(); err != nil {
		return Job{}, err
	}
	body, err := json.Marshal(s.Request)
	if err != nil {
		return Job{}, problem.Invalid("encode the request: %w", err)
	}
	created := now()
	job := Job{
		ID: layout.NewJobID(created), Kind: s.Request.Kind(), Collection: s.Collection,
		State: Queued, Created: created, Updated: created, HasUpload: s.HasUpload,
	}
	if s.IdempotencyKey == "" {
		return t.create(ctx, job, body, s)
	}

	fingerprint := fmt.Sprintf("%s/%s/%x", job.Kind, job.Collection, sha256.Sum256(body))
	claim, err := t.queue.Claim(ctx, s.IdempotencyKey, job.ID+" "+fingerprint)
	if err != nil {
		return Job{}, fmt.Errorf("claim the idempotency key: %w", err)
	}
	claimedBy, claimedFor, _ := strings.Cut(claim, " ")
	if claimedFor != fingerprint {
		return Job{}, problem.Conflict("the idempotency key was used for another request; give each request its own")
	}
	if claimedBy != job.ID {
		return t.awaitCreation(ctx, claimedBy)
	}
	job, err = t.create(ctx, job, body, s)
	if err != nil {
		_ = t.queue.Unclaim(context.WithoutCancel(ctx), s.IdempotencyKey)
	}
	return job, err
}

// awaitCreation returns the job of an earlier call, which may still be creating it.
func (t *Tracker) awaitCreation(ctx context.Context, id string) (Job, error) {
	const attempts = 40
	for range attempts {
		job, err := t.Job(ctx, id)
		if !errors.Is(err, problem.ErrNotFound) {
			return job, err
		}
		time.Sleep(50 * time.Millisecond)
	}
	return Job{}, problem.Conflict("job %s, which has this idempotency key, is still being created or was deleted; try again, or use a new key", id)
}

// create leaves nothing of the job behind if it is refused.
func (t *Tracker) create(ctx context.Context, job Job, request []byte, s Submission) (Job, error) {
	if s.Prepare != nil {
		if err := s.Prepare(ctx, job); err != nil {
			return Job{}, err
		}
	}
	if len(request) <= inlineLimit && !job.HasUpload {
		job.Request = request
	} else {
		job.RequestBytes = int64(len(request))
		if err := storage.WriteAll(ctx, t.store, layout.RequestKey(job.ID), request); err != nil {
			return Job{}, err
		}
	}
	queueName := queue.Jobs
	if s.Interactive {
		queueName = queue.Queries
	}
	err := t.enqueue(ctx, job, queueName)
	if err != nil {
		_ = t.erase(context.WithoutCancel(ctx), job)
	}
	return job, err
}

// enqueue adds a task whose payload is the job's first record.
func (t *Tracker) enqueue(ctx context.Context, job Job, queueName string) error {
	// An interactive job is in the store only once it ends, to save its caller a write.
	if queueName != queue.Queries {
		var writes errgroup.Group
		writes.Go(func() error { return t.writeStored(ctx, job) })
		writes.Go(func() error { return t.listByKind(ctx, job) })
		if err := writes.Wait(); err != nil {
			return err
		}
	}
	record := encode(job)
	return t.queue.Submit(ctx, job.ID, record, queue.Task{Queue: queueName, Type: job.Kind.TaskType(), Payload: record})
}
