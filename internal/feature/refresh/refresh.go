// Package refresh keeps collections up to date unasked: after bucket notifications,
// and on their schedules. A collection has one such job at a time, and what comes
// in meanwhile is gathered into the next.
package refresh

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/nearset-search/nearset/internal/base/periodic"
	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/catalog"
	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/engine/source"
	"github.com/nearset-search/nearset/internal/job/queue"
	"github.com/nearset-search/nearset/storage"
	"github.com/nearset-search/nearset/tasks"
)

const (
	roundInterval = 500 * time.Millisecond

	// maxNoticed bounds the objects that wait in Redis to be routed to their collections.
	maxNoticed = 1_000_000
)

// Refresher turns notifications and schedules into index jobs.
type Refresher struct {
	Resources *process.Resources
	Queue     *queue.Queue
	Client    *tasks.Client
}

func (r Refresher) noticed() queue.Set { return r.Queue.Set("nearset:refresh:noticed") }

// Notice has the objects of a notification looked at soon.
func (r Refresher) Notice(ctx context.Context, n Notification) error {
	// The store may be in a watched bucket, and its writes must not cause more.
	objects := slices.DeleteFunc(slices.Clone(n.Objects), func(object string) bool {
		_, stored := keyIn(r.Resources.Store.Location(), object)
		return stored
	})
	waiting, err := r.noticed().Size(ctx)
	if err != nil {
		return err
	}
	if waiting > maxNoticed {
		return problem.Busy("%d changes are waiting already; send this one again later", waiting)
	}
	return r.noticed().Add(ctx, objects...)
}

// keyIn returns the key that bucket/key has within a location.
func keyIn(location storage.Location, object string) (key string, within bool) {
	prefix := strings.TrimSuffix(location.Bucket+"/"+location.Path, "/") + "/"
	key, within = strings.CutPrefix(object, prefix)
	return key, within && location.Bucket != "" && key != ""
}

// Run works until ctx ends. Any number of processes may run it; they take turns.
func (r Refresher) Run(ctx context.Context) {
	stopSweeping := periodic.Every(ctx, time.Minute, func(ctx context.Context) { r.sweep(ctx, time.Now()) })
	defer stopSweeping()
	settings := catalog.NewPoller(r.Resources.Store)
	for ticks := time.Tick(roundInterval); ; {
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
		if mine, _ := r.Queue.Turn(ctx, queue.Refresh, roundInterval*9/10); !mine {
			continue
		}
		if err := r.round(ctx, settings, time.Now()); err != nil && ctx.Err() == nil {
			slog.Warn("cannot refresh the collections", "error", err)
		}
	}
}

// round holds a lease, because a slow store makes it outlast its turn, and a set
// must have one reader.
func (r Refresher) round(ctx context.Context, settings *catalog.Poller, now time.Time) error {
	lease := r.Queue.JobLease("refresh")
	if standing, err := lease.Hold(ctx); err != nil || standing != queue.Held {
		return err
	}
	defer lease.Release(context.WithoutCancel(ctx))

	held, stop := context.WithCancel(ctx)
	defer stop()
	defer periodic.Every(ctx, queue.LeaseTime/4, func(ctx context.Context) {
		if standing, _ := lease.Hold(ctx); standing != queue.Held {
			stop()
		}
	})()
	return errors.Join(r.route(held, settings), r.schedule(held, settings, now), r.dispatch(held, now))
}

// route hands the noticed objects to the collections that hold them.
func (r Refresher) route(ctx context.Context, settings *catalog.Poller) error {
	return r.noticed().Drain(ctx, func(objects []string) error {
		collections, err := settings.All(ctx)
		for _, c := range collections {
			location, _ := storage.ParseLocation(c.Source)
			patterns, _ := source.NewPatterns(c.Exclude, c.Include) // they were checked when they were saved
			var keys []string
			for _, object := range objects {
				if key, within := keyIn(location, object); within && !patterns.Excludes(key) {
					keys = append(keys, key)
				}
			}
			err = errors.Join(err, r.wantNotified(ctx, c.Name, keys))
		}
		return err
	})
}
