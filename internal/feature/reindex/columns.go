package reindex

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/registry"
	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// columns returns what the next generation must hold, fitting the models that
// base lacks, and names their methods.
func (j *job) columns(ctx context.Context, base index.Manifest) (columns []index.Column, fitted []string, err error) {
	var unfitted []int
	j.unaskedFit = false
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
		needsFit := definition.Fit != nil && (column.ID != old.ID || old.Model.Labels != j.labelSum(definition))
		if definition.Fit != nil && !needsFit && j.replaces(*old.Model, definition) {
			needsFit = true
			j.unaskedFit = true
		}
		if needsFit {
			unfitted = append(unfitted, len(columns))
			fitted = append(fitted, name)
		}
		columns = append(columns, column)
	}
	if j.unaskedFit {
		if err := j.checkReadable(ctx, base); err != nil {
			return nil, nil, err
		}
	}
	if len(unfitted) > 0 {
		err = j.fitModels(ctx, base, columns, unfitted)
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
func (j *job) fitModels(ctx context.Context, base index.Manifest, columns []index.Column, chosen []int) error {
	definitions := make([]method.Definition, len(chosen))
	samplers := make([]*sampler, len(chosen))
	for i, c := range chosen {
		definitions[i], _ = registry.Find(columns[c].Method)
		samplers[i] = &sampler{size: definitions[i].SampleSize}
		if definitions[i].Supervised {
			samplers[i].labels = (*tasks.Labels)(j.collection.Labels)
		}
	}
	var err error
	if j.refitting != nil {
		err = j.offerIndexed(ctx, base, samplers)
	} else {
		err = j.offerListed(ctx, samplers)
	}
	if err != nil {
		return err
	}

	j.run.Begin("fitting", int64(len(chosen)))
	group, err := j.group(ctx)
	if err != nil {
		return err
	}
	for i, c := range chosen {
		definition := definitions[i]
		params := columns[c].Params
		input := fitInput{Collection: j.collection.Name, Source: j.collection.Source, Method: definition.Name, Revision: definition.Revision, Params: params}
		input.Sample, input.Labels = samplers[i].sample()
		err := runner.Spawn(ctx, group, fitPart, input, func(output fitOutput) error {
			model := &index.Model{Ref: output.Model, Labels: j.labelSum(definition), FitRevision: definition.FitRevision, Sampled: output.Images}
			columns[c] = measure.NewColumn(definition, params, model)
			j.written = append(j.written, output.Model)
			j.run.Advance(1)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return group.Wait(ctx)
}
