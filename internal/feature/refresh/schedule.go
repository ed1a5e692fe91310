package refresh

import (
	"context"
	"errors"
	"time"

	"github.com/nearset-search/nearset/internal/engine/catalog"
	"github.com/nearset-search/nearset/internal/job/queue"
	"github.com/nearset-search/nearset/internal/store/collection"
)

const scheduleInterval = 10 * time.Second

// schedule asks for a whole reindex of each collection that is due, or that may have lost events.
func (r Refresher) schedule(ctx context.Context, settings *catalog.Poller, now time.Time) error {
	if mine, err := r.Queue.Turn(ctx, queue.CheckSchedules, scheduleInterval); !mine {
		return err
	}
	collections, err := settings.All(ctx)
	for _, c := range collections {
		err = errors.Join(err, r.catchUp(ctx, c.Name))
		if c.Schedule != "" {
			err = errors.Join(err, r.wantIfDue(ctx, c, now))
		}
	}
	return err
}

func (r Refresher) wantIfDue(ctx context.Context, c collection.Collection, now time.Time) error {
	lastDue := queue.Table[time.Time]{Queue: r.Queue, Key: "nearset:refresh:due"}
	last, found, err := lastDue.Get(ctx, c.Name)
	if err == nil && !found {
		// A run that was missed while nothing was up is made good, once.
		manifest, _ := r.Resources.Indexes.Of(c.Name).Latest(ctx)
		last = manifest.Published
		err = lastDue.Put(ctx, c.Name, last)
	}
	if err != nil || !c.Due(last, now) {
		return err
	}
	if err := r.want(ctx, c.Name, []string{scheduled}); err != nil {
		return err
	}
	return lastDue.Put(ctx, c.Name, now)
}
