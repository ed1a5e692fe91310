// Package worker runs nearset's tasks. Workers are identical and keep no state, so
// any number may share one Redis and one store, and any may be stopped at any time.
package worker

import (
	"cmp"
	"context"
	"runtime"
	"sync"

	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/feature/refresh"
	"github.com/nearset-search/nearset/internal/job"
	"github.com/nearset-search/nearset/internal/job/queue"
	"github.com/nearset-search/nearset/internal/server/taskserver"
	"github.com/nearset-search/nearset/tasks"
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
	resources, err := process.Open(ctx, config.Store, cmp.Or(config.Threads, runtime.GOMAXPROCS(0)), cmp.Or(config.Memory, process.DefaultMemory))
	if err != nil {
		return err
	}
	q, err := queue.Connect(ctx, config.Redis)
	if err != nil {
		return err
	}
	defer q.Close()
	client := (*tasks.Client)(job.NewTracker(q, resources.Store))
	var refreshing sync.WaitGroup
	defer refreshing.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	refreshing.Go(func() { refresh.Refresher{Resources: resources, Queue: q, Client: client}.Run(ctx) })
	return taskserver.Run(ctx, q, resources)
}
