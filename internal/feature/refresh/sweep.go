package refresh

import (
	"context"
	"errors"
	"github.com/nearset-search/nearset/internal/job/queue"
	"log/slog"
	"time"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/store/collection"
)

const sweepInterval = 30 * time.Minute

// sweep erases the data of removed images from collections that no index job comes to again.
func (r Refresher) sweep(ctx context.Context, now time.Time) {
	if mine, _ := r.Queue.Turn(ctx, queue.EraseRemoved, sweepInterval); !mine {
		return
	}
	names, failures := collection.Names(ctx, r.Resources.Store)
	for _, name := range names {
		// A collection that is being indexed, or needs repair, is left to its index job.
		if err := r.Resources.Indexes.Of(name).Sweep(ctx, now); !problem.Is(err) {
			failures = errors.Join(failures, err)
		}
	}
	if failures != nil && ctx.Err() == nil {
		slog.Warn("cannot erase the data of removed images", "error", failures)
	}
}
