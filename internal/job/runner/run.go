package runner

import (
	"context"
	"encoding/json"
	"log/slog"
	"sync"
	"time"

	"github.com/nearset-search/nearset/internal/job/queue"
	"github.com/nearset-search/nearset/internal/store/layout"
	"github.com/nearset-search/nearset/storage"
	"github.com/nearset-search/nearset/tasks"
)

// Run is a coordinator's view of its job. Progress may be reported from any goroutine.
type Run struct {
	ID, Collection string

	rt      *Runtime
	log     *slog.Logger
	lease   queue.Lease
	task    queue.Task
	spawned bool

	revivals int

	mu  sync.Mutex
	job tasks.Job
}

func newRun(rt *Runtime, job tasks.Job, lease queue.Lease, entry queue.Entry) *Run {
	log := rt.log.With("job", job.ID, "kind", job.Kind, "collection", job.Collection)
	return &Run{ID: job.ID, Collection: job.Collection, rt: rt, log: log, lease: lease, task: entry.Task(), revivals: entry.Revivals, job: job}
}

// Interactive reports whether the job is on the queries' server, where it must
// do its work itself and not wait for parts.
func (r *Run) Interactive() bool { return r.task.Queue == queue.Queries }

// Log returns a logger that names the job.
func (r *Run) Log() *slog.Logger { return r.log }

// ResultKey is where in the store a result file of the job goes.
func (r *Run) ResultKey(file string) string { return layout.ResultKey(r.ID, file) }

// WorkPrefix is where the job may keep files until it succeeds or is deleted.
func (r *Run) WorkPrefix() string { return layout.WorkPrefix(r.ID) }

// Begin starts a phase with total units of work.
func (r *Run) Begin(phase string, total int64) {
	r.update(func(job *tasks.Job) { job.Phase, job.Done, job.Total = phase, 0, total })
}

// Phase says what the job is doing, and leaves the counts as they are.
func (r *Run) Phase(phase string) { r.update(func(job *tasks.Job) { job.Phase = phase }) }

// Expect raises the phase's total to at least total.
func (r *Run) Expect(total int64) {
	r.update(func(job *tasks.Job) { job.Total = max(job.Total, total) })
}

// Advance counts finished units of work.
func (r *Run) Advance(done int64) { r.update(func(job *tasks.Job) { job.Done += done }) }

// Estimate publishes the job's expected CPU time.
func (r *Run) Estimate(cost time.Duration) {
	r.update(func(job *tasks.Job) { job.EstimatedCPUSeconds = cost.Seconds() })
}

func (r *Run) update(change func(*tasks.Job)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.job)
}

func (r *Run) snapshot() tasks.Job {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.job
}

func (r *Run) record() []byte { return encode(r.snapshot()) }

func encode(job tasks.Job) []byte {
	job.Updated = time.Now().UTC()
	record, _ := json.Marshal(job) // it was read from JSON
	return record
}

// report renews the lease and shows the progress. While Redis fails, the work goes on.
func (r *Run) report(ctx context.Context, stop context.CancelCauseFunc) {
	record := r.record()
	report := func() (queue.Standing, error) { return r.lease.Report(ctx, record, r.task) }
	if r.snapshot().Ended() {
		// Only finish may announce the end; until it has, the lease is just kept.
		report = func() (queue.Standing, error) { return r.lease.Hold(ctx) }
	}
	if standing, err := report(); err == nil {
		stopUnlessHeld(standing, stop)
	}
}

// checkpoint writes the record to the store, which is all that shows of a job while
// Redis fails. After a stall, the record may be another worker's to write.
func (r *Run) checkpoint(ctx context.Context) {
	standing, trouble := r.lease.Hold(ctx)
	if standing == queue.Taken {
		return
	}
	job := r.snapshot()
	if trouble != nil {
		job.State, job.Phase = tasks.Queued, "waiting for Redis: "+trouble.Error()
	}
	_ = storage.WriteAll(ctx, r.rt.store, layout.RecordKey(r.ID), encode(job))
}

// supplanted reports whether another worker has the job, or has ended it.
func (r *Run) supplanted(ctx context.Context) bool {
	standing, _ := r.lease.Hold(ctx)
	return standing == queue.Taken
}

func (r *Run) persist(ctx context.Context) error {
	return storage.WriteAll(ctx, r.rt.store, layout.RecordKey(r.ID), r.record())
}
