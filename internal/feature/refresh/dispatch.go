package refresh

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/store/collection"
	"github.com/nearset-search/nearset/tasks"
)

const (
	retryAfter = 30 * time.Second

	// everything stands for all of a collection's keys.
	everything = ""

	busyKey = "nearset:refresh:busy" // the collections with keys or a job outstanding
	jobsKey = "nearset:refresh:jobs" // each collection's latest job
)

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
	id, err := r.Queue.Redis.HGet(ctx, jobsKey, name).Result()
	if err != nil && !errors.Is(err, redis.Nil) {
		return err
	}
	switch last, err := r.Client.Job(ctx, id); {
	case errors.Is(err, tasks.ErrNotFound):
	case err != nil || !last.Ended():
		return err
	case last.State == tasks.Failed:
		// The same keys could fail for ever, and hold up all later ones. A listing covers both.
		if err := r.want(ctx, name, []string{everything}); err != nil || now.Sub(last.Updated) < retryAfter {
			return err
		}
	}

	idle := true
	err = r.pending(name).drain(ctx, func(keys []string) error {
		idle = false
		if err := r.start(ctx, name, keys); err != nil {
			return err
		}
		// Only the latest job is kept, so that a busy bucket does not bury people's own.
		_ = r.Client.Delete(ctx, id)
		return nil
	})
	if err != nil || !idle {
		return err
	}
	return r.Queue.Redis.SRem(ctx, busyKey, name).Err()
}

func (r Refresher) start(ctx context.Context, name string, keys []string) error {
	if _, err := collection.Load(ctx, r.Resources.Store, name); errors.Is(err, problem.ErrNotFound) {
		return r.Queue.Redis.HDel(ctx, jobsKey, name).Err()
	}
	if slices.Sort(keys); keys[0] == everything || len(keys) > tasks.MaxKeys {
		keys = nil
	}
	job, err := r.Client.Enqueue(ctx, name, tasks.IndexRequest{Keys: keys})
	if err != nil {
		return err
	}
	return r.Queue.Redis.HSet(ctx, jobsKey, name, job.ID).Err()
}
