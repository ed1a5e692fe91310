// Package runner runs jobs on asynq so that they survive the loss of any worker, or of Redis.
//
// A job is plain sequential code, its coordinator, which spawns parts for any
// worker to run and waits for them. Each finished part leaves a receipt in the
// store. A coordinator that dies is started again from the top, and passes over
// the parts that have receipts; so it must spawn the same parts each time.
package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"runtime/debug"

	"github.com/hibiken/asynq"

	"github.com/nearset-search/nearset/internal/base/budget"
	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/job"
	"github.com/nearset-search/nearset/internal/job/queue"
	"github.com/nearset-search/nearset/storage"
)

// Why a task stopped early.
var (
	errCancelled = errors.New("the job was cancelled")
	errTaken     = errors.New("another worker has taken over")
	errDraining  = errors.New("the worker is shutting down")
)

// handler runs the tasks of one type. asynqmon shows what it writes to result.
type handler struct {
	taskType string
	run      func(ctx context.Context, payload []byte, result io.Writer) error
}

// Runtime holds one worker's handlers. Its fields and methods name none of asynq's types, which
// lead to go-redis's client; queue.Queue says why.
type Runtime struct {
	handlers []handler

	jobs  *job.Tracker
	queue *queue.Queue
	store storage.Bucket
	log   *slog.Logger

	// Requests have shares of their own: one is held while its job waits for parts, which download too.
	queryRequests, bulkRequests *budget.Budget

	draining context.Context
	drain    context.CancelFunc
}

// NewRuntime returns a runtime without handlers; HandleJob and HandlePart add them.
func NewRuntime(q *queue.Queue, store storage.Bucket, log *slog.Logger) *Runtime {
	rt := &Runtime{jobs: job.NewTracker(q, store), queue: q, store: store, log: log}
	rt.draining, rt.drain = context.WithCancel(context.Background())
	return rt
}

func (rt *Runtime) handle(taskType string, run func(ctx context.Context, payload []byte, result io.Writer) error) {
	rt.handlers = append(rt.handlers, handler{taskType, run})
}

// Permanent marks an error that a retry would only repeat.
func Permanent(err error) error { return permanent{err} }

type permanent struct{ error }

func (p permanent) Unwrap() []error { return []error{p.error, asynq.SkipRetry} }

// willRetry reports whether the task that ctx belongs to should run again after err.
func willRetry(ctx context.Context, err error) bool {
	for _, lasting := range []error{asynq.SkipRetry, storage.ErrNoBucket, storage.ErrCredentials, storage.ErrDenied, storage.ErrFull} {
		if errors.Is(err, lasting) {
			return false
		}
	}
	retried, _ := asynq.GetRetryCount(ctx)
	limit, _ := asynq.GetMaxRetry(ctx)
	return !problem.Is(err) && retried < limit
}

// guarded runs work and turns its panic into a permanent error.
func guarded[T any](log *slog.Logger, work func() (T, error)) (result T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			log.Error("task panicked", "cause", cause, "stack", string(debug.Stack()))
			err = Permanent(fmt.Errorf("internal error: %v", cause))
		}
	}()
	return work()
}

// stopUnlessHeld ends a task whose lease is taken or whose job is cancelled.
func stopUnlessHeld(standing queue.Standing, stop context.CancelCauseFunc) {
	switch standing {
	case queue.Taken:
		stop(errTaken)
	case queue.Cancelled:
		stop(errCancelled)
	case queue.Held:
	}
}
