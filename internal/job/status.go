package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/job/queue"
	"github.com/nearset-search/nearset/internal/store/layout"
	"github.com/nearset-search/nearset/storage"
)

const (
	// silenceLimit is several times CheckpointInterval.
	silenceLimit = 15 * time.Second

	// outageLimit is how long Follow bears with a Redis or a store that fails.
	outageLimit = time.Minute

	// A job that is younger than this is not held up enough to look for a reason.
	noticeableWait = time.Second

	redisDownPhase = "waiting for Redis, which does not answer"
)

// Job returns a job's present state. While Redis does not answer, that is the state
// in the store, and its phase says so.
func (t *Tracker) Job(ctx context.Context, id string) (Job, error) {
	job, err := t.current(ctx, id)
	return t.orStored(ctx, id, job, err)
}

// current is Job, but fails without Redis.
func (t *Tracker) current(ctx context.Context, id string) (Job, error) {
	if !layout.IsJobID(id) {
		return Job{}, noJob(id)
	}
	entry, err := t.queue.Entry(ctx, id)
	if err != nil {
		return Job{}, err
	}
	if entry.Record == "" {
		return t.unqueued(ctx, id)
	}
	job, err := decode([]byte(entry.Record))
	if err != nil {
		return Job{}, fmt.Errorf("read job %s from Redis: %w", id, err)
	}
	if !job.Ended() && !entry.Leased {
		job = t.unattended(ctx, job, entry)
	}
	if !job.Ended() && time.Since(job.Created) > noticeableWait {
		if paused := t.queue.Paused(ctx, queuesNeeded(entry)...); paused != "" {
			job.Phase = "waiting because the queue " + paused + " is paused; resume it at /monitor/"
		}
	}
	return job, nil
}

// queuesNeeded names the queues that a job must pass through to get any further.
func queuesNeeded(entry queue.Entry) []string {
	switch {
	case !entry.Leased:
		return []string{entry.Queue}
	case entry.Queue == queue.Queries:
		return nil
	default:
		return []string{queue.Express, queue.Bulk}
	}
}

// unattended corrects the record in Redis of an unfinished job that no worker holds.
func (t *Tracker) unattended(ctx context.Context, job Job, entry queue.Entry) Job {
	if job.State == Running {
		// Its worker died, or has had more to say while Redis could not be written to.
		stored, err := t.readStored(ctx, job.ID)
		if err == nil && stored.Ended() {
			return stored
		}
		job.State = Queued
		job.Phase = "waiting to resume"
		if stored.State == Queued {
			job.Phase = cmp.Or(stored.Phase, job.Phase)
		}
	}
	if entry.Cancelled {
		job.State = Cancelled
		job.Phase = ""
	}
	return job
}

// unqueued reads a job that Redis does not know: an old one, one of another
// process's embedded queue, or one that Redis has lost.
func (t *Tracker) unqueued(ctx context.Context, id string) (Job, error) {
	job, err := t.readStored(ctx, id)
	alive := !job.Ended() && time.Since(job.Updated) <= silenceLimit
	if err != nil || alive || job.State == Succeeded {
		return job, err
	}
	// The result outranks the record: the worker may have died between writing the
	// two, and a stalled one's late write may have replaced the last record.
	switch result, err := t.store.Stat(ctx, layout.ResultKey(id, layout.ResultFile)); {
	case err == nil:
		t.end(&job, Succeeded, nil)
		job.Finished = result.Modified.UTC()
	case !errors.Is(err, storage.ErrNotFound):
		return Job{}, err
	case !job.Ended():
		t.end(&job, Failed, errors.New("the queue lost this job, because Redis was emptied or the embedded process ended; retry it to go on from its finished parts"))
		job.Finished = job.Updated
	}
	return job, nil
}

// end puts a record in a final state.
func (t *Tracker) end(job *Job, state State, cause error) {
	var failure Failure
	if cause != nil {
		failure = FailureOf(cause)
	}
	job.State = state
	job.Phase = ""
	job.Error, job.ErrorKinds = failure.Message, failure.Kinds
	job.Finished = now()
	if state == Succeeded {
		job.Done = job.Total
		job.Result = layout.ResultURL(t.store.Location().String(), job.ID)
	}
}

// orStored passes on what current returned, unless it failed for want of Redis and
// the store knows the job.
func (t *Tracker) orStored(ctx context.Context, id string, job Job, err error) (Job, error) {
	if !errors.Is(err, queue.ErrUnreachable) {
		return job, err
	}
	stored, storeErr := t.readStored(ctx, id)
	if storeErr != nil {
		return Job{}, err
	}
	if !stored.Ended() {
		stored.State = Queued
		stored.Phase = redisDownPhase
	}
	return stored, nil
}

// Follow yields a job's state several times a second, ending with its final
// state or with an error. It rides out a restart of Redis.
func (t *Tracker) Follow(ctx context.Context, id string) iter.Seq2[Job, error] {
	return func(yield func(Job, error) bool) {
		began := time.Now()
		lastAnswer := began
		for {
			job, err := t.current(ctx, id)
			if err == nil {
				lastAnswer = time.Now()
			} else if ctx.Err() != nil || problem.Is(err) || time.Since(lastAnswer) > outageLimit {
				yield(Job{}, err)
				return
			}
			job, err = t.orStored(ctx, id, job, err)
			if err == nil && (!yield(job, nil) || job.Ended()) {
				return
			}
			// Polling delays the answer by a small share of the job's own time.
			select {
			case <-time.After(min(max(time.Since(began)/20, 3*time.Millisecond), 200*time.Millisecond)):
			case <-ctx.Done():
			}
		}
	}
}
