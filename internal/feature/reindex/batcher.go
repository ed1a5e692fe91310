package reindex

import (
	"cmp"
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/store/index"
)

// Batches start small, so that a small job still reaches every worker, and grow
// to about a second of work.
const (
	firstBatch      = 64
	batchSignatures = 1024
	batchBytes      = 64 << 20
)

// batcher turns objects that come in key order into a layer.
type batcher struct {
	update *update
	group  *runner.Group
	seen   int // objects listed

	batch   []item
	bytes   int64
	spawned int // objects
	layer   index.Layer
}

func (b *batcher) add(ctx context.Context, listed item) error {
	b.batch, b.bytes = append(b.batch, listed), b.bytes+listed.Size
	if len(b.batch) < max(firstBatch, min(b.spawned/2, batchSignatures/len(b.update.columns))) && b.bytes < batchBytes {
		return nil
	}
	return b.flush(ctx)
}

func (b *batcher) flush(ctx context.Context) error {
	if len(b.batch) == 0 {
		return nil
	}
	u, j := b.update, b.update.job
	input := signInput{Collection: j.collection.Name, Source: j.collection.Source, Images: b.batch, Columns: u.columns, Added: u.added}
	b.spawned += len(b.batch)
	b.batch, b.bytes = nil, 0
	return runner.Spawn(ctx, b.group, signPart, input, func(output signOutput) error {
		b.layer = append(b.layer, output.Segment)
		u.result.Indexed += output.Indexed
		u.result.Skipped += output.Skipped
		u.denied += output.Denied
		j.run.Advance(int64(output.Segment.Rows))
		return nil
	})
}

// endLayer waits for the batches, and adds their layer to the update.
func (b *batcher) endLayer(ctx context.Context) error {
	if err := b.flush(ctx); err != nil {
		return err
	}
	if err := b.group.Wait(ctx); err != nil || len(b.layer) == 0 {
		return err
	}
	slices.SortFunc(b.layer, func(a, b index.Segment) int { return cmp.Compare(a.First, b.First) })
	b.update.fresh, b.layer = append(b.update.fresh, b.layer), nil
	return nil
}
