// Package duplicates runs the job that finds copies. It sets byte-identical files
// aside, finds the aligned pairs among the rest (align.go), checks their files against
// the source (files.go), takes close looks (explore.go, looks.go), collects groups
// around keepers (group.go, keeper.go), and says what is removable (removable.go).
package duplicates

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/nearset-search/nearset/internal/base/cache"
	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/attribute"
	"github.com/nearset-search/nearset/internal/engine/copies"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/job/intermediate"
	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/store/decision"
	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// The rough CPU time for each content, and for each product of two keys.
const imageCost, productCost = time.Millisecond, 3 * time.Nanosecond

type handlers struct {
	*process.Resources

	// indexes has a small cache of its own. Sketches are large and read in order,
	// and would otherwise push out the signatures that queries need.
	indexes  *index.Library
	censuses *cache.Cache[*census]

	keys       intermediate.Type[band, byte]
	candidates intermediate.Type[band, pair]
	alignments intermediate.Type[alignment, alignedPair]
}

// Finder finds the groups of a snapshot with the default settings, as part of another job.
type Finder = func(ctx context.Context, run *runner.Run, pinned *index.Snapshot) ([]tasks.DuplicateGroup, error)

// Register adds the handlers of duplicates jobs and their parts.
func Register(rt *runner.Runtime, resources *process.Resources) Finder {
	h := &handlers{
		Resources: resources,
		indexes:   index.NewLibrary(resources.Store, resources.Budget.Caches().Part(4)),
		censuses:  cache.New(resources.Budget.Caches(), (*census).size),
	}
	h.keys = intermediate.Handle(rt, h.Store, "nearset:duplicates:keys", h.makeKeys)
	h.candidates = intermediate.Handle(rt, h.Store, "nearset:duplicates:candidates", h.lookUp)
	h.alignments = intermediate.Handle(rt, h.Store, "nearset:duplicates:align", h.align)
	runner.HandlePart(rt, lookPart, h.look)
	runner.HandleJob(rt, h.coordinate)
	return func(ctx context.Context, run *runner.Run, pinned *index.Snapshot) ([]tasks.DuplicateGroup, error) {
		result, err := h.search(ctx, run, pinned, pinned, tasks.DuplicatesRequest{})
		return result.Groups, err
	}
}

// Check refuses a request that the collections, as they now are, rule out.
func Check(ctx context.Context, indexes *index.Library, collection string, request tasks.DuplicatesRequest) error {
	if err := cmp.Or(tasks.CheckName(collection), request.Validate(), attribute.Check(request.Where)); err != nil {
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

func (h *handlers) coordinate(ctx context.Context, run *runner.Run, request tasks.DuplicatesRequest) (tasks.DuplicatesResult, error) {
	return intermediate.Pinned(ctx, h.indexes, run, request.Against, func(checked, reference *index.Snapshot) (tasks.DuplicatesResult, error) {
		result, err := h.search(ctx, run, checked, reference, request)
		if err != nil {
			return result, err
		}
		err = intermediate.Publish(ctx, h.Store, run.ResultKey(csvFile), func(w *bufio.Writer) error { return writeCSV(w, result.Groups) })
		if err != nil {
			return result, err
		}
		newest := tasks.DuplicatesSearch{Job: run.ID, Request: request}
		return result, document.Write(ctx, h.Store, checked.Index().NoteKey(string(tasks.KindDuplicates)), newest)
	})
}

func (h *handlers) search(ctx context.Context, run *runner.Run, checked, reference *index.Snapshot, request tasks.DuplicatesRequest) (result tasks.DuplicatesResult, err error) {
	if err := cmp.Or(checkSketches(checked.Collection(), checked.Manifest), checkSketches(reference.Collection(), reference.Manifest)); err != nil {
		return result, err
	}
	s := scope{
		Folder:    intermediate.FolderOf(run),
		Checked:   generation{checked.Collection(), checked.Name},
		Reference: generation{reference.Collection(), reference.Name},
		Where:     request.Where,
	}
	c, err := h.census(ctx, s)
	if err != nil {
		return result, err
	}
	var aligned []alignedPair
	if request.Loosest() != tasks.RelationIdentical {
		run.Estimate(time.Duration(len(c.rows))*imageCost + time.Duration(c.queriesEnd)*time.Duration(len(c.rows)-c.targetsStart)*productCost)
		if aligned, err = h.findAligned(ctx, run, s, c); err != nil {
			return result, err
		}
	}
	result = c.emptyResult(request)
	err = h.findGroups(ctx, run, c, aligned, request, &result)
	return result, err
}

func (c *census) emptyResult(request tasks.DuplicatesRequest) tasks.DuplicatesResult {
	result := tasks.DuplicatesResult{
		Generation: c.checked.Generation, Indexed: c.checked.Published, Match: request.Loosest(), Images: c.images,
		Groups: []tasks.DuplicateGroup{}, Files: tasks.DuplicatesFiles{CSV: csvFile},
	}
	if c.against() {
		result.Against = c.reference.Collection()
		result.AgainstGeneration = c.reference.Generation
		result.AgainstIndexed = c.reference.Published
	}
	return result
}

// findGroups fills in the rest of result.
func (h *handlers) findGroups(ctx context.Context, run *runner.Run, c *census, aligned []alignedPair, request tasks.DuplicatesRequest, result *tasks.DuplicatesResult) error {
	decided, err := decision.Load(ctx, h.indexes, run.Collection, result.Against)
	if err != nil {
		return err
	}
	run.Phase("checking the files")
	inv, err := h.takeInventory(ctx, c, aligned, request, decided)
	if err != nil {
		return err
	}
	looks := &looker{run: run, memory: copies.MemoryOf(c.checked.Index())}
	g := newGrouper(inv.ordered, c.against(), decided, looks.lookAt)
	left, err := g.explore(ctx, inv.pairs(aligned))
	if err != nil {
		return err
	}
	stars, held, err := g.group(ctx, request.Loosest())
	if err != nil {
		return err
	}
	g.report(result, stars, held)

	result.Decisions = decided.Checksum
	result.Changed = inv.changed
	result.Warnings = slices.Concat(inv.warnings, looks.warnings())
	if left > 0 {
		result.Warnings = append(result.Warnings, fmt.Sprintf("among many near-identical images, only the likeliest pairs got a close look; %d others did not", left))
	}
	return nil
}
