package main

import (
	"context"
	"fmt"
	"io"
	"iter"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/engine/source"
	"github.com/nearset-search/nearset/internal/feature/refresh"
	"github.com/nearset-search/nearset/internal/job/queue"
	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/server/taskserver"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/storage"
	"github.com/nearset-search/nearset/tasks"
)

// A simulated part carries what a full batch of an index job does, and sleeps.
const (
	slowPart   runner.PartType[[]source.Object, index.Segment] = "bench:slow"
	partImages                                                 = 512
	partTime                                                   = time.Second
)

// fleet is many workers in this process, each with its own connections to one Redis.
type fleet struct {
	*bench
	redis  *testenv.RedisServer
	client *tasks.Client
	store  *countedBucket
	parts  atomic.Int64

	alive   context.Context
	running sync.WaitGroup
}

// load is what a fleet did over some time.
type load struct {
	wall, redis                       time.Duration
	parts, commands, requests, memory int64
}

// watchFleet measures a new fleet once it has settled.
func (b *bench) watchFleet(workers int, add func(*fleet, int)) (l load) {
	check(within(b.ctx, func(own *scope) {
		f := &fleet{bench: &bench{b.suite, own, 1}, redis: testenv.Redis(own)}
		f.store = &countedBucket{Bucket: f.folderSite(own.TempDir()).store}
		f.client = must(tasks.Dial(b.ctx, f.redis.URL, f.store.Location().String()))
		defer f.client.Close()
		var stop context.CancelFunc
		f.alive, stop = context.WithCancel(b.ctx)
		defer f.running.Wait()
		defer stop()

		add(f, workers)
		f.sleep(5 * time.Second)
		before, began := f.totals(), time.Now()
		f.sleep(b.span(10 * time.Second))
		after := f.totals()
		l = load{
			wall: time.Since(began), redis: after.redis - before.redis, parts: after.parts - before.parts,
			commands: after.commands - before.commands, requests: after.requests - before.requests, memory: after.memory - before.memory,
		}
	}))
	return l
}

func (f *fleet) totals() load {
	return load{
		redis: f.redisCPU(f.redis), parts: f.parts.Load(), requests: f.store.requests.Load(),
		commands: int64(f.redisFigure(f.redis, "Stats", "total_commands_processed")),
		memory:   int64(f.redisFigure(f.redis, "Memory", "used_memory_dataset")),
	}
}

// addWorkers gives each what `nearset worker` has beside its asynq servers.
func (f *fleet) addWorkers(n int, serve func(*queue.Queue, *process.Resources) error) {
	for range n {
		q, h := must(queue.Connect(f.ctx, f.redis.URL)), process.New(f.store, 1, process.DefaultMemory)
		f.Cleanup(func() { _ = q.Close() })
		f.running.Go(func() { refresh.Refresher{Resources: h, Queue: q, Client: f.client}.Run(f.alive) })
		f.running.Go(func() {
			if err := serve(q, h); err != nil {
				slog.Error("a worker stopped", "error", err)
			}
		})
	}
	f.await("the workers", func() bool { return must(f.client.Workers()) == n })
}

func (f *fleet) addIdleWorkers(n int) {
	f.addWorkers(n, func(q *queue.Queue, h *process.Resources) error { return taskserver.Run(f.alive, q, h) })
}

// addSlowWorkers also starts a job that never runs out of parts.
func (f *fleet) addSlowWorkers(n int) {
	f.addWorkers(n, f.serveSlowly)
	must(f.client.Enqueue(f.ctx, "c", tasks.IndexRequest{}))
}

// serveSlowly is taskserver.Run with one thread and the simulated handlers.
func (f *fleet) serveSlowly(q *queue.Queue, resources *process.Resources) error {
	rt := runner.NewRuntime(q, resources.Store, slog.Default())
	runner.HandleJob(rt, spawnForever)
	runner.HandlePart(rt, slowPart, func(ctx context.Context, batch []source.Object) (index.Segment, error) {
		return index.Segment{First: batch[0].Key, Rows: len(batch)}, resources.Budget.Compute(ctx, 0, func(ctx context.Context) error {
			time.Sleep(partTime)
			f.parts.Add(1)
			return nil
		})
	})
	return rt.Serve(f.alive, resources.Budget)
}

func spawnForever(ctx context.Context, run *runner.Run, _ tasks.IndexRequest) (tasks.IndexResult, error) {
	group, err := run.Group(ctx, run.WorkPrefix())
	batch := make([]source.Object, partImages)
	for next := 0; err == nil; {
		for i := range batch {
			batch[i] = source.Object{Key: keyOf(next), Version: fmt.Sprintf("%032x", next), Size: 30_000}
			next++
		}
		err = runner.Spawn(ctx, group, slowPart, batch, func(index.Segment) error { return nil })
	}
	return tasks.IndexResult{}, err
}

// countedBucket counts the calls that would be requests to S3.
type countedBucket struct {
	storage.Bucket
	requests atomic.Int64
}

func (c *countedBucket) next() storage.Bucket {
	c.requests.Add(1)
	return c.Bucket
}

func (c *countedBucket) List(ctx context.Context, prefix, after string) iter.Seq2[storage.Object, error] {
	return c.next().List(ctx, prefix, after)
}

func (c *countedBucket) Stat(ctx context.Context, key string) (storage.Object, error) {
	return c.next().Stat(ctx, key)
}

func (c *countedBucket) Open(ctx context.Context, key string) (io.ReadCloser, storage.Object, error) {
	return c.next().Open(ctx, key)
}

func (c *countedBucket) Put(ctx context.Context, key string, content io.ReadSeeker, size int64) error {
	return c.next().Put(ctx, key, content, size)
}

func (c *countedBucket) Delete(ctx context.Context, key string) error {
	return c.next().Delete(ctx, key)
}
