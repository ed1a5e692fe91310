package reindex

import (
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/store/index"
)

// manyImages are too many to lose half of unasked.
const manyImages = 20

// checkRemovals refuses an update that looks like a disk that is not mounted, or like the wrong source.
func (u *update) checkRemovals() error {
	if u.job.request.AllowRemovals || u.job.request.Full {
		return nil
	}
	images := u.base.Images
	lost := 0
	for _, old := range u.gone {
		switch {
		case old.State != index.Image || old.moved:
		case u.job.listing.excludes(old.Key):
			images--
		default:
			lost++
		}
	}
	if u.sourceMoved() && 2*(lost+u.resized) > images {
		return problem.Conflict("collection %s holds %s, and %s lacks %d of its %d images; name the old source again, choose another collection, or replace the images by indexing with --full",
			u.job.collection.Name, u.base.Source, u.job.collection.Source, lost+u.resized, images)
	}
	if images >= manyImages && 2*lost > images {
		return problem.Conflict("%d of the %d images of %s are gone, as if a disk were not mounted, so nothing was changed; if they are really gone, reindex with --allow-removals",
			lost, images, u.job.collection.Source)
	}
	return nil
}

// writeRemovals adds the layer that hides the keys that are gone.
func (u *update) writeRemovals(ctx context.Context) error {
	for _, old := range u.gone {
		if old.isLost() {
			u.result.Removed++
		}
	}
	given := u.base.GivenColumns()
	return writeLayer(ctx, u, u.gone, given, func(gone []*stored) ([]index.Row, error) {
		rows := make([]index.Row, len(gone))
		if len(given) > 0 {
			var err error
			if rows, err = u.readRows(ctx, gone, given); err != nil {
				return nil, err
			}
		}
		for i, old := range gone {
			rows[i] = u.removalOf(old, rows[i].Signatures)
		}
		return rows, nil
	})
}

func (s *stored) isLost() bool { return s.State == index.Image && !s.moved }

func (u *update) readRows(ctx context.Context, entries []*stored, columns []index.Column) ([]index.Row, error) {
	locations := make([]index.Location, len(entries))
	for i, entry := range entries {
		locations[i] = entry.at
	}
	return u.job.writer.ReadRows(ctx, locations, index.IDs(columns))
}

// writeLayer adds a layer with a row for each of some items, which are in key order.
func writeLayer[Item any](ctx context.Context, u *update, items []Item, columns []index.Column, rowsOf func([]Item) ([]index.Row, error)) error {
	const segmentRows = 2048
	var layer index.Layer
	for chunk := range slices.Chunk(items, segmentRows) {
		rows, err := rowsOf(chunk)
		if err != nil {
			return err
		}
		segment, err := u.job.writer.WriteSegment(ctx, index.IDs(columns), rows)
		if err != nil {
			return err
		}
		u.job.written = append(u.job.written, segment.Refs()...)
		layer = append(layer, segment)
	}
	if len(layer) > 0 {
		u.fresh = append(u.fresh, layer)
	}
	return nil
}
