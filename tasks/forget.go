package tasks

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/nearset-search/nearset/internal/base/problem"
)

// forgetWait is how long Forget waits for other jobs to end.
const forgetWait = 30 * time.Second

// ForgetResult says what was erased.
type ForgetResult struct {
	Forgotten   []string `json:"forgotten" doc:"The keys that were erased, with every other that had the same content."`
	UnknownKeys []string `json:"unknown_keys" doc:"The keys that the index does not have. Their content is not kept out."`
	DeletedJobs int      `json:"deleted_jobs" doc:"How many jobs named one of the keys, and were deleted with their results."`
}

// Forget erases the data and names of some images from the store before it returns, and
// keeps their content from being indexed again. It cancels the jobs that are reading the
// collection, and changes nothing in the source. If it fails, call it again.
func (c *Client) Forget(ctx context.Context, collection string, keys ...string) (ForgetResult, error) {
	result := ForgetResult{Forgotten: []string{}, UnknownKeys: []string{}}
	if err := CheckName(collection); err != nil {
		return result, err
	}
	if len(keys) == 0 || len(keys) > MaxKeys {
		return result, problem.Invalid("name from 1 to %d keys to forget", MaxKeys)
	}
	x := c.indexes().Of(collection)
	if _, err := x.Latest(ctx); err != nil {
		return result, err
	}
	writer, err := x.LockSoon(ctx, forgetWait)
	if err != nil {
		return result, err
	}
	defer writer.Unlock(ctx)
	erased, readers, err := writer.Forget(ctx, keys)
	if err != nil {
		return result, err
	}
	result.Forgotten = append(result.Forgotten, erased...)
	for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
		if _, found := slices.BinarySearch(erased, key); !found {
			result.UnknownKeys = append(result.UnknownKeys, key)
		}
	}
	if err := c.stopAll(ctx, readers); err != nil {
		return result, err
	}
	names := slices.Concat(erased, result.UnknownKeys)
	result.DeletedJobs, err = c.tracker().DeleteMentions(ctx, collection, names)
	return result, errors.Join(err, forgetLabels(ctx, x, names))
}

// stopAll cancels jobs and waits for them to end, since until then they may write what they have read.
func (c *Client) stopAll(ctx context.Context, jobs []string) error {
	for _, id := range jobs {
		if _, err := c.Cancel(ctx, id); err != nil && !problem.Is(err) {
			return err
		}
	}
	waiting, cancel := context.WithTimeout(ctx, forgetWait)
	defer cancel()
	for _, id := range jobs {
		job, err := c.Wait(waiting, id)
		if stopped := job.ID != "" && job.Ended() || errors.Is(err, ErrNotFound); !stopped {
			return problem.Conflict("job %s is still reading those images; forget them again when it has ended", id)
		}
	}
	return nil
}
