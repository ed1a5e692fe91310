package refresh

import (
	"context"
	"time"

	"github.com/nearset-search/nearset/internal/engine/catalog"
	"github.com/nearset-search/nearset/internal/job/queue"
)

const RetryAfter = retryAfter

// Round runs one round as if it were now, and as if it were the schedules' turn.
func (r Refresher) Round(ctx context.Context, now time.Time) error {
	if err := queue.ClientsOf(r.Queue).Redis.Del(ctx, "nearset:turn:schedule").Err(); err != nil {
		return err
	}
	return r.round(ctx, catalog.NewPoller(r.Resources.Store), now)
}

// Sweep runs one sweep as if it were now.
func (r Refresher) Sweep(ctx context.Context, now time.Time) { r.sweep(ctx, now) }
