package main

import (
	"context"
	"log/slog"
	"os"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/feature/refresh"
	"github.com/nearset-search/nearset/internal/job"
	"github.com/nearset-search/nearset/internal/job/embedded"
	"github.com/nearset-search/nearset/internal/job/queue"
	"github.com/nearset-search/nearset/internal/server/taskserver"
	"github.com/nearset-search/nearset/tasks"
)

// app opens what a command asks for, and closes it afterwards.
type app struct {
	settings
	ctx context.Context

	resources *process.Resources
	queue     *queue.Queue
	client    *tasks.Client

	logLevel slog.LevelVar
	closers  []func()
}

func newApp(ctx context.Context, s settings) *app {
	a := &app{settings: s, ctx: ctx}
	if a.Threads <= 0 {
		a.Threads = runtime.GOMAXPROCS(0)
	}
	// The spare processor keeps queries and heartbeats prompt while the others compute.
	runtime.GOMAXPROCS(a.Threads + 1)
	if pacesCollector {
		paceCollector(uint64(min(a.Memory/64, 32<<20)))
	}
	debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), int64(a.Memory)))

	// Other commands speak through their output and their errors.
	a.logLevel.Set(slog.LevelError)
	if s.LogLevel == slog.LevelDebug {
		a.logAsService()
	}
	slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: &a.logLevel})))
	queue.LogAtDebugLevel()
	return a
}

func (a *app) logAsService() { a.logLevel.Set(a.LogLevel) }

func (a *app) embedded() bool { return a.Redis == "" }

func (a *app) close() {
	for _, closer := range slices.Backward(a.closers) {
		closer()
	}
}

// openStore sets resources.
func (a *app) openStore() (err error) {
	if a.resources == nil {
		a.resources, err = process.Open(a.ctx, a.Store, a.Threads, int64(a.Memory))
	}
	return err
}

// connect sets resources, queue and client. Without Redis, it starts the embedded queue
// and its worker.
func (a *app) connect() (err error) {
	if err := a.openStore(); err != nil || a.client != nil {
		return err
	}
	url := a.Redis
	if a.embedded() {
		var stop func()
		if url, stop, err = embedded.Start(); err != nil {
			return err
		}
		a.closers = append(a.closers, stop)
	}
	if a.queue, err = queue.Connect(a.ctx, url); err != nil {
		return err
	}
	a.closers = append(a.closers, func() { _ = a.queue.Close() })
	a.client = (*tasks.Client)(job.NewTracker(a.queue, a.resources.Store))
	if a.embedded() {
		a.startWorker()
	}
	return nil
}

// startWorker runs a worker until close, so that it outlives an interrupt and can
// wind its jobs up.
func (a *app) startWorker() {
	ctx, stop := context.WithCancel(context.WithoutCancel(a.ctx))
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		if err := taskserver.Run(ctx, a.queue, a.resources); err != nil {
			slog.Error("the embedded worker stopped", "error", err)
		}
	}()
	a.closers = append(a.closers, func() {
		stop()
		<-ended
	})
}

// startRefresher follows schedules and notifications until ctx ends.
func (a *app) startRefresher(ctx context.Context) {
	go refresh.Refresher{Resources: a.resources, Queue: a.queue, Client: a.client}.Run(ctx)
}
