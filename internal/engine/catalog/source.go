package catalog

import (
	"context"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/engine/source"
	"github.com/nearset-search/nearset/internal/store/index"
)

func openSource(ctx context.Context, resources *process.Resources, name string) (source.Source, error) {
	images, err := resources.Loader.Open(ctx, name)
	if err != nil {
		return images, err
	}
	return images, images.Check(ctx)
}

// checkSource refuses a new source that cannot be indexed, or that is taken for the old by mistake.
func checkSource(ctx context.Context, resources *process.Resources, p plan, change Change) error {
	images, err := openSource(ctx, resources, p.wanted.Source)
	if err != nil {
		return UnreachableError{err}
	}
	if err := images.CheckNotTidied(ctx); err != nil {
		return err
	}
	if p.stored.Source == "" || change.Full || change.AllowRemovals {
		return nil
	}
	moved, err := index.Read(ctx, resources.Indexes.Of(p.wanted.Name), func(snapshot *index.Snapshot) (bool, error) {
		return holdsMostOf(ctx, images, snapshot)
	})
	if moved || err != nil && !problem.Is(err) {
		return err
	}
	return problem.Conflict("collection %s holds %s, and its images are not in %s; choose another name, or replace them by indexing with --full",
		p.wanted.Name, p.stored.Source, p.wanted.Source)
}

// holdsMostOf reports whether a source has over half of a sample of an index's files, by key and size.
func holdsMostOf(ctx context.Context, images source.Source, snapshot *index.Snapshot) (bool, error) {
	const sampleSize = 32
	rows := make([]int, min(sampleSize, snapshot.Len()))
	for i := range rows {
		rows[i] = i * snapshot.Len() / len(rows)
	}
	entries, err := snapshot.EntriesAt(ctx, rows)
	if err != nil {
		return false, err
	}
	keys := make([]string, len(entries))
	for i, entry := range entries {
		keys[i] = entry.Key
	}
	found, err := images.Look(ctx, keys)
	held := 0
	for _, entry := range entries {
		if found[entry.Key].Size == entry.Size {
			held++
		}
	}
	return 2*held > len(entries), err
}
