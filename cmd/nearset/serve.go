package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/catalog"
	"github.com/nearset-search/nearset/internal/server/api"
	"github.com/nearset-search/nearset/internal/server/guard"
	"github.com/nearset-search/nearset/storage"
	"github.com/nearset-search/nearset/tasks"
)

type tokenFlags struct {
	Token       string `env:"NEARSET_TOKEN" placeholder:"SECRET" help:"The secret that admits everything. Any address but loopback needs a token."`
	ReadToken   string `env:"NEARSET_READ_TOKEN" placeholder:"SECRET" help:"A secret that admits only searching, checking and looking."`
	EventsToken string `env:"NEARSET_EVENTS_TOKEN" placeholder:"SECRET" help:"A secret that admits only bucket notifications."`
}

func (f tokenFlags) tokens() guard.Tokens {
	return guard.Tokens{Administrator: f.Token, Reader: f.ReadToken, Notifier: f.EventsToken}
}

type listenFlags struct {
	Listen string `env:"NEARSET_LISTEN" default:"127.0.0.1:8080" help:"The address to serve on."`
	tokenFlags
}

type serveCommand struct {
	Source  string   `arg:"" optional:"" help:"A folder or s3://bucket/prefix to index."`
	Name    string   `placeholder:"C" help:"Its collection; by default, named after it."`
	Methods []string `placeholder:"M" help:"Methods to add to that collection, or all."`
	Sources []string `env:"NEARSET_SOURCES" placeholder:"SOURCE" help:"Further places that callers may make collections from."`
	Models  []string `env:"NEARSET_MODELS" placeholder:"MODEL" help:"Hub names and folders that callers may give as a method's model, beside its default."`
	Private bool     `help:"Serve the program that started this one: allow any source, and stop when standard input closes. It needs a token."`
	listenFlags
}

func (serveCommand) Help() string {
	return `Examples:

	nearset serve ~/Pictures
	NEARSET_TOKEN=secret nearset serve --listen :8080 --sources s3://photos,s3://shop/products`
}

func (c serveCommand) Run(a *app) error {
	a.logAsService()
	if c.Private {
		if c.Token == "" {
			return errors.New("--private lets callers read any folder, so it needs NEARSET_TOKEN")
		}
		a.ctx = untilInputCloses(a.ctx)
	}
	var sources []storage.Location
	for _, source := range append([]string{c.Source}, c.Sources...) {
		source = strings.TrimSpace(source)
		if source == "" {
			continue
		}
		location, err := storage.ParseLocation(source)
		if err != nil {
			return err
		}
		sources = append(sources, location)
	}
	listener, err := guard.Listen(c.Listen, c.tokens())
	if err != nil {
		return err
	}
	defer listener.Close()
	if err := a.connect(); err != nil {
		return err
	}
	if c.Source != "" {
		if err := c.startIndexing(a, sources[0].String()); err != nil {
			return err
		}
	}
	a.startRefresher(a.ctx)
	handler := api.New(api.Config{Resources: a.resources, Queue: a.queue, Client: a.client, Sources: sources, Models: c.Models, AnySource: c.Private, Tokens: c.tokens(), Version: currentVersion()})
	note("nearset is serving on http://%s", listener.Addr())
	return serveUntil(a.ctx, listener, handler)
}

// untilInputCloses lets a server end with its parent, even one that is killed.
func untilInputCloses(ctx context.Context) context.Context {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		cancel()
	}()
	return ctx
}

func (c serveCommand) startIndexing(a *app, source string) (err error) {
	name := c.Name
	if name == "" {
		if name, err = a.nameFor(source); err != nil {
			return err
		}
	}
	request := tasks.IndexRequest{Source: source, Methods: c.Methods}
	saved, err := catalog.Save(a.ctx, a.resources, name, catalog.Change{IndexRequest: request, Given: time.Now()})
	if err != nil {
		return err
	}
	job, err := a.client.Enqueue(a.ctx, name, catalog.Work(saved, request))
	if err != nil {
		return err
	}
	note("Indexing %s as collection %s.", source, name)
	a.warnIfNoWorker()
	go func() {
		if result, err := tasks.Await[tasks.IndexResult](a.ctx, a.client, job.ID); err == nil {
			note("%s", describeIndexing(name, result))
		} else if a.ctx.Err() == nil {
			slog.Error("indexing failed", "collection", name, "error", err)
		}
	}()
	return nil
}

var notInNames = regexp.MustCompile(`[^a-z0-9_]+`)

// nameFor names a collection after its source, with a number if another source has that name.
func (a *app) nameFor(source string) (string, error) {
	stem := notInNames.ReplaceAllString(strings.ToLower(filepath.Base(source)), "-")
	stem = cmp.Or(strings.Trim(stem[:min(len(stem), 50)], "-_"), "images")
	for number := 1; ; number++ {
		name := stem
		if number > 1 {
			name = fmt.Sprintf("%s-%d", stem, number)
		}
		c, err := catalog.Current(a.ctx, a.resources.Store, name)
		if errors.Is(err, problem.ErrNotFound) || c.Source == source {
			return name, nil
		}
		if err != nil {
			return "", err
		}
	}
}

// serveUntil serves until ctx ends, and then gives running requests a moment to finish.
func serveUntil(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
		defer cancel()
		_ = server.Shutdown(ctx)
		return nil
	}
}
