package index

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/storage"
)

// An index up to this size is read whole by every index job. In a larger one, only
// the objects that are under suspicion are.
const smallIndex = 16 << 20

// Base returns the sound part of the newest generation, and the keys of the
// damaged objects that it leaves out. If there are any, only a listing of the whole
// source can make the index true again. With no generation, the manifest is empty.
func (w *Writer) Base(ctx context.Context) (base Manifest, damaged []string, err error) {
	manifests, err := w.manifests(ctx)
	if err != nil || len(manifests) == 0 {
		return Manifest{}, nil, err
	}
	var published storage.Object
	for _, published = range manifests {
		if base, err = w.readManifest(ctx, published.Key); !IsDamage(err) {
			break
		}
		base, err, damaged = Manifest{}, nil, append(damaged, w.key(manifestFolder, published.Key))
	}
	if err != nil {
		return Manifest{}, nil, err
	}
	base.Generation, _ = generationOf(manifests[0].Key)

	unsound, err := w.unsoundData(ctx, base, published)
	if err != nil {
		return Manifest{}, nil, err
	}
	for _, sum := range slices.Sorted(maps.Keys(unsound)) {
		damaged = append(damaged, w.key(dataFolder, sum))
	}
	isUnsound := func(ref Ref) bool { return unsound[ref.SHA256] }
	base.Columns = slices.DeleteFunc(base.Columns, func(c Column) bool { return c.Model != nil && isUnsound(c.Model.Ref) })
	for i, layer := range base.Layers {
		base.Layers[i] = slices.DeleteFunc(layer, func(s Segment) bool { return slices.ContainsFunc(s.Refs(), isUnsound) })
	}
	return base, damaged, nil
}

// unsoundData checks the objects that are missing, have the wrong size, were
// written after their manifest, or were reported by a reader.
func (w *Writer) unsoundData(ctx context.Context, m Manifest, published storage.Object) (map[string]bool, error) {
	data, err := w.list(ctx, dataFolder)
	if err != nil {
		return nil, err
	}
	reports, err := w.list(ctx, damageFolder)
	if err != nil {
		return nil, err
	}
	trusted := map[Ref]bool{}
	for _, object := range data {
		reported := slices.ContainsFunc(reports, func(report storage.Object) bool { return report.Key == object.Key })
		trusted[Ref{object.Key, object.Size}] = !reported && object.Modified.Before(published.Modified)
	}
	suspects := m.refs()
	if m.Size() > smallIndex {
		suspects = slices.DeleteFunc(suspects, func(ref Ref) bool { return trusted[ref] })
	}

	reading := make(chan struct{}, 4) // each is a whole block in memory
	var mu sync.Mutex
	unsound := map[string]bool{}
	return unsound, inParallel(ctx, len(suspects), func(ctx context.Context, i int) error {
		reading <- struct{}{}
		_, err := w.ReadData(ctx, suspects[i])
		<-reading
		if !IsDamage(err) {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		unsound[suspects[i].SHA256] = true
		return nil
	})
}

// checkStored makes sure that all of a generation's data is there. A stalled
// worker may have written a receipt after its data was collected.
func (w *Writer) checkStored(ctx context.Context, m Manifest) error {
	data, err := w.list(ctx, dataFolder)
	if err != nil {
		return err
	}
	stored := make(map[Ref]bool, len(data))
	for _, object := range data {
		stored[Ref{object.Key, object.Size}] = true
	}
	for _, ref := range m.refs() {
		if !stored[ref] {
			return &document.DamagedError{Key: w.key(dataFolder, ref.SHA256), Cause: "it is missing or has the wrong size"}
		}
	}
	return nil
}

// Repaired forgets the reports of damage, once a generation without it is published.
func (w *Writer) Repaired(ctx context.Context) error {
	return w.empty(ctx, damageFolder)
}
