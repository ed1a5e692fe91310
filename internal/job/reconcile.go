package job

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/nearset-search/nearset/internal/base/periodic"
	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/job/queue"
	"github.com/nearset-search/nearset/internal/store/layout"
)

const (
	reviveInterval      = time.Second
	maintenanceInterval = 10 * time.Minute
	maintenancePoll     = 3 * time.Second
)

// Reconcile mends, until ctx ends, what dead workers and a failing Redis leave
// behind. Every worker runs it, and they take turns.
func (t *Tracker) Reconcile(ctx context.Context, log *slog.Logger) {
	stopReviving := periodic.Every(ctx, reviveInterval, func(ctx context.Context) {
		if mine, _ := t.queue.Turn(ctx, queue.ReviveJobs, reviveInterval*9/10); !mine {
			return
		}
		if err := t.reviveAll(ctx); err != nil && ctx.Err() == nil {
			log.Warn("cannot look for abandoned jobs", "error", err)
		}
	})
	defer stopReviving()
	stopMaintaining := periodic.Every(ctx, maintenancePoll, func(ctx context.Context) {
		if mine, _ := t.queue.Turn(ctx, queue.MaintainJobs, maintenanceInterval); !mine {
			return
		}
		if err := errors.Join(t.SweepUploads(ctx, maintenanceInterval), t.CompleteKindLists(ctx)); err != nil && ctx.Err() == nil {
			log.Warn("cannot maintain the stored jobs", "error", err)
		}
	})
	defer stopMaintaining()
	<-ctx.Done()
}

// reviveAll issues again each unfinished job that no worker holds and no queue will hand out.
func (t *Tracker) reviveAll(ctx context.Context) error {
	if err := t.queue.Register(ctx); err != nil {
		return err
	}
	unfinished, err := t.queue.Unfinished(ctx)
	if err != nil {
		return err
	}
	for _, id := range unfinished {
		if err := t.revive(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tracker) revive(ctx context.Context, id string) error {
	entry, err := t.queue.Entry(ctx, id)
	switch {
	case err != nil || entry.Leased || entry.Finished:
		return err
	case entry.Record == "":
		return t.queue.Forget(ctx, id)
	}
	if waiting, err := t.queue.Waiting(entry.Task()); err != nil || waiting {
		return err
	}
	return t.queue.Reissue(ctx, id, entry.Task())
}

// SweepUploads deletes the uploads that no worker saw to, because Redis lost their job
// or the worker died as it ended. One under the given age may belong to a job that is
// being created.
func (t *Tracker) SweepUploads(ctx context.Context, age time.Duration) error {
	for request, err := range t.store.List(ctx, layout.RequestPrefix, "") {
		if err != nil {
			return err
		}
		id := idIn(request.Key)
		if !layout.IsJobID(id) || time.Since(request.Modified) < age {
			continue
		}
		job, err := t.current(ctx, id)
		if errors.Is(err, problem.ErrNotFound) || (job.HasUpload && job.Ended()) {
			err = t.deleteWorkingFiles(ctx, id)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
