package intermediate

import (
	"context"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/store/index"
)

// Pinned runs work on one generation of the job's collection, and one of the
// collection against, which is the same if that is empty. The job gets the same
// generations when it resumes, and so the same parts, unless it met a problem:
// then a retry starts from the newest, in which that may be cured.
func Pinned[Result any](ctx context.Context, indexes *index.Library, run *runner.Run, against string, work func(own, other *index.Snapshot) (Result, error)) (result Result, err error) {
	names := []string{run.Collection}
	if against != "" && against != run.Collection {
		names = append(names, against)
	}
	defer func() {
		if err == nil || problem.Is(err) {
			for _, name := range names {
				indexes.Of(name).Unpin(ctx, run.ID)
			}
		}
	}()
	snapshots := make([]*index.Snapshot, len(names))
	for i, name := range names {
		if snapshots[i], err = indexes.Of(name).Pin(ctx, run.ID); err != nil {
			return result, err
		}
	}
	return work(snapshots[0], snapshots[len(names)-1])
}
