// Package duplicates runs the job that finds copies: it sets byte-identical files
// aside, looks the rest up by their sketches' keys, verifies the candidates, and
// groups those that pass.
package duplicates

import (
	"bufio"
	"cmp"
	"context"
	"time"

	"github.com/nearset-search/nearset/internal/base/cache"
	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/job/intermediate"
	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// The rough CPU time for each original, and for each product of two keys.
const imageCost, productCost = time.Millisecond, 3 * time.Nanosecond

type handlers struct {
	*process.Resources

	// indexes has a small cache of its own. Sketches are large and read in order,
	// and would otherwise push out the signatures that queries need.
	indexes  *index.Library
	censuses *cache.Cache[*census]

	keys       intermediate.Type[band, byte]
	candidates intermediate.Type[band, pair]
	trials     intermediate.Type[trial, byte]
}

// Register adds the handlers of duplicates jobs and their parts.
func Register(rt *runner.Runtime, resources *process.Resources) {
	h := &handlers{Resources: resources, indexes: index.NewLibrary(resources.Store, resources.Budget.Caches().Part(4)), censuses: cache.New(resources.Budget.Caches(), (*census).size)}
	h.keys = intermediate.Handle(rt, h.Store, "nearset:duplicates:keys", h.makeKeys)
	h.candidates = intermediate.Handle(rt, h.Store, "nearset:duplicates:candidates", h.lookUp)
	h.trials = intermediate.Handle(rt, h.Store, "nearset:duplicates:verify", h.verify)
	runner.HandleJob(rt, func(ctx context.Context, run *runner.Run, request tasks.DuplicatesRequest) (tasks.DuplicatesResult, error) {
		return intermediate.Pinned(ctx, h.indexes, run, request.Against, func(own, other *index.Snapshot) (tasks.DuplicatesResult, error) {
			if err := cmp.Or(checkSketches(own.Collection(), own.Manifest), checkSketches(other.Collection(), other.Manifest)); err != nil {
				return tasks.DuplicatesResult{}, err
			}
			return h.coordinate(ctx, run, scope{intermediate.FolderOf(run), generation{own.Collection(), own.Name}, generation{other.Collection(), other.Name}})
		})
	})
}

// Check refuses a request that the collections, as they now are, rule out.
func Check(ctx context.Context, indexes *index.Library, collection string, request tasks.DuplicatesRequest) error {
	if err := cmp.Or(tasks.CheckName(collection), request.Validate()); err != nil {
		return err
	}
	for _, name := range []string{collection, cmp.Or(request.Against, collection)} {
		manifest, err := indexes.Of(name).Latest(ctx)
		if err = cmp.Or(err, checkSketches(name, manifest)); err != nil {
			return err
		}
	}
	return nil
}

func checkSketches(collection string, manifest index.Manifest) error {
	if column, _ := manifest.Column(measure.Sketches.Method); column.ID != measure.Sketches.ID && manifest.Images > 0 {
		return problem.Conflict("collection %s was indexed by another version of nearset; reindex it", collection)
	}
	return nil
}

func (h *handlers) coordinate(ctx context.Context, run *runner.Run, s scope) (result tasks.DuplicatesResult, err error) {
	c, err := h.census(ctx, s)
	if err != nil {
		return result, err
	}
	run.Estimate(time.Duration(len(c.files))*imageCost + time.Duration(c.sought)*time.Duration(len(c.files)-c.filed)*productCost)
	candidates, err := h.findCandidates(ctx, run, s, c, c.preference(nil))
	if err != nil {
		return result, err
	}
	groups, err := h.group(ctx, run, s, c, candidates)
	if err != nil {
		return result, err
	}
	err = intermediate.Publish(ctx, h.Store, run.ResultKey(csvFile), func(w *bufio.Writer) error {
		return h.Budget.Compute(ctx, 0, func(ctx context.Context) error {
			result = c.report(groups)
			return writeCSV(w, result.Groups)
		})
	})
	return result, err
}
