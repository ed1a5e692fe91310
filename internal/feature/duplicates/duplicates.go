// Package duplicates runs the job that finds copies. It sets byte-identical files
// aside, finds the aligned pairs among the rest (align.go, earlier.go), checks their files against
// the source (files.go), takes close looks (explore.go, looks.go), collects groups
// around keepers (group.go, keeper.go), and says what is removable (removable.go).
package duplicates

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/nearset-search/nearset/internal/base/cache"
	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/attribute"
	"github.com/nearset-search/nearset/internal/engine/copies"
	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/imaging/plane"
	"github.com/nearset-search/nearset/internal/job/intermediate"
	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/store/decision"
	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// updater reindexes a collection as part of another job.
type updater = func(ctx context.Context, run *runner.Run, collection string) error

type handlers struct {
	*process.Resources
	update updater

	// indexes has a small cache of its own. Fingerprints are large and read in order,
	// and would otherwise push out the signatures that queries need.
	indexes  *index.Library
	censuses *cache.Cache[*census]

	lists      intermediate.Type[listRange, byte]
	candidates intermediate.Type[band, pair]
	alignments intermediate.Type[alignment, alignedPair]
}

// Finder finds the groups of a snapshot with the default settings, as part of another job.
type Finder = func(ctx context.Context, run *runner.Run, pinned *index.Snapshot) ([]tasks.DuplicateGroup, error)

// Register adds the handlers of duplicates jobs and their parts. They call update on a
// collection that was indexed without fingerprints.
func Register(rt *runner.Runtime, resources *process.Resources, update updater) Finder {
	h := &handlers{
		Resources: resources,
		update:    update,
		indexes:   index.NewLibrary(resources.Store, resources.Budget.Caches().Part(8)),
		censuses:  cache.New(resources.Budget.Caches().Part(5), (*census).size),
	}
	h.lists = intermediate.Handle(rt, h.Store, "nearset:duplicates:lists", h.joinRange)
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
		if _, err := indexes.Of(name).Latest(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (h *handlers) coordinate(ctx context.Context, run *runner.Run, request tasks.DuplicatesRequest) (tasks.DuplicatesResult, error) {
	possible := request
	var warnings []string
	if err := h.provideFingerprints(ctx, run, request); problem.Is(err) {
		possible.Match = tasks.RelationIdentical
		warnings = []string{"only identical files are found: " + err.Error()}
	} else if err != nil {
		return tasks.DuplicatesResult{}, err
	}
	return intermediate.Pinned(ctx, h.indexes, run, request.Against, func(checked, reference *index.Snapshot) (tasks.DuplicatesResult, error) {
		result, err := h.search(ctx, run, checked, reference, possible)
		if err != nil {
			return result, err
		}
		result.Warnings = append(warnings, result.Warnings...)
		err = intermediate.Publish(ctx, h.Store, run.ResultKey(csvFile), func(w *bufio.Writer) error { return writeCSV(w, result.Groups) })
		if err != nil {
			return result, err
		}
		newest := tasks.DuplicatesSearch{Job: run.ID, Request: request}
		return result, document.Write(ctx, h.Store, checked.Index().NoteKey(string(tasks.KindDuplicates)), newest)
	})
}

// provideFingerprints reindexes the collections that lack them, if the request needs them.
func (h *handlers) provideFingerprints(ctx context.Context, run *runner.Run, request tasks.DuplicatesRequest) error {
	if request.Loosest() == tasks.RelationIdentical {
		return nil
	}
	for _, name := range []string{run.Collection, cmp.Or(request.Against, run.Collection)} {
		manifest, err := h.indexes.Of(name).Latest(ctx)
		if err != nil {
			return err
		}
		if copies.RequireFingerprints(name, manifest) == nil {
			continue
		}
		if err := h.update(ctx, run, name); err != nil {
			return fmt.Errorf("%s was indexed by another version of nearset, and cannot be reindexed: %w", name, err)
		}
	}
	return nil
}

func (h *handlers) search(ctx context.Context, run *runner.Run, checked, reference *index.Snapshot, request tasks.DuplicatesRequest) (result tasks.DuplicatesResult, err error) {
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
	defer h.censuses.Remove(s.key())
	var aligned []alignedPair
	if request.Loosest() != tasks.RelationIdentical {
		if err := cmp.Or(copies.RequireFingerprints(checked.Collection(), checked.Manifest), copies.RequireFingerprints(reference.Collection(), reference.Manifest)); err != nil {
			return result, err
		}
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
	looks := &looker{run: run, memory: copies.MemoryOf(c.checked.Index()), placements: map[index.Pair]*plane.Projection{}}
	for i, p := range aligned {
		looks.placements[c.digestsOf(p)] = &aligned[i].Placement
	}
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
