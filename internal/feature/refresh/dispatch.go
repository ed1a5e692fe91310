package refresh

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/store/collection"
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

	busyKey = "nearset:refresh:busy"   // the collections with keys or a job outstanding
	jobsKey = "nearset:refresh:latest" // each collection's latest job
)

// latest is a collection's latest job.
type latest struct {
	ID        string `json:"id"`
	Failures  int    `json:"failures,omitempty"`  // of the jobs before it, in a row
	Scheduled bool   `json:"scheduled,omitempty"` // only the schedule asked for it
}

func (r Refresher) latestJob(ctx context.Context, name string) (job latest, err error) {
	record, err := r.Queue.Redis.HGet(ctx, jobsKey, name).Bytes()
	if errors.Is(err, redis.Nil) {
		return job, nil
	}
	if err != nil {
		return job, err
	}
	return job, json.Unmarshal(record, &job)
}

func (r Refresher) pending(name string) inbox {
	return inbox{r.Queue.Redis, "nearset:refresh:pending:" + name}
}

// want adds keys to a collection's next job.
func (r Refresher) want(ctx context.Context, name string, keys []string) error {
	if len(keys) == 0 {
		return nil
	}
	waiting, err := r.pending(name).size(ctx)
	if err != nil {
		return err
	}
	if int(waiting)+len(keys) > tasks.MaxKeys {
		keys = []string{everything}
	}
	if err := r.Queue.Redis.SAdd(ctx, busyKey, name).Err(); err != nil {
		return err
	}
	return r.pending(name).add(ctx, keys)
}

func (r Refresher) dispatch(ctx context.Context, now time.Time) error {
	names, err := r.Queue.Redis.SMembers(ctx, busyKey).Result()
	for _, name := range names {
		err = errors.Join(err, r.advance(ctx, name, now))
	}
	return err
}

// advance starts a collection's next job once its last has ended.
func (r Refresher) advance(ctx context.Context, name string, now time.Time) error {
	last, err := r.latestJob(ctx, name)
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
	err = r.pending(name).drain(ctx, func(keys []string) error {
		idle = false
		return r.start(ctx, name, keys, last.ID, failures)
	})
	if err != nil || !idle {
		return err
	}
	return r.Queue.Redis.SRem(ctx, busyKey, name).Err()
}

func (r Refresher) start(ctx context.Context, name string, keys []string, lastID string, failures int) error {
	next := latest{Failures: failures, Scheduled: slices.Equal(keys, []string{scheduled})}
	c, err := collection.Load(ctx, r.Resources.Store, name)
	if errors.Is(err, problem.ErrNotFound) || err == nil && next.Scheduled && c.Schedule == "" {
		return r.Queue.Redis.HDel(ctx, jobsKey, name).Err()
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
	record, _ := json.Marshal(next) // it has only plain fields
	if err := r.Queue.Redis.HSet(ctx, jobsKey, name, record).Err(); err != nil {
		return err
	}
	// Only the latest job is kept, so that a busy bucket does not bury people's own.
	_ = r.Client.Delete(ctx, lastID)
	return nil
}
