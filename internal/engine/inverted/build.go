package inverted

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/store/index"
)

// MinRows is the size of the smallest layer that gets lists. Fewer vectors are read in
// about a millisecond. Only tests change it.
var MinRows = 50_000

const (
	// A layer whose queries would read more than this share of it is scanned.
	mostShare = 0.6

	// partBytes bounds the vectors that one part sorts or joins.
	partBytes = 32 << 20
)

// Builder makes the lists that a generation lacks. Its process holds the index's lock.
type Builder struct {
	Resources *process.Resources
	Index     index.Index

	// Start is called when there is work, and returns the group that spreads it over the
	// workers. If it is nil, this process does the work.
	Start func(ctx context.Context) (*runner.Group, error)
	group *runner.Group

	// Temporary collects the objects that were needed only on the way.
	Temporary []index.Ref
}

// Register adds the handlers of the parts that build lists.
func Register(rt *runner.Runtime, resources *process.Resources) {
	w := worker{resources}
	runner.HandlePart(rt, trainPart, w.train)
	runner.HandlePart(rt, assignPart, w.assign)
	runner.HandlePart(rt, joinPart, w.join)
	runner.HandlePart(rt, tunePart, w.tune)
}

// Complete drops a generation's outdated lists, gives lists to the large layers of its vector
// columns, and reports whether any lacked them. The generation has its Layers, and need not be published.
func (b *Builder) Complete(ctx context.Context, m *index.Manifest) (changed bool, _ error) {
	m.Derived = slices.DeleteFunc(slices.Clone(m.Derived), func(d index.Derived) bool {
		return d.Kind == kind && !slices.ContainsFunc(m.Layers, func(layer index.Layer) bool {
			_, _, current := find(*m, layer, d.Column)
			return current && layer.ID() == d.Layer
		})
	})
	for _, column := range m.Columns {
		for _, layer := range m.Layers {
			if !measure.IsMethod(column) || rowsIn(layer, column.ID) < MinRows {
				continue
			}
			if _, _, current := find(*m, layer, column.ID); current {
				continue
			}
			chosen, err := measure.Of(ctx, b.Index, column)
			if err != nil {
				return false, err
			}
			if chosen.VectorLength() == 0 {
				break
			}
			derived, err := b.build(ctx, layer, column, chosen.VectorLength())
			if err != nil {
				return false, err
			}
			m.Derived = append(m.Derived, derived)
			changed = true
		}
	}
	return changed, nil
}

func (b *Builder) build(ctx context.Context, layer index.Layer, column index.Column, dimensions int) (derived index.Derived, err error) {
	derived = index.Derived{Kind: kind, Column: column.ID, Layer: layer.ID()}
	if b.Start != nil && b.group == nil {
		if b.group, err = b.Start(ctx); err != nil {
			return derived, err
		}
	}
	d := details{Source: sourceSum(layer, column.ID)}
	vectors := layerVectors{target{b.Index.Collection(), dimensions}, column.ID, layer.OnlyColumn(column.ID)}
	if derived.Objects, err = b.writeLists(ctx, vectors); err != nil {
		return derived, err
	}
	if derived.Objects != nil {
		tuned, err := runParts(ctx, b, tunePart, worker.tune, tuneInput{vectors, column, derived.Objects})
		if err != nil {
			return derived, err
		}
		d.tuning = tuned[0]
	}
	if d.Share > mostShare {
		b.Temporary = append(b.Temporary, derived.Objects...)
		derived.Objects = nil
	}
	derived.Details, err = json.Marshal(d)
	return derived, err
}

// writeLists returns the objects of a layer's lists, or none if it has too few vectors.
func (b *Builder) writeLists(ctx context.Context, vectors layerVectors) ([]index.Ref, error) {
	trained, err := runParts(ctx, b, trainPart, worker.train, vectors)
	if err != nil || trained[0].Size == 0 {
		return nil, err
	}
	model := trained[0]
	shards, err := runParts(ctx, b, assignPart, worker.assign, vectors.split(model)...)
	if err != nil {
		return nil, err
	}
	b.Temporary = append(b.Temporary, model)
	for _, shard := range shards {
		b.Temporary = append(b.Temporary, shard.Records)
	}
	groups, err := runParts(ctx, b, joinPart, worker.join, planJoins(vectors.target, model, shards)...)
	if err != nil {
		return nil, err
	}
	return b.writeDirectory(ctx, model, groups)
}

func (b *Builder) writeDirectory(ctx context.Context, model index.Ref, groups []joined) (objects []index.Ref, _ error) {
	objects = make([]index.Ref, 1, 1+len(groups))
	var infos []listInfo
	for number, group := range groups {
		objects = append(objects, group.Postings)
		for _, info := range group.Lists {
			info.Object = uint32(number)
			infos = append(infos, info)
		}
	}
	directory, err := b.Index.ReadData(ctx, model)
	if err == nil {
		directory, err = binary.Append(directory, le, infos)
	}
	if err != nil {
		return nil, err
	}
	objects[0], err = b.Index.WriteData(ctx, directory)
	return objects, err
}

// runParts returns the output of each input, from the workers or from this process.
func runParts[In, Out any](ctx context.Context, b *Builder, part runner.PartType[In, Out], do func(worker, context.Context, In) (Out, error), inputs ...In) ([]Out, error) {
	outputs := make([]Out, len(inputs))
	if b.group == nil {
		local, ctx := errgroup.WithContext(ctx)
		local.SetLimit(b.Resources.Budget.Threads())
		for i, input := range inputs {
			local.Go(func() (err error) {
				outputs[i], err = do(worker{b.Resources}, ctx, input)
				return err
			})
		}
		return outputs, local.Wait()
	}
	for i, input := range inputs {
		err := runner.Spawn(ctx, b.group, part, input, func(output Out) error {
			outputs[i] = output
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return outputs, b.group.Wait(ctx)
}
