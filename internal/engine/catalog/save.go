package catalog

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/engine/source"
	"github.com/nearset-search/nearset/internal/method/registry"
	"github.com/nearset-search/nearset/internal/store/collection"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/internal/store/layout"
	"github.com/nearset-search/nearset/tasks"
)

// ErrStale says that a change was made from a copy of the settings that is out of date.
var ErrStale = errors.New("its settings have changed since they were read; read them again")

// UnreachableError says that a new source cannot be read from this process. Workers may still see it.
type UnreachableError struct{ error }

func (e UnreachableError) Unwrap() error { return e.error }

// plan is a change, worked out but not saved.
type plan struct{ stored, wanted collection.Collection }

func makePlan(ctx context.Context, x index.Index, change Change) (plan, error) {
	if err := layout.CheckName(x.Collection()); err != nil {
		return plan{}, err
	}
	stored, err := load(ctx, x)
	if index.IsDamage(err) {
		stored, err = recall(ctx, x, err)
	}
	isNew := change.Source != "" && (errors.Is(err, problem.ErrNotFound) || index.IsDamage(err))
	if err != nil && !isNew {
		return plan{}, err
	}
	if err := change.resolveSource(); err != nil {
		return plan{}, UnreachableError{problem.Invalid("%w", err)}
	}
	current := withPending(stored, change.Source)
	if current.Source == "" && change.Source == "" {
		return plan{}, collection.NotFound(x.Store(), x.Collection())
	}
	matches := !isNew && (slices.Contains(change.IfMatch, etag(current)) || slices.Contains(change.IfMatch, "*"))
	if len(change.IfMatch) > 0 && !matches {
		return plan{}, problem.Conflict("collection %s: %w", x.Collection(), ErrStale)
	}
	current.Name = x.Collection()
	wanted, err := amend(current, change)
	return plan{stored: stored, wanted: wanted}, err
}

func (p plan) changesNothing() bool { return checksum(p.wanted) == checksum(p.stored) }

// Check reports what is wrong with a change, short of reading its source.
func Check(ctx context.Context, x index.Index, change Change) error {
	_, err := makePlan(ctx, x, change)
	return err
}

// Save makes a change to a collection's settings, or creates the collection. It reads
// the source only if that is new, so the rest can be changed while the source is away.
func Save(ctx context.Context, resources *process.Resources, name string, change Change) (collection.Collection, error) {
	x := resources.Indexes.Of(name)
	p, err := makePlan(ctx, x, change)
	if err != nil || p.changesNothing() {
		return p.wanted, err
	}
	if err := x.CheckFormat(ctx); err != nil {
		return p.stored, err
	}
	checked := p.stored.Source
	if p.wanted.Source != checked {
		if err := checkSource(ctx, resources, p, change); err != nil {
			return p.stored, err
		}
	}

	unlock, err := x.LockSettings(ctx)
	if err != nil {
		return p.stored, err
	}
	defer unlock()
	if p, err = makePlan(ctx, x, change); err != nil || p.changesNothing() {
		return p.wanted, err
	}
	if p.stored.Source != checked && p.stored.Source != p.wanted.Source {
		return p.stored, problem.Conflict("collection %s has just been given the source %s; choose another name", name, p.stored.Source)
	}
	return p.wanted, x.SaveSettings(ctx, p.wanted)
}

// ForJob returns the collection and the source that an index job works on. It first checks
// the settings that its request was given at a time, and saves a source that only workers can read.
func ForJob(ctx context.Context, resources *process.Resources, name string, request tasks.IndexRequest, given time.Time) (collection.Collection, source.Source, error) {
	if err := resources.Indexes.Of(name).CheckFormat(ctx); err != nil {
		return collection.Collection{}, source.Source{}, err
	}
	c, err := Save(ctx, resources, name, Change{IndexRequest: request, Given: given, Late: true})
	if problem.Is(err) {
		err = errors.Join(err, withdraw(ctx, resources.Indexes.Of(name), given))
	}
	if err != nil {
		return c, source.Source{}, err
	}
	requested, _ := registry.Expand(request.Methods) // Save has checked them
	c = inForce(adopt(c, requested))
	patterns, err := source.NewPatterns(c.Exclude, c.Include)
	if err != nil {
		return c, source.Source{}, err
	}
	images, err := openSource(ctx, resources, c.Source)
	return c, images.With(patterns), err
}

// Work returns what is left for a job to do, once the request's settings have been saved as c.
func Work(c collection.Collection, request tasks.IndexRequest) tasks.IndexRequest {
	named, _ := registry.Expand(request.Methods) // Save has checked them
	unbuilt := without(named, c.Methods...)
	return tasks.IndexRequest{Methods: unbuilt, Keys: request.Keys, Full: request.Full, AllowRemovals: request.AllowRemovals}
}
