package refresh

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/nearset-search/nearset/internal/store/collection"
)

const (
	scheduleInterval = 10 * time.Second
	scheduledKey     = "nearset:refresh:scheduled" // when each collection was last due
)

// schedule asks for a whole reindex of each collection that is due.
func (r Refresher) schedule(ctx context.Context, catalogue *collection.Catalogue, now time.Time) error {
	if mine, err := r.Queue.Turn(ctx, "schedule", scheduleInterval); !mine {
		return err
	}
	collections, err := catalogue.All(ctx)
	for _, c := range collections {
		if c.Schedule != "" {
			err = errors.Join(err, r.wantIfDue(ctx, c, now))
		}
	}
	return err
}

func (r Refresher) wantIfDue(ctx context.Context, c collection.Collection, now time.Time) error {
	last, err := r.Queue.Redis.HGet(ctx, scheduledKey, c.Name).Time()
	if errors.Is(err, redis.Nil) {
		// A run that was missed while nothing was up is made good, once.
		manifest, _ := r.Resources.Indexes.Of(c.Name).Latest(ctx)
		last, err = manifest.Published, r.Queue.Redis.HSet(ctx, scheduledKey, c.Name, manifest.Published).Err()
	}
	if err == nil && c.Due(last, now) {
		if err = r.want(ctx, c.Name, []string{scheduled}); err == nil {
			err = r.Queue.Redis.HSet(ctx, scheduledKey, c.Name, now).Err()
		}
	}
	return err
}
