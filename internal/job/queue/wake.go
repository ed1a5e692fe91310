package queue

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// asynq finds work only by polling. So that an idle worker is prompt and yet quiet, a poll
// that finds nothing blocks on a list in Redis, to which each new task adds one signal.
// Redis gives a signal to one waiting worker, so a task costs the same in any fleet.

const (
	// idleTimeout is how long a worker waits for a signal before it polls anyway. A retry
	// has none, nor has a queue that is resumed, and a frozen worker may swallow one.
	idleTimeout = time.Second

	// maxSignals bounds those that nobody waits for. They matter only to workers that
	// are between a poll and their wait.
	maxSignals = 4

	// errorPause keeps asynq from spinning while Redis fails.
	errorPause = 500 * time.Millisecond
)

// signalKey is the same for the queues that one server works on.
func signalKey(queue string) string {
	if queue == Express {
		queue = Bulk
	}
	return "nearset:wake:" + queue
}

// wakeOne tells one idle worker that a queue has a task. If it fails, the task is found
// within idleTimeout.
func (q *Queue) wakeOne(ctx context.Context, queue string) {
	pipe := redisOf(q).Pipeline()
	pipe.LPush(ctx, signalKey(queue), 1)
	pipe.LTrim(ctx, signalKey(queue), 0, maxSignals-1)
	_, _ = pipe.Exec(ctx)
}

// Listen returns a connection for an asynq server that polls the given queues in that
// order. Until ctx ends, a poll that finds them all empty waits for a task.
func Listen(ctx context.Context, q *Queue, queues []string) *redis.Client {
	// Only closing its connection interrupts a blocked command.
	waiting := ClientsOf(q).dial()
	context.AfterFunc(ctx, func() { _ = waiting.Close() })
	client := ClientsOf(q).dial()
	client.AddHook(blockingPolls{listening: ctx, waiting: waiting, queues: queues})
	return client
}

// blockingPolls is a redis.Hook.
type blockingPolls struct {
	listening context.Context
	waiting   *redis.Client
	queues    []string
}

func (b blockingPolls) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	last := b.queues[len(b.queues)-1]
	return func(ctx context.Context, cmd redis.Cmder) error {
		err := next(ctx, cmd)
		switch {
		case err == nil || redis.HasErrorPrefix(err, "NOSCRIPT"):
		case errors.Is(err, redis.Nil) && isPoll(cmd, last):
			b.awaitSignal(last)
		case !errors.Is(err, redis.Nil) && slices.ContainsFunc(b.queues, func(queue string) bool { return isPoll(cmd, queue) }):
			b.pause()
		}
		return err
	}
}

func (b blockingPolls) awaitSignal(queue string) {
	if err := b.waiting.BLPop(b.listening, idleTimeout, signalKey(queue)).Err(); err != nil && !errors.Is(err, redis.Nil) {
		b.pause()
	}
}

func (b blockingPolls) pause() {
	select {
	case <-time.After(errorPause):
	case <-b.listening.Done():
	}
}

// isPoll recognises asynq's dequeuing as the script that is given a queue's pause flag.
// If asynq changes that, TestAnIdleWorkerHardlyPolls fails.
func isPoll(cmd redis.Cmder, queue string) bool {
	return strings.HasPrefix(cmd.Name(), "eval") && slices.Contains(cmd.Args(), any(pausedKey(queue)))
}

func (blockingPolls) DialHook(next redis.DialHook) redis.DialHook { return next }

func (blockingPolls) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}
