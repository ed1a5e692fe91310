package tasks

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/store/layout"
	"github.com/nearset-search/nearset/storage"
)

const (
	// silenceLimit is several times the interval at which a running job writes
	// its record to the store.
	silenceLimit = 15 * time.Second

	// outageLimit is how long Follow bears with a Redis or a store that fails.
	outageLimit = time.Minute

	recordLimit = 1 << 20
)

// Job returns a job's present state.
func (c *Client) Job(ctx context.Context, id string) (Job, error) {
	if !layout.IsJobID(id) {
		return Job{}, noJob(id)
	}
	entry, err := c.queue.Entry(ctx, id)
	if err != nil {
		return Job{}, err
	}
	if entry.Record == "" {
		return c.unqueuedJob(ctx, id)
	}
	var job Job
	if err := json.Unmarshal([]byte(entry.Record), &job); err != nil {
		return Job{}, fmt.Errorf("read job %s from Redis: %w", id, err)
	}
	if job.Ended() || entry.Leased {
		return job, nil
	}
	if job.State == Running {
		// Its worker died, or has had more to say while Redis could not be written to.
		stored, err := c.storedJob(ctx, id)
		if err == nil && stored.Ended() {
			return stored, nil
		}
		if job.State, job.Phase = Queued, "waiting to resume"; stored.State == Queued {
			job.Phase = cmp.Or(stored.Phase, job.Phase)
		}
	}
	if entry.Cancelled {
		job.State, job.Phase = Cancelled, ""
	}
	return job, nil
}

// unqueuedJob reads a job that Redis does not know: an old one, one of another
// process's embedded queue, or one that Redis has lost.
func (c *Client) unqueuedJob(ctx context.Context, id string) (Job, error) {
	job, err := c.storedJob(ctx, id)
	if err != nil || job.State == Succeeded || (!job.Ended() && time.Since(job.Updated) <= silenceLimit) {
		return job, err
	}
	// The result outranks the record: the worker may have died between writing the
	// two, and a stalled one's late write may have replaced the last record.
	switch result, err := c.store.Stat(ctx, layout.ResultKey(id, layout.ResultFile)); {
	case err == nil:
		job.State, job.Phase, job.Error, job.Done, job.Finished = Succeeded, "", "", job.Total, result.Modified.UTC()
		job.Result = layout.ResultURL(c.store.Location().String(), id)
	case !errors.Is(err, storage.ErrNotFound):
		return Job{}, err
	case !job.Ended():
		job.State, job.Phase = Failed, ""
		job.Error = "the queue lost this job, because Redis was emptied or the embedded process ended; retry it to go on from its finished parts"
	}
	return job, nil
}

func (c *Client) storedJob(ctx context.Context, id string) (Job, error) {
	record, _, err := storage.ReadAll(ctx, c.store, layout.RecordKey(id), recordLimit)
	if errors.Is(err, storage.ErrNotFound) {
		return Job{}, noJob(id)
	}
	if err != nil {
		return Job{}, err
	}
	var job Job
	if err := json.Unmarshal(record, &job); err != nil {
		return Job{ID: id, State: Failed, Error: "the job's record, " + layout.RecordKey(id) + ", is damaged; delete the job"}, nil
	}
	return job, nil
}

func noJob(id string) error {
	return problem.NotFound("there is no job %q in Redis or in the store; `nearset jobs` lists those there are", id)
}

// Jobs returns up to limit jobs, newest first, starting after the job with the
// given ID, or with the newest if that is empty.
func (c *Client) Jobs(ctx context.Context, after string, limit int) ([]Job, error) {
	ids, err := c.queue.Recent(ctx)
	if err != nil {
		return nil, err
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return id <= after })
	stored := 0
	for object, err := range c.store.List(ctx, layout.RecordPrefix, layout.RecordKey(after)) {
		if err != nil {
			return nil, err
		}
		ids = append(ids, strings.TrimSuffix(strings.TrimPrefix(object.Key, layout.RecordPrefix), ".json"))
		if stored++; stored == limit {
			break
		}
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)

	jobs := make([]Job, min(limit, len(ids)))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(16)
	for i := range jobs {
		group.Go(func() (err error) {
			if jobs[i], err = c.Job(ctx, ids[i]); errors.Is(err, ErrNotFound) {
				return nil // deleted since it was listed
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(jobs, func(job Job) bool { return job.ID == "" }), nil
}

// Follow yields a job's state several times a second, ending with its final
// state or with an error. It rides out a restart of Redis.
func (c *Client) Follow(ctx context.Context, id string) iter.Seq2[Job, error] {
	return func(yield func(Job, error) bool) {
		began := time.Now()
		lastAnswer := began
		for {
			job, err := c.Job(ctx, id)
			if err == nil {
				lastAnswer = time.Now()
				if !yield(job, nil) || job.Ended() {
					return
				}
			} else if ctx.Err() != nil || problem.Is(err) || time.Since(lastAnswer) > outageLimit {
				yield(Job{}, err)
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

// Wait blocks until a job ends. A job that failed or was cancelled is an error.
func (c *Client) Wait(ctx context.Context, id string) (job Job, err error) {
	for job, err = range c.Follow(ctx, id) {
		if err != nil {
			return job, err
		}
	}
	return job, job.Err()
}
