package reindex

import (
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/store/index"
)

const mergePart runner.PartType[mergeInput, index.Layer] = "nearset:index:compact"

type mergeInput struct {
	Collection string `json:"collection"`
	index.Merge
}

// compact returns the layers of the next generation.
func (j *job) compact(ctx context.Context, u *update) ([]index.Layer, error) {
	if len(u.fresh) == 0 {
		return u.base.Layers, nil
	}
	keep, merges := index.PlanCompaction(slices.Concat(u.base.Layers, u.fresh), index.IDs(u.columns), len(u.base.Layers))

	j.run.Phase("compacting")
	group := u.batches.group
	pieces := make([]index.Layer, len(merges))
	for i, merge := range merges {
		if merge.Needless() {
			pieces[i] = merge.Layers[0]
			continue
		}
		err := runner.Spawn(ctx, group, mergePart, mergeInput{j.collection.Name, merge}, func(piece index.Layer) error {
			pieces[i] = piece
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	if err := group.Wait(ctx); err != nil {
		return nil, err
	}
	layers := slices.Clone(u.base.Layers[:keep])
	if merged := slices.Concat(pieces...); len(merged) > 0 {
		layers = append(layers, merged)
	}
	return layers, nil
}

func (h handlers) merge(ctx context.Context, input mergeInput) (layer index.Layer, err error) {
	err = h.Budget.Hold(ctx, input.Memory(), func(ctx context.Context) error {
		layer, err = h.Indexes.Of(input.Collection).Merge(ctx, input.Merge)
		return err
	})
	return layer, err
}
