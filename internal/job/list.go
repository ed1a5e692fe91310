package job

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/store/layout"
)

const (
	parallelRequests = 16 // to the store, on behalf of one call
	maxPage          = 1024
)

// Filter chooses jobs. A field that is empty admits any.
type Filter struct {
	Collection string
	Kind       Kind
	State      State
}

func (f Filter) admits(job Job) bool {
	return (f.Collection == "" || f.Collection == job.Collection) &&
		(f.Kind == "" || f.Kind == job.Kind) &&
		(f.State == "" || f.State == job.State)
}

// List returns up to limit of the jobs that pass a filter, newest first, starting
// after the job with the given ID, or with the newest if that is empty.
func (t *Tracker) List(ctx context.Context, filter Filter, after string, limit int) ([]Job, error) {
	jobs := []Job{}
	listIDs := t.allIDs
	if filter.Kind.isListed() && t.kindListsComplete(ctx) {
		listIDs = t.idsOfKind(filter)
	}
	for page, err := range t.pages(ctx, listIDs, after, limit) {
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, slices.DeleteFunc(page, func(job Job) bool { return !filter.admits(job) })...)
		if len(jobs) >= limit {
			return jobs[:limit], nil
		}
	}
	return jobs, nil
}

// idLister returns, newest first, up to limit of the IDs that follow one.
type idLister = func(ctx context.Context, after string, limit int) ([]string, error)

// pages yields the listed jobs after an ID, in pages that double in size.
func (t *Tracker) pages(ctx context.Context, listIDs idLister, after string, size int) iter.Seq2[[]Job, error] {
	return func(yield func([]Job, error) bool) {
		for size = max(size, 1); ; size = min(2*size, maxPage) {
			ids, err := listIDs(ctx, after, size)
			if err != nil {
				yield(nil, err)
				return
			}
			jobs, err := t.readAll(ctx, ids)
			if !yield(jobs, err) || err != nil || len(ids) < size {
				return
			}
			after = ids[len(ids)-1]
		}
	}
}

func (t *Tracker) allIDs(ctx context.Context, after string, limit int) ([]string, error) {
	ids, err := t.queue.Recent(ctx)
	if err != nil {
		return nil, err
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return id <= after })
	stored := 0
	for object, err := range t.store.List(ctx, layout.RecordPrefix, layout.RecordKey(after)) {
		if err != nil {
			return nil, err
		}
		ids = append(ids, idIn(object.Key))
		stored++
		if stored == limit {
			break
		}
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	return ids[:min(limit, len(ids))], nil
}

// idIn returns the job that the key of a record or a request belongs to.
func idIn(key string) string {
	_, file, _ := strings.Cut(key, "/")
	return strings.TrimSuffix(file, ".json")
}

// readAll leaves out the jobs that were deleted since they were listed.
func (t *Tracker) readAll(ctx context.Context, ids []string) ([]Job, error) {
	jobs := make([]Job, len(ids))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelRequests)
	for i, id := range ids {
		group.Go(func() (err error) {
			jobs[i], err = t.current(ctx, id)
			if errors.Is(err, problem.ErrNotFound) {
				return nil
			}
			return err
		})
	}
	err := group.Wait()
	return slices.DeleteFunc(jobs, func(job Job) bool { return job.ID == "" }), err
}
