package runner

import (
	"context"
	"time"

	"github.com/nearset-search/nearset/internal/base/periodic"
)

// Reconcile issues again, until ctx ends, each unfinished job that no worker
// holds and no queue will hand out. Every worker runs it, and they take turns.
func (rt *Runtime) Reconcile(ctx context.Context) {
	const interval = time.Second
	defer periodic.Every(ctx, interval, func(ctx context.Context) {
		if mine, _ := rt.queue.Turn(ctx, "reconcile", interval*9/10); !mine {
			return
		}
		if err := rt.reconcile(ctx); err != nil && ctx.Err() == nil {
			rt.log.Warn("cannot look for abandoned jobs", "error", err)
		}
	})()
	<-ctx.Done()
}

func (rt *Runtime) reconcile(ctx context.Context) error {
	if err := rt.queue.Register(ctx); err != nil {
		return err
	}
	unfinished, err := rt.queue.Unfinished(ctx)
	if err != nil {
		return err
	}
	for _, job := range unfinished {
		if err := rt.revive(ctx, job); err != nil {
			return err
		}
	}
	return nil
}

func (rt *Runtime) revive(ctx context.Context, job string) error {
	entry, err := rt.queue.Entry(ctx, job)
	switch {
	case err != nil || entry.Leased || entry.Finished:
		return err
	case entry.Record == "":
		return rt.queue.Forget(ctx, job)
	}
	if waiting, err := rt.queue.Waiting(entry.Task()); err != nil || waiting {
		return err
	}
	rt.log.Debug("issuing an abandoned job again", "job", job)
	return rt.queue.Reissue(ctx, job, entry.Task())
}
