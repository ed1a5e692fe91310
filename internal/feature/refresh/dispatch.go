package refresh

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/catalog"
	"github.com/nearset-search/nearset/internal/job/queue"
	"github.com/nearset-search/nearset/tasks"
)

const (
	// The wait after a failed job doubles with each failure in a row.
	retryAfter   = 30 * time.Second
	longestRetry = 15 * time.Minute

	// These stand for all of a collection's keys, and sort before any. The second counts
	// only while the collection has a schedule.
	everything = ""
	scheduled  = "\x00"
)

// latest is a collection's latest job.
type latest struct {
	ID        string `json:"id"`
	Failures  int    `json:"failures,omitempty"`  // of the jobs before it, in a row
	Scheduled bool   `json:"scheduled,omitempty"` // only the schedule asked for it
}

// busy is the collections with keys or a job outstanding.
func (r Refresher) busy() queue.Set { return r.Queue.Set("nearset:refresh:busy") }

func (r Refresher) latestJobs() queue.Table[latest] {
	return queue.Table[latest]{Queue: r.Queue, Key: "nearset:refresh:latest"}
}

func (r Refresher) pending(name string) queue.Set {
	return r.Queue.Set("nearset:refresh:pending:" + name)
}

// want adds keys to a collection's next job.
func (r Refresher) want(ctx context.Context, name string, keys []string) error {
	if len(keys) == 0 {
		return nil
	}
	waiting, err := r.pending(name).Size(ctx)
	if err != nil {
		return err
	}
	if int(waiting)+len(keys) > tasks.MaxKeys {
		keys = []string{everything}
	}
	if err := r.busy().Add(ctx, name); err != nil {
		return err
	}
	return r.pending(name).Add(ctx, keys...)
}

func (r Refresher) dispatch(ctx context.Context, now time.Time) error {
	names, err := r.busy().Members(ctx)
	for _, name := range names {
		err = errors.Join(err, r.advance(ctx, name, now))
	}
	return err
}

// advance starts a collection's next job once its last has ended.
func (r Refresher) advance(ctx context.Context, name string, now time.Time) error {
	last, _, err := r.latestJobs().Get(ctx, name)
	if err != nil {
		return err
	}
	failures := 0
	switch job, err := r.Client.Job(ctx, last.ID); {
	case errors.Is(err, tasks.ErrNotFound):
	case err != nil || !job.Ended():
		return err
	case job.State == tasks.Failed:
		if now.Sub(job.Updated) < min(retryAfter<<min(last.Failures, 10), longestRetry) {
			return nil
		}
		failures = last.Failures + 1
		// The same keys could fail for ever, and hold up all later ones. A listing covers both.
		again := everything
		if last.Scheduled {
			again = scheduled
		}
		if err := r.want(ctx, name, []string{again}); err != nil {
			return err
		}
	}

	idle := true
	err = r.pending(name).Drain(ctx, func(keys []string) error {
		idle = false
		return r.start(ctx, name, keys, last.ID, failures)
	})
	if err != nil || !idle {
		return err
	}
	return r.busy().Remove(ctx, name)
}

func (r Refresher) start(ctx context.Context, name string, keys []string, lastID string, failures int) error {
	next := latest{Failures: failures, Scheduled: slices.Equal(keys, []string{scheduled})}
	c, err := catalog.Current(ctx, r.Resources.Store, name)
	if errors.Is(err, problem.ErrNotFound) {
		return errors.Join(r.latestJobs().Delete(ctx, name), r.known().Delete(ctx, name))
	}
	if err == nil && next.Scheduled && c.Schedule == "" {
		return r.latestJobs().Delete(ctx, name)
	}
	slices.Sort(keys)
	if keys[0] == everything || keys[0] == scheduled || len(keys) > tasks.MaxKeys {
		keys = nil
	}
	job, err := r.Client.Enqueue(ctx, name, tasks.IndexRequest{Keys: keys})
	if err != nil {
		return err
	}
	next.ID = job.ID
	if err := r.latestJobs().Put(ctx, name, next); err != nil {
		return err
	}
	// Only the latest job is kept, so that a busy bucket does not bury people's own.
	_ = r.Client.Delete(ctx, lastID)
	return nil
}
