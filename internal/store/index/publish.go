package index

import (
	"context"
	"crypto/rand"
	"slices"
	"time"

	"github.com/nearset-search/nearset/internal/store/document"
)

// published is what a writer knows to be soundly stored, and need not work out or write again.
type published struct {
	tables []Table
	layers stack
}

// Next starts the generation after m, as a copy of it that job publishes.
func (m Manifest) Next(job string) Manifest {
	m.Generation++
	m.Job = job
	m.Result = nil
	return m
}

// Publish makes a generation the newest, if all of its data is stored. It works out the
// Tables from the Layers, and leaves out what was derived from layers or columns that are gone.
func (w *Writer) Publish(ctx context.Context, m Manifest) error {
	if m.Format == 0 && m.Published.IsZero() { // no earlier generation is behind it
		m.Identity = rand.Text()
	}
	m.Format = document.Format
	m.Published = time.Now().UTC()
	m.Layers = slices.DeleteFunc(cloneLayers(m.Layers), func(layer Layer) bool { return len(layer) == 0 })
	if err := w.backUpGiven(ctx, m); err != nil {
		return err
	}
	next, err := w.writeTables(ctx, m.Layers)
	if err != nil {
		return err
	}
	m.Tables = next.tables
	m.Derived = slices.DeleteFunc(slices.Clone(m.Derived), func(d Derived) bool { return !m.supports(d) })
	if !next.layers.hasHiddenEntries() {
		m.HiddenSince = time.Time{}
	} else if m.HiddenSince.IsZero() {
		m.HiddenSince = m.Published
	}
	if err := w.secureData(ctx, m); err != nil {
		return err
	}
	if err := w.renew(ctx); err != nil {
		return err
	}
	m.Layers = nil
	w.published = next
	// A write that is called off may land all the same, and the caller would not know.
	err = document.Write(context.WithoutCancel(ctx), w.store, w.key(manifestFolder, manifestName(m.Generation, w.taken)), m)
	if err == nil && w.timeLeft() <= 0 {
		return errLockLost // a successor's manifest may sort first
	}
	return err
}

func (w *Writer) writeTables(ctx context.Context, layers []Layer) (next published, err error) {
	old := w.published
	unmoved := true // so far, every layer has the entries that it had
	for i, layer := range layers {
		table := Table{Layer: layer.ID(), Bytes: layer.size()}
		unmoved = unmoved && i < len(old.tables) && old.tables[i].Layer == table.Layer
		var placed *placedLayer
		if unmoved {
			placed = newPlacedLayer(layer, old.layers[i].placement)
		} else if placed, err = w.place(ctx, next.layers, layer); err != nil {
			return next, err
		}
		data, err := placed.encode()
		if err != nil {
			return next, err
		}
		table.Ref = pagedRef(data)
		if !slices.Contains(old.tables, table) {
			if _, err := w.WritePaged(ctx, data); err != nil {
				return next, err
			}
		}
		next.tables = append(next.tables, table)
		next.layers = append(next.layers, placed)
	}
	return next, nil
}

// Current returns the newest generation with its Layers, to be changed and published
// as the Next. Unlike Base, it does not look for damage.
func (w *Writer) Current(ctx context.Context) (Manifest, error) {
	m, err := w.Latest(ctx)
	if err != nil || len(m.Tables) == 0 {
		return m, err
	}
	layers, err := w.readTables(ctx, m)
	if err != nil {
		return m, err
	}
	w.published = published{m.Tables, layers}
	m.Layers = cloneLayers(layers.layers())
	return m, nil
}
