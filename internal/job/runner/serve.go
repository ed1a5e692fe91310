package runner

import (
	"context"
	"io"
	"sync"
	"time"

	"github.com/hibiken/asynq"

	"github.com/nearset-search/nearset/internal/base/budget"
	"github.com/nearset-search/nearset/internal/job/queue"
)

const (
	// drainTime is how long running parts get to finish after a stop. It fits within
	// the 30 s that Kubernetes grants by default.
	drainTime = 25 * time.Second

	// Coordinators mostly wait, so a worker can hold many.
	coordinators = 32
)

// Serve runs the handlers within a budget until ctx ends. It then hands its
// coordinators to other workers, and finishes the parts and queries that it has begun.
func (rt *Runtime) Serve(ctx context.Context, limits *budget.Budget) error {
	threads := limits.Threads()
	rt.queryRequests = limits.Interactive()
	rt.bulkRequests = limits.Interactive()
	ctx, cancel := context.WithCancel(ctx)
	var servers []*asynq.Server
	var connections []io.Closer
	defer func() {
		cancel()
		shutDown(servers, rt.drain)
		for _, connection := range connections {
			_ = connection.Close()
		}
	}()
	for _, pool := range []struct {
		queues []string // the most urgent first
		slots  int
	}{
		{[]string{queue.Queries}, 4 * threads},
		{[]string{queue.Jobs}, coordinators},
		{[]string{queue.Express, queue.Bulk}, threads + 1}, // a spare part fetches while the others compute
	} {
		connection := queue.Listen(ctx, rt.queue, pool.queues)
		connections = append(connections, connection)
		server := asynq.NewServerFromRedisClient(connection, serverConfig(pool.queues, pool.slots))
		if err := server.Start(measured(newMux(rt.handlers))); err != nil {
			return err
		}
		servers = append(servers, server)
	}
	rt.jobs.Reconcile(ctx, rt.log)
	return nil
}

func newMux(handlers []handler) *asynq.ServeMux {
	mux := asynq.NewServeMux()
	for _, h := range handlers {
		mux.HandleFunc(h.taskType, func(ctx context.Context, task *asynq.Task) error {
			return h.run(ctx, task.Payload(), task.ResultWriter())
		})
	}
	return mux
}

func serverConfig(queues []string, slots int) asynq.Config {
	priorities := map[string]int{}
	for i, name := range queues {
		priorities[name] = len(queues) - i
	}
	return asynq.Config{
		Queues:                   priorities,
		StrictPriority:           true,
		Concurrency:              slots,
		TaskCheckInterval:        200 * time.Microsecond, // Listen makes an empty poll wait for a task
		DelayedTaskCheckInterval: time.Second,
		RetryDelayFunc:           retryDelay,
		ShutdownTimeout:          drainTime,
		Logger:                   asynqLog{},
		LogLevel:                 asynq.WarnLevel,
	}
}

// retryDelay is the pause before a failed task runs again: about 35 s over all retries.
func retryDelay(retried int, _ error, _ *asynq.Task) time.Duration {
	return min(250*time.Millisecond<<retried, 10*time.Second)
}

func shutDown(servers []*asynq.Server, drain func()) {
	inParallel := func(step func(*asynq.Server)) {
		var group sync.WaitGroup
		for _, server := range servers {
			group.Go(func() { step(server) })
		}
		group.Wait()
	}
	inParallel((*asynq.Server).Stop)
	drain()
	inParallel((*asynq.Server).Shutdown)
}
