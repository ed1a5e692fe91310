package main

import (
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/nearset-search/nearset/internal/feature/demo"
	"github.com/nearset-search/nearset/internal/server/api"
	"github.com/nearset-search/nearset/internal/server/guard"
	"github.com/nearset-search/nearset/storage"
)

type demoCommand struct{ listenFlags }

func (demoCommand) Help() string {
	return `The demo has a queue and a temporary store of its own, whatever NEARSET_REDIS and
NEARSET_STORE say, and removes everything when it is stopped.`
}

func (c demoCommand) Run(a *app) error {
	listener, err := guard.Listen(c.Listen, c.tokens())
	if err != nil {
		return err
	}
	defer listener.Close()
	ctx, stop := signal.NotifyContext(a.ctx, syscall.SIGHUP) // closing the terminal tidies up too
	folder, err := os.MkdirTemp("", "nearset-demo-")
	a.closers = append(a.closers, stop, func() { _ = os.RemoveAll(folder) })
	if err != nil {
		return err
	}
	a.Redis, a.Store = "", filepath.Join(folder, "store")
	if err := a.connect(); err != nil {
		return err
	}

	note("Drawing and indexing sample pictures…")
	source, err := demo.Prepare(ctx, a.client, filepath.Join(folder, "pictures"))
	if ctx.Err() != nil {
		return nil
	}
	if err != nil {
		return err
	}
	a.startRefresher(ctx)
	handler := api.New(api.Config{Resources: a.resources, Queue: a.queue, Client: a.client, Sources: []storage.Location{source}, Tokens: c.tokens(), Version: currentVersion()})
	note("The demo is serving on http://%s/collections/%s", listener.Addr(), demo.Collection)
	note("Ctrl+C stops it and removes its files.")
	return serveUntil(ctx, listener, handler)
}
