package queue

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	bellChannel = "nearset:bell"

	// quietTime is how long an empty queue is left alone if its bell does not ring,
	// as it does not for a retry, or while Redis is reconnecting.
	quietTime = 500 * time.Millisecond
)

// ring tells idle workers that a queue has a task. If it fails, they find it after quietTime.
func (q *Queue) ring(ctx context.Context, queue string) { q.Redis.Publish(ctx, bellChannel, queue) }

// Listen returns a connection for an asynq server of the given queues, on which
// polling waits until one of them may have a task, or ctx ends. asynq can only poll:
// this makes it prompt without a thousand idle workers swamping Redis.
func (q *Queue) Listen(ctx context.Context, queues []string) (conn redis.UniversalClient, stop func()) {
	b := &bell{queues: queues, rung: make(chan struct{}, 1), ending: ctx.Done(), quietUntil: map[string]time.Time{}}
	client := q.dial()
	client.AddHook(b)
	rings := client.Subscribe(context.WithoutCancel(ctx), bellChannel)
	var listener sync.WaitGroup
	listener.Go(func() {
		for ring := range rings.Channel() {
			b.wake(ring.Payload)
		}
	})
	return client, func() {
		_ = errors.Join(rings.Close(), client.Close())
		listener.Wait()
	}
}

// bell is a redis.Hook that answers asynq's needless polls itself.
type bell struct {
	queues []string
	rung   chan struct{}
	ending <-chan struct{}

	mu         sync.Mutex
	quietUntil map[string]time.Time
}

func (b *bell) wake(queue string) {
	if !slices.Contains(b.queues, queue) {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.quietUntil, queue)
	select {
	case b.rung <- struct{}{}:
	default:
	}
}

// due reports whether to poll a queue, and starts its quiet time if so. A ring
// that comes during the poll ends that time, so none is missed. Otherwise idle is
// how long all the queues stay quiet.
func (b *bell) due(queue string) (poll bool, idle time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	now := time.Now()
	if !now.Before(b.quietUntil[queue]) {
		b.quietUntil[queue] = now.Add(quietTime)
		return true, 0
	}
	idle = quietTime
	for _, queue := range b.queues {
		idle = min(idle, b.quietUntil[queue].Sub(now))
	}
	return false, idle
}

func (b *bell) wait(idle time.Duration) {
	if idle > 0 {
		select {
		case <-b.rung:
		case <-b.ending:
		case <-time.After(idle):
		}
	}
}

func (b *bell) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		queue, isPoll := polledQueue(cmd)
		if !isPoll {
			return next(ctx, cmd)
		}
		if poll, idle := b.due(queue); !poll {
			b.wait(idle)
			return redis.Nil
		}
		// After a failure the queue stays quiet too, or asynq would spin.
		err := next(ctx, cmd)
		if err == nil || redis.HasErrorPrefix(err, "NOSCRIPT") {
			b.wake(queue)
		}
		return err
	}
}

// polledQueue recognises asynq's dequeue script by its first keys:
// asynq:{queue}:pending and asynq:{queue}:paused.
func polledQueue(cmd redis.Cmder) (queue string, ok bool) {
	args := cmd.Args()
	if len(args) < 5 || !strings.HasPrefix(cmd.Name(), "eval") {
		return "", false
	}
	second, _ := args[4].(string)
	return strings.CutSuffix(strings.TrimPrefix(second, "asynq:{"), "}:paused")
}

func (*bell) DialHook(next redis.DialHook) redis.DialHook { return next }

func (*bell) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}
