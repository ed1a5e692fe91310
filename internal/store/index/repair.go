package index

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/nearset-search/nearset/storage"
)

// An index up to this size is read whole by every index job. In a larger one, only
// the objects that are under suspicion are.
const smallIndex = 16 << 20

// Base returns the sound part of the newest generation, and the keys of the
// damaged objects that it leaves out. If there are any, only a listing of the whole
// source and RestoreGiven can make the index true again. With no generation, the
// manifest is empty.
func (w *Writer) Base(ctx context.Context) (base Manifest, damaged []string, err error) {
	w.published = published{}
	manifests, err := w.manifests(ctx)
	if err != nil || len(manifests) == 0 {
		return Manifest{}, nil, err
	}
	var stored storage.Object
	for _, stored = range manifests {
		base, err = w.readManifest(ctx, stored.Key)
		if err == nil {
			break
		}
		if !IsDamage(err) {
			return Manifest{}, nil, err
		}
		base = Manifest{}
		damaged = append(damaged, w.key(manifestFolder, stored.Key))
	}
	base.Generation, _ = generationOf(manifests[0].Key)

	unsound := map[string]bool{}
	for _, table := range base.Tables {
		layer, err := w.readTable(ctx, table)
		if IsDamage(err) {
			unsound[table.SHA256] = true
			continue
		}
		if err != nil {
			return Manifest{}, nil, err
		}
		base.Layers = append(base.Layers, layer.segments)
		if len(unsound) == 0 {
			w.published.tables = append(w.published.tables, table)
			w.published.layers = append(w.published.layers, layer)
		}
	}
	if err := w.findUnsound(ctx, base, stored, unsound); err != nil {
		return Manifest{}, nil, err
	}
	for _, sum := range slices.Sorted(maps.Keys(unsound)) {
		damaged = append(damaged, w.key(dataFolder, sum))
	}
	base = base.without(func(ref Ref) bool { return unsound[ref.SHA256] })
	backups, err := w.checkBackups(ctx, base)
	return base, append(damaged, backups...), err
}

// without leaves out what depends on unsound objects. A segment loses only the columns that are.
func (m Manifest) without(unsound func(Ref) bool) Manifest {
	m.Columns = slices.DeleteFunc(m.Columns, func(c Column) bool { return c.Model != nil && unsound(c.Model.Ref) })
	m.Derived = slices.DeleteFunc(m.Derived, func(d Derived) bool { return slices.ContainsFunc(d.Objects, unsound) })
	m.Layers = cloneLayers(m.Layers)
	for i, layer := range m.Layers {
		m.Layers[i] = slices.DeleteFunc(layer, func(s Segment) bool { return unsound(s.Entries) })
		for s, segment := range m.Layers[i] {
			if segment.Postings != nil && unsound(segment.Postings.Ref) {
				m.Layers[i][s].Postings = nil
			}
			maps.DeleteFunc(segment.Columns, func(_ string, block ColumnBlock) bool { return unsound(block.Ref) })
		}
	}
	return m
}

// findUnsound checks the objects that are missing, have the wrong size, were
// written after their manifest, or were reported by a reader.
func (w *Writer) findUnsound(ctx context.Context, m Manifest, manifest storage.Object, unsound map[string]bool) error {
	data, err := w.list(ctx, dataFolder)
	if err != nil {
		return err
	}
	reports, err := w.list(ctx, damageFolder)
	if err != nil {
		return err
	}
	trustedSize := map[string]int64{}
	for _, object := range data {
		if object.Modified.Before(manifest.Modified) {
			trustedSize[checksumOf(object.Key)] = object.Size
		}
	}
	for _, report := range reports {
		delete(trustedSize, report.Key)
	}
	suspects := m.refs()
	if m.Size() > smallIndex {
		suspects = slices.DeleteFunc(suspects, func(ref Ref) bool { return trustedSize[ref.SHA256] == ref.Size })
	}

	var mu sync.Mutex
	return inParallelUpTo(ctx, wholeSegments, len(suspects), func(ctx context.Context, i int) error {
		_, err := w.ReadData(ctx, suspects[i])
		if !IsDamage(err) {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		unsound[suspects[i].SHA256] = true
		return nil
	})
}

// Repaired forgets the reports of damage, once a generation without it is published.
func (w *Writer) Repaired(ctx context.Context) error {
	return w.empty(ctx, damageFolder)
}
