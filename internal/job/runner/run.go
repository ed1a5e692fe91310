package runner

import (
	"log/slog"
	"time"

	"github.com/nearset-search/nearset/internal/job"
	"github.com/nearset-search/nearset/internal/store/layout"
)

// Run is a coordinator's view of its job. Progress may be reported from any goroutine.
type Run struct {
	ID, Collection string
	Created        time.Time // a retry keeps it

	rt      *Runtime
	log     *slog.Logger
	attempt *job.Attempt
}

func newRun(rt *Runtime, attempt *job.Attempt) *Run {
	j := attempt.Job()
	log := rt.log.With("job", j.ID, "kind", j.Kind, "collection", j.Collection)
	return &Run{ID: j.ID, Collection: j.Collection, Created: j.Created, rt: rt, log: log, attempt: attempt}
}

// Interactive reports whether the job is on the queries' server, where it must
// do its work itself and not wait for parts.
func (r *Run) Interactive() bool { return r.attempt.Interactive() }

// Log returns a logger that names the job.
func (r *Run) Log() *slog.Logger { return r.log }

// ResultKey is where in the store a result file of the job goes.
func (r *Run) ResultKey(file string) string { return layout.ResultKey(r.ID, file) }

// WorkPrefix is where the job may keep files until it succeeds or is deleted.
func (r *Run) WorkPrefix() string { return layout.WorkPrefix(r.ID) }

// Begin starts a phase with total units of work.
func (r *Run) Begin(phase string, total int64) {
	r.attempt.Update(func(j *job.Job) {
		j.Phase = phase
		j.Done, j.Total = 0, total
	})
}

// Phase says what the job is doing, and leaves the counts as they are.
func (r *Run) Phase(phase string) { r.attempt.Update(func(j *job.Job) { j.Phase = phase }) }

// Expect raises the phase's total to at least total.
func (r *Run) Expect(total int64) {
	r.attempt.Update(func(j *job.Job) { j.Total = max(j.Total, total) })
}

// Advance counts finished units of work.
func (r *Run) Advance(done int64) { r.attempt.Update(func(j *job.Job) { j.Done += done }) }

// Estimate publishes the job's expected CPU time.
func (r *Run) Estimate(cost time.Duration) {
	r.attempt.Update(func(j *job.Job) { j.EstimatedCPUSeconds = cost.Seconds() })
}
