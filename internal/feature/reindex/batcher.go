package reindex

import (
	"cmp"
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/engine/measure"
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

	nextID index.ID

	batch    []item
	segments map[*index.Segment]int // those that the batch refers to, numbered
	bytes    int64                  // that it may have to read
	spawned  int                    // objects
	layer    index.Layer
}

func (b *batcher) add(ctx context.Context, listed change) error {
	next := item{Object: listed.Object, ID: b.nextID, Same: listed.same, Presumed: listed.presumed, Misnamed: listed.misnamed}
	b.nextID++
	if listed.before.State != index.Removed {
		next.Before = b.refer(listed.before.at)
	}
	if listed.movedFrom != nil {
		next.MovedFrom = b.refer(listed.movedFrom.at)
	}
	b.batch = append(b.batch, next)
	if !listed.same || b.update.adds || b.update.job.request.Full {
		b.bytes += listed.Size
	}
	methods := max(1, len(b.update.computed)-len(measure.Builtins))
	if len(b.batch) < max(firstBatch, min(b.spawned/2, batchSignatures/(methods+1))) && b.bytes < batchBytes {
		return nil
	}
	return b.flush(ctx)
}

func (b *batcher) refer(at index.Location) *storedAt {
	if b.segments == nil {
		b.segments = map[*index.Segment]int{}
	}
	number, known := b.segments[at.Segment]
	if !known {
		number = len(b.segments)
		b.segments[at.Segment] = number
	}
	return &storedAt{Segment: number, Row: at.Row}
}

func (b *batcher) flush(ctx context.Context) error {
	if len(b.batch) == 0 {
		return nil
	}
	u := b.update
	j := b.update.job
	input := signInput{
		Collection: j.collection.Name, Source: j.collection.Source, Images: b.batch, Columns: u.columns,
		Segments: make([]index.Segment, len(b.segments)), Full: j.request.Full, Forgotten: len(u.forgotten),
	}
	for segment, number := range b.segments {
		input.Segments[number] = *segment
	}
	objects := len(b.batch)
	b.spawned += objects
	b.batch = nil
	b.segments = nil
	b.bytes = 0
	return runner.Spawn(ctx, b.group, signPart, input, func(output signOutput) error {
		if output.Segment.Rows > 0 {
			b.layer = append(b.layer, output.Segment)
			j.written = append(j.written, output.Segment.Refs()...)
		}
		j.run.Advance(int64(objects))
		return u.count(output.Outcomes)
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
	b.update.fresh = append(b.update.fresh, b.layer)
	b.layer = nil
	return nil
}
