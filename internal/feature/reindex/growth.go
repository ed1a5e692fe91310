package reindex

import (
	"context"
	"errors"
	"slices"

	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/registry"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// Whether a fitted model still suits its collection is judged by distinct images, which
// are known only once they are indexed. So a job publishes what has changed first, and
// then refits in a second generation, which takes over every other method's signatures.

const (
	// fewImages are too few to refit for.
	fewImages = 20

	// A model that was fitted on largeCollection images gains little from a doubling, at a high
	// cost. It is kept until those are a tenth of the collection, or mostly gone.
	largeCollection = 100_000

	// A census is taken after one change for every censusInterval images.
	censusInterval = 8
)

// errUnread ends a refit that nobody asked for, and that would cost an image its signature.
var errUnread = errors.New("an indexed image cannot be read for a new model")

// refit replaces the models that the job's first generation has outgrown.
func (j *job) refit(ctx context.Context, first tasks.IndexResult) (tasks.IndexResult, error) {
	j.refitting = &first
	j.request.Full = false
	return j.complete(ctx)
}

// reported returns the job's result, given that of its latest generation.
func (j *job) reported(latest tasks.IndexResult) tasks.IndexResult {
	if j.refitting == nil {
		return latest
	}
	result := *j.refitting
	result.Fitted = slices.Clone(result.Fitted)
	for _, name := range latest.Fitted {
		if !slices.Contains(result.Fitted, name) {
			result.Fitted = append(result.Fitted, name)
		}
	}
	return result
}

// replaces reports whether this attempt fits again a model that could still serve.
func (j *job) replaces(model index.Model, definition method.Definition) bool {
	switch {
	case j.keepModels:
		return false
	case j.refitting != nil:
		return model.Outgrown
	default:
		// The upgrade from format 1 reads every image anyway, so it need not wait for a second generation.
		return model.NewFrom == 0 && model.FitRevision < definition.FitRevision
	}
}

// missedNoImage reports whether the update tried every image that earlier ones could not read, with success.
func (u *update) missedNoImage() bool { return len(u.job.request.Keys) == 0 && u.result.Unread == 0 }

// agedColumns returns the columns of the next generation, with its changes counted
// against their fitted models.
func (u *update) agedColumns(ctx context.Context, next index.Manifest) ([]index.Column, error) {
	var taken *census
	columns := slices.Clone(u.columns)
	for c, column := range columns {
		definition, _ := registry.Find(column.Method)
		if definition.Fit == nil || column.Model == nil {
			continue
		}
		model := new(*column.Model)
		columns[c].Model = model
		model.Changes += u.result.Indexed + u.result.Removed
		isNew := model.NewFrom == 0 || u.job.keepModels
		if isNew || model.Changes > model.FittedOn/censusInterval {
			if taken == nil {
				var err error
				if taken, err = takeCensus(u.job.entries(ctx, next.Layers)); err != nil {
					return nil, err
				}
			}
			if isNew {
				isPoor := u.job.refitting == nil && hasPoorSample(*model, taken.count(), definition.SampleSize)
				*model = index.Model{Ref: model.Ref, Labels: model.Labels, FitRevision: model.FitRevision, FittedOn: taken.count(), NewFrom: next.NextID(), Outgrown: isPoor}
			} else {
				model.Changes = 0
				model.Outgrown = model.Outgrown || hasChanged(*model, taken)
			}
		}
		if model.FitRevision < definition.FitRevision {
			switch {
			case u.job.refitting == nil:
				model.Outgrown = model.Outgrown || u.missedNoImage()
			case u.job.keepModels: // give up, or every job would read the collection in vain
				model.FitRevision = definition.FitRevision
			}
		}
		u.job.outgrown = u.job.outgrown || model.Outgrown
	}
	return columns, nil
}

// hasPoorSample reports whether copies, or files that are no images, took most of the
// places in a model's sample.
func hasPoorSample(model index.Model, images, sampleSize int) bool {
	sampled := model.Sampled
	if sampled == 0 && model.FittedOn > 0 {
		// Format 1 counted objects. Its sample took those with images' names first, hence the 2.
		sampled = 2 * min(sampleSize, model.FittedOn) * max(0, images-model.Added) / model.FittedOn
	}
	return min(images, sampleSize)-sampled >= max(sampled, fewImages)
}

// hasChanged reports whether half of the images are new to a model, or most of those
// that it knew are gone.
func hasChanged(model index.Model, now *census) bool {
	known := now.countBelow(model.NewFrom)
	enoughNew := known
	if known >= largeCollection {
		enoughNew = 9 * known
	}
	added := now.count() - known
	gone := model.FittedOn - known
	return added >= max(enoughNew, fewImages) || gone >= max(2*known, fewImages)
}
