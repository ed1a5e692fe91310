package main

import (
	"context"
	"errors"
	"log/slog"

	"github.com/nearset-search/nearset/internal/server/api"
	"github.com/nearset-search/nearset/internal/server/guard"
	"github.com/nearset-search/nearset/internal/server/taskserver"
)

type workerCommand struct {
	Listen string `placeholder:"ADDRESS" help:"Serve /metrics, /healthz and /readyz here."`
	tokenFlags
}

func (workerCommand) Help() string {
	return `Run any number, on any machines. SIGTERM lets running tasks finish, for up to 25 s.

Example:

	nearset worker --redis redis://queue:6379 --store s3://search/nearset`
}

func (c workerCommand) Run(a *app) error {
	if a.embedded() {
		return errors.New("a worker takes its tasks from Redis; set NEARSET_REDIS, or run the other commands without one")
	}
	a.logAsService()
	if err := a.connect(); err != nil {
		return err
	}
	if c.Listen != "" {
		listener, err := guard.Listen(c.Listen, c.tokens())
		if err != nil {
			return err
		}
		// The probes answer for as long as the worker drains.
		go func() {
			_ = serveUntil(context.WithoutCancel(a.ctx), listener, api.Probes(a.queue, a.resources.Store, c.tokens()))
		}()
	}
	a.startRefresher(a.ctx)
	slog.Info("worker started", "version", currentVersion(), "store", a.resources.Store.Location().String(), "threads", a.Threads)
	defer slog.Info("worker stopped")
	return taskserver.Run(a.ctx, a.queue, a.resources)
}
