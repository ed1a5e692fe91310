// Package reindex brings a collection's index up to date with its source: it fits
// models, signs what is new or changed, compacts, and publishes one manifest.
package reindex

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/catalog"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/engine/source"
	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/store/collection"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// Updater brings a collection up to date with its saved settings, as part of another job.
type Updater = func(ctx context.Context, run *runner.Run, collection string) error

// Register adds the handlers of index jobs and their parts.
func Register(rt *runner.Runtime, resources *process.Resources) Updater {
	handlers := handlers{resources}
	runner.HandleJob(rt, handlers.coordinate)
	runner.HandlePart(rt, fitPart, handlers.fit)
	runner.HandlePart(rt, signPart, handlers.sign)
	runner.HandlePart(rt, digestPart, handlers.digest)
	runner.HandlePart(rt, readablePart, handlers.readable)
	runner.HandlePart(rt, mergePart, handlers.merge)
	runner.HandlePart(rt, postingsPart, handlers.postings)
	return func(ctx context.Context, run *runner.Run, collection string) error {
		_, err := handlers.index(ctx, run, collection, tasks.IndexRequest{})
		return err
	}
}

type handlers struct{ *process.Resources }

// job is an index job that holds its collection's lock.
type job struct {
	*process.Resources
	run        *runner.Run
	request    tasks.IndexRequest
	writer     *index.Writer
	collection collection.Collection
	source     source.Source
	listing    *listing

	outgrown   bool               // the newest generation needs a new model
	refitting  *tasks.IndexResult // what the job did before it began to replace such models
	unaskedFit bool               // this attempt replaces a model that could still serve
	keepModels bool               // no attempt may, since an image cannot be read for a new one
	written    []index.Ref        // all the data that the job's parts wrote
}

func (h handlers) coordinate(ctx context.Context, run *runner.Run, request tasks.IndexRequest) (tasks.IndexResult, error) {
	return h.index(ctx, run, run.Collection, request)
}

func (h handlers) index(ctx context.Context, run *runner.Run, name string, request tasks.IndexRequest) (tasks.IndexResult, error) {
	writer, err := h.Indexes.Of(name).Lock(ctx, func() { run.Phase("waiting for another index job") })
	if err != nil {
		return tasks.IndexResult{}, err
	}
	defer writer.Unlock(ctx)

	j := &job{Resources: h.Resources, run: run, request: request, writer: writer}
	j.collection, j.source, err = catalog.ForJob(ctx, h.Resources, name, request, run.Created)
	if err != nil {
		return tasks.IndexResult{}, err
	}
	j.listing = &listing{source: j.source}

	result, err := j.complete(ctx)
	if err != nil || !j.outgrown {
		return result, err
	}
	return j.refit(ctx, result)
}

// complete makes attempts until the next generation is published.
func (j *job) complete(ctx context.Context) (tasks.IndexResult, error) {
	for damages := 0; ; {
		result, err := j.attempt(ctx)
		switch {
		case errors.Is(err, errUnread):
			j.keepModels = true
		case index.IsDamage(err) && damages < 3:
			// The next attempt leaves the object out, and no receipt may bring it back.
			damages++
			if err := j.writer.ForgetParts(ctx); err != nil {
				return result, err
			}
		default:
			return result, err
		}
	}
}

// attempt goes from the newest generation to the next.
func (j *job) attempt(ctx context.Context) (result tasks.IndexResult, err error) {
	j.run.Begin("checking the index", 0)
	base, damaged, err := j.writer.Base(ctx)
	if err == nil && len(damaged) > 0 {
		j.run.Log().Warn("repairing the index", "damaged", damaged)
		err = j.writer.ForgetParts(ctx)
	}
	if err != nil {
		return result, err
	}
	if base.Job == j.run.ID && j.refitting == nil && len(damaged) == 0 {
		j.collectGarbage(ctx, false)
		err := json.Unmarshal(base.Result, &result)
		return result, err
	}

	update, err := j.update(ctx, base, len(damaged) > 0)
	if err != nil {
		return result, err
	}
	next := base.Next(j.run.ID)
	next.Source = j.collection.Source
	next.Images = update.images
	next.Skipped = update.skipped
	if next.Layers, err = j.compact(ctx, update); err != nil {
		return result, err
	}
	if next.Columns, err = update.agedColumns(ctx, next); err != nil {
		return result, err
	}
	if len(damaged) > 0 || base.Generation == 0 { // the manifests may be what was lost
		if next, err = j.writer.RestoreGiven(ctx, next); err != nil {
			return result, err
		}
	}
	erase := next.ErasureDue(time.Now())
	if erase {
		j.run.Phase("erasing what was removed")
		if next, err = j.writer.EraseHidden(ctx, next); err != nil {
			return result, err
		}
	}

	posted, err := j.completePostings(ctx, &next)
	if err != nil {
		return result, err
	}
	listed, err := j.completeLists(ctx, &next)
	if err != nil {
		return result, err
	}

	result = j.reported(update.result)
	result.Repaired = append(result.Repaired, damaged...)
	result.Generation = base.Generation
	if len(damaged) > 0 || len(update.fresh) > 0 || erase || posted || listed || !describesAlike(base, next) {
		j.run.Phase("publishing")
		result.Generation = next.Generation
		if next.Result, err = json.Marshal(result); err != nil {
			return result, err
		}
		if err := j.writer.Publish(ctx, next); err != nil {
			return result, err
		}
	}
	j.collectGarbage(context.WithoutCancel(ctx), erase)
	return result, nil
}

// update fits the models that are needed, and has every row made that base lacks.
func (j *job) update(ctx context.Context, base index.Manifest, repairing bool) (*update, error) {
	models := base
	if j.request.Full {
		models = index.Manifest{}
	}
	columns, fitted, err := j.columns(ctx, models)
	if err != nil {
		return nil, err
	}
	for _, builtin := range measure.Builtins {
		columns = append(columns, builtin.Column)
	}
	u := newUpdate(j, base, append(columns, base.GivenColumns()...))
	u.result.Fitted = fitted
	if len(j.request.Keys) > 0 && !u.adds && !u.sourceMoved() && !repairing {
		err = u.ofKeys(ctx, j.request.Keys)
	} else {
		err = u.ofSource(ctx)
	}
	if err == nil && u.images == 0 && u.denied > 0 {
		denial := problem.Forbidden("reading the objects of %s is not permitted, or they are archived or encrypted; grant s3:GetObject on them, or read access to the files", j.collection.Source)
		err = errors.Join(denial, j.writer.ForgetParts(ctx))
	}
	return u, err
}

func describesAlike(a, b index.Manifest) bool {
	return a.Source == b.Source && a.Images == b.Images && a.Skipped == b.Skipped && slices.EqualFunc(a.Columns, b.Columns, index.Column.Equal)
}

// collectGarbage cannot fail the job, whose work is published; the next job collects again.
func (j *job) collectGarbage(ctx context.Context, erased bool) {
	collect := j.writer.Collect
	if erased {
		collect = j.writer.CollectErased
	}
	if err := errors.Join(j.writer.Repaired(ctx), collect(ctx, j.written)); err != nil {
		j.run.Log().Warn("cannot collect old generations", "error", err)
	}
}

func (j *job) group(ctx context.Context) (*runner.Group, error) {
	return j.run.Group(ctx, j.writer.Receipts())
}

// entries yields the newest entry of each key of some layers, in order.
func (j *job) entries(ctx context.Context, layers []index.Layer) iter.Seq2[stored, error] {
	return func(yield func(stored, error) bool) {
		cursor := j.writer.Cursor(ctx, layers)
		for err := range cursor.From("") {
			if err != nil {
				yield(stored{}, err)
				return
			}
			if !yield(storedAtCursor(cursor), nil) {
				return
			}
		}
	}
}
