package index

import (
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/base/problem"
)

// Up to fewImages, a lookup reads a whole block of up to mediumBlock bytes: the next ones will need the rest.
const (
	fewImages   = 200_000
	mediumBlock = 2 << 20
)

// Snapshot is one generation, opened for reading. Its rows number the images from 0 in
// key order. It reads keys and signatures as they are asked for, and is safe for concurrent use.
type Snapshot struct {
	Manifest

	index Index
	stack stack
	runs  runTable
	rows  int
}

// Snapshot opens the newest generation. It stays readable for a minute after the
// next is published: use Read for anything slower, and Pin for a job.
func (x Index) Snapshot(ctx context.Context) (*Snapshot, error) {
	name, err := x.latestName(ctx)
	if err != nil {
		return nil, err
	}
	if last, ok := x.latest.Get(x.collection); ok && last != name {
		x.snapshots.Remove(x.key(manifestFolder, last))
	}
	x.latest.Put(x.collection, name)
	return x.SnapshotAt(ctx, name)
}

// Read calls read with the newest generation, and again with a newer one if that
// generation is collected meanwhile.
func Read[T any](ctx context.Context, x Index, read func(*Snapshot) (T, error)) (result T, err error) {
	for tried := ""; ; {
		var snapshot *Snapshot
		if snapshot, err = x.Snapshot(ctx); err == nil {
			result, err = read(snapshot)
			tried = snapshot.Name
		}
		if !IsDamage(err) {
			return result, err
		}
		name, listErr := x.latestName(ctx)
		if listErr != nil {
			return result, listErr
		}
		if name == tried {
			return result, err
		}
		tried = name
	}
}

// SnapshotAt opens the generation whose manifest has the given Name.
func (x Index) SnapshotAt(ctx context.Context, name string) (*Snapshot, error) {
	return x.snapshots.Load(ctx, x.key(manifestFolder, name), func() (*Snapshot, error) {
		manifest, err := x.readManifest(ctx, name)
		if err != nil {
			return nil, err
		}
		return x.open(ctx, manifest)
	})
}

func (x Index) open(ctx context.Context, manifest Manifest) (*Snapshot, error) {
	read := x.readTables
	if manifest.Format == 0 {
		read = x.placeFormat1
	}
	layers, err := read(ctx, manifest)
	if err != nil {
		return nil, err
	}
	manifest.Layers = layers.layers()
	return &Snapshot{Manifest: manifest, index: x, stack: layers, runs: newRunTable(layers), rows: layers.rows()}, nil
}

// size is the memory that the snapshot keeps alive.
func (s *Snapshot) size() int64 {
	const manifestBytes = 4 << 10
	bytes := int64(manifestBytes)
	for _, layer := range s.stack {
		bytes += layer.size()
	}
	return bytes
}

// Collection names the collection.
func (s *Snapshot) Collection() string { return s.index.collection }

// Index returns the index that this is a generation of.
func (s *Snapshot) Index() Index { return s.index }

// Len is the number of images.
func (s *Snapshot) Len() int { return s.rows }

// RowOf returns the row of the entry at a position in one of the Layers, unless that
// is not an image or a newer layer hides it. It reads nothing.
func (s *Snapshot) RowOf(layer, position int) (row int, live bool) {
	return s.stack.rowOf(layer, position)
}

// valuesAt returns the values of some rows in one block of each segment.
func (s *Snapshot) valuesAt(ctx context.Context, blockOf func(*Segment) blockRef, rows []int) ([][]byte, error) {
	locator := s.stack.locator()
	cells := make([]cell, len(rows))
	for i, row := range rows {
		r := locator.find(row, 1)
		cells[i] = cell{blockOf(s.stack.segmentOf(r)), r.from}
	}
	if s.rows <= fewImages {
		return s.index.readCells(ctx, cells, mediumBlock)
	}
	return s.index.readCells(ctx, cells, smallBlock)
}

// EntriesAt describes the images of some rows, in the order given.
func (s *Snapshot) EntriesAt(ctx context.Context, rows []int) ([]Entry, error) {
	values, err := s.valuesAt(ctx, (*Segment).entries, rows)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, len(rows))
	for i, value := range values {
		entries[i] = encodedEntry(value).decode()
	}
	return entries, nil
}

// EntryAt describes the image of a row.
func (s *Snapshot) EntryAt(ctx context.Context, row int) (Entry, error) {
	entries, err := s.EntriesAt(ctx, []int{row})
	if err != nil {
		return Entry{}, err
	}
	return entries[0], nil
}

// SignaturesAt returns the signatures of some rows in a column, in the order given, and
// nil for a row that has none.
func (s *Snapshot) SignaturesAt(ctx context.Context, column Column, rows []int) ([][]byte, error) {
	signatures, err := s.valuesAt(ctx, blockOfColumn(column), rows)
	for i, signature := range signatures {
		if len(signature) == 0 {
			signatures[i] = nil
		}
	}
	return signatures, err
}

// Signature returns one row's signature in a column, or nil if it has none. It is a copy, so a
// query that waits with it keeps no block in memory.
func (s *Snapshot) Signature(ctx context.Context, column Column, row int) ([]byte, error) {
	signatures, err := s.SignaturesAt(ctx, column, []int{row})
	return slices.Clone(signatures[0]), err
}

func blockOfColumn(column Column) func(*Segment) blockRef {
	return func(segment *Segment) blockRef {
		block, _ := segment.column(column.ID)
		return block
	}
}

// RowsBefore counts the images whose keys are below key.
func (s *Snapshot) RowsBefore(ctx context.Context, key string) (int, error) {
	rows, _, err := s.stack.search(ctx, s.index, key)
	return rows, err
}

// RowsWithPrefix returns the rows, from ≤ row < to, whose keys start with prefix.
func (s *Snapshot) RowsWithPrefix(ctx context.Context, prefix string) (from, to int, err error) {
	if prefix == "" {
		return 0, s.rows, nil
	}
	if from, err = s.RowsBefore(ctx, prefix); err != nil {
		return 0, 0, err
	}
	to, err = s.RowsBefore(ctx, prefix+"\xff") // above all text
	return from, to, err
}

// Find returns the row of a key, or an error that says why it has none.
func (s *Snapshot) Find(ctx context.Context, key string) (int, error) {
	row, entry, err := s.stack.search(ctx, s.index, key)
	switch {
	case err != nil:
		return 0, err
	case entry == nil || entry.state() == Removed:
		return 0, problem.NotFound("collection %s has no image %q; a key is the path below %s, and a new image needs a reindex", s.Collection(), key, s.Source)
	case entry.state() != Image:
		return 0, problem.NotFound("%q was skipped when %s was indexed: %s", key, s.Collection(), entry.decode().Reason)
	default:
		return row, nil
	}
}

// FindEntry is Find for a caller that also wants the image's entry.
func (s *Snapshot) FindEntry(ctx context.Context, key string) (row int, entry Entry, err error) {
	if row, err = s.Find(ctx, key); err != nil {
		return 0, Entry{}, err
	}
	entry, err = s.EntryAt(ctx, row)
	return row, entry, err
}
