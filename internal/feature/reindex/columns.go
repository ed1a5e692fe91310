package reindex

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/registry"
	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// errOutgrown ends a pass that has found too many new keys for a model.
var errOutgrown = errors.New("the collection has outgrown a model")

// outgrows reports whether a model should be fitted again after added more keys:
// each time the collection doubles, until its sample is drawn from a large one.
func outgrows(model *index.Model, added int) bool {
	const few, large = 20, 100_000
	return model.FittedOn < large && model.Added+added >= max(model.FittedOn, few)
}

// columns returns what the next generation must hold, fitting the models that
// base lacks, and names their methods.
func (j *job) columns(ctx context.Context, base index.Manifest) (columns []index.Column, fitted []string, err error) {
	var unfitted []int
	for _, name := range withCheapMethod(j.collection.Methods) {
		definition, params, err := registry.Resolve(name, j.collection.Params[name])
		if err != nil {
			return nil, nil, err
		}
		old, _ := base.Column(name)
		column := measure.NewColumn(definition, params, old.Model)
		if definition.Pretrained != nil && column.ID != old.ID {
			if column, err = j.fetchModel(ctx, definition, params); err != nil {
				return nil, nil, err
			}
		}
		if definition.Fit != nil && (column.ID != old.ID || old.Model.Labels != j.labelSum(definition) || slices.Contains(j.outgrown, name)) {
			unfitted, fitted = append(unfitted, len(columns)), append(fitted, name)
		}
		columns = append(columns, column)
	}
	if len(unfitted) > 0 {
		err = j.fitModels(ctx, columns, unfitted)
	}
	return columns, fitted, err
}

// withCheapMethod makes sure that there is a method to draw shortlists with.
func withCheapMethod(methods []string) []string {
	if slices.ContainsFunc(registry.All, func(d method.Definition) bool { return registry.Cheap(d) && slices.Contains(methods, d.Name) }) {
		return methods
	}
	return append(slices.Clone(methods), registry.Fallback)
}

func (j *job) labelSum(definition method.Definition) string {
	if !definition.Supervised || j.collection.Labels == nil {
		return ""
	}
	labels, _ := json.Marshal(j.collection.Labels) // it was read from JSON
	return document.Sum(labels)
}

// fitModels replaces the chosen columns by ones with new models.
func (j *job) fitModels(ctx context.Context, columns []index.Column, chosen []int) error {
	j.run.Begin("listing", 0)
	definitions, samplers := make([]method.Definition, len(chosen)), make([]*sampler, len(chosen))
	for i, c := range chosen {
		definitions[i], _ = registry.Find(columns[c].Method)
		samplers[i] = &sampler{size: definitions[i].SampleSize}
		if definitions[i].Supervised {
			samplers[i].labels = (*tasks.Labels)(j.collection.Labels)
		}
	}
	objects := 0
	for object, err := range j.listing.all(ctx, true) {
		if err != nil {
			return err
		}
		for _, s := range samplers {
			s.offer(object)
		}
		objects++
		j.run.Expect(int64(objects))
	}

	j.run.Begin("fitting", int64(len(chosen)))
	group, err := j.group(ctx)
	if err != nil {
		return err
	}
	for i, c := range chosen {
		definition, params := definitions[i], columns[c].Params
		input := fitInput{Collection: j.collection.Name, Source: j.collection.Source, Method: definition.Name, Revision: definition.Revision, Params: params}
		input.Sample, input.Labels = samplers[i].sample()
		err := runner.Spawn(ctx, group, fitPart, input, func(model index.Ref) error {
			columns[c] = measure.NewColumn(definition, params, &index.Model{Ref: model, Labels: j.labelSum(definition), FittedOn: objects})
			j.written = append(j.written, model)
			j.run.Advance(1)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return group.Wait(ctx)
}
