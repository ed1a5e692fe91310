// Package worker runs nearset's tasks. Workers are identical and keep no state, so
// any number may share one Redis and one store, and any may be stopped at any time.
package worker

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/hibiken/asynq"

	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/feature/duplicates"
	"github.com/nearset-search/nearset/internal/feature/evaluation"
	"github.com/nearset-search/nearset/internal/feature/matrix"
	"github.com/nearset-search/nearset/internal/feature/refresh"
	"github.com/nearset-search/nearset/internal/feature/reindex"
	"github.com/nearset-search/nearset/internal/feature/search"
	"github.com/nearset-search/nearset/internal/job/queue"
	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/tasks"
)

const (
	// drainTime is how long running parts get to finish after a stop. It fits within
	// the 30 s that Kubernetes grants by default.
	drainTime = 25 * time.Second

	// Coordinators mostly wait, so a worker can hold many.
	coordinators = 32
)

// Config says what a worker connects to and what it may use.
type Config struct {
	// Redis and Store are as in NEARSET_REDIS and NEARSET_STORE. S3 settings come
	// from the AWS_* environment variables.
	Redis, Store string

	// Threads is how many processors to keep busy: GOMAXPROCS by default.
	Threads int

	// Memory is the budget in bytes: 4 GiB by default.
	Memory int64
}

// Run works until ctx ends. It then hands its jobs to other workers, finishes the
// parts that it has begun, and returns nil. It logs to slog's default logger, and
// counts in Prometheus's default registry.
func Run(ctx context.Context, config Config) error {
	h, err := process.Open(ctx, config.Store, cmp.Or(config.Threads, runtime.GOMAXPROCS(0)), cmp.Or(config.Memory, process.DefaultMemory))
	if err != nil {
		return err
	}
	q, err := queue.Connect(ctx, config.Redis)
	if err != nil {
		return err
	}
	defer q.Close()
	client, err := tasks.Dial(ctx, config.Redis, config.Store)
	if err != nil {
		return err
	}
	defer client.Close()
	var refreshing sync.WaitGroup
	defer refreshing.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	refreshing.Go(func() { refresh.Refresher{Resources: h, Queue: q, Client: client}.Run(ctx) })
	return RunOn(ctx, q, h)
}

// RunOn is Run for nearset's own commands, which share their caches with the worker.
// It starts no job unasked, so a short command can use it.
func RunOn(ctx context.Context, q *queue.Queue, resources *process.Resources) error {
	rt := runner.NewRuntime(q, resources.Store, slog.Default())
	rt.Use(measured)
	reindex.Register(rt, resources)
	search.Register(rt, resources)
	duplicates.Register(rt, resources)
	evaluation.Register(rt, resources, matrix.Register(rt, resources))

	threads := resources.Budget.Threads()
	var servers []*asynq.Server
	var closers []func()
	defer func() {
		shutDown(rt, servers)
		for _, closeConn := range closers {
			closeConn()
		}
	}()
	for _, config := range []asynq.Config{
		{Queues: map[string]int{queue.Queries: 1}, Concurrency: 4 * threads},
		{Queues: map[string]int{queue.Jobs: 1}, Concurrency: coordinators},
		// A spare part fetches while the others compute.
		{Queues: map[string]int{queue.Express: 2, queue.Bulk: 1}, StrictPriority: true, Concurrency: threads + 1},
	} {
		config.TaskCheckInterval = time.Millisecond // queue.Listen makes this cheap
		config.DelayedTaskCheckInterval = time.Second
		config.RetryDelayFunc, config.ShutdownTimeout = runner.RetryDelay, drainTime
		config.Logger, config.LogLevel = asynqLog{}, asynq.WarnLevel
		conn, closeConn := q.Listen(ctx, slices.Collect(maps.Keys(config.Queues)))
		closers = append(closers, closeConn)
		server := asynq.NewServerFromRedisClient(conn, config)
		if err := server.Start(rt); err != nil {
			return err
		}
		servers = append(servers, server)
	}
	rt.Reconcile(ctx)
	return nil
}

func shutDown(rt *runner.Runtime, servers []*asynq.Server) {
	inParallel := func(step func(*asynq.Server)) {
		var group sync.WaitGroup
		for _, server := range servers {
			group.Go(func() { step(server) })
		}
		group.Wait()
	}
	inParallel((*asynq.Server).Stop)
	rt.Drain()
	inParallel((*asynq.Server).Shutdown)
}
