package reindex

import (
	"context"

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
	images, lost := u.base.Images, 0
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
	keys := make([]string, len(u.gone))
	for i, old := range u.gone {
		keys[i] = old.Key
		if old.State == index.Image && !old.moved {
			u.result.Removed++
		}
	}
	removals, err := u.job.writer.WriteRemovals(ctx, keys)
	for _, segment := range removals {
		u.job.written = append(u.job.written, segment.Entries)
	}
	if len(removals) > 0 {
		u.fresh = append(u.fresh, removals)
	}
	return err
}
