package index

import (
	"context"
	"iter"
	"slices"
	"sort"
	"strings"

	"github.com/nearset-search/nearset/internal/base/problem"
)

// Snapshot is one generation, opened for reading. Its rows number the images from
// 0 in key order. It holds the keys in memory, and is safe for concurrent use.
type Snapshot struct {
	Manifest

	index Index
	runs  []run
	rows  int
}

// run is consecutive rows that are also consecutive in one segment.
type run struct {
	first    int // in the snapshot
	from, to int // in the segment
	segment  *Segment
	entries  Block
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
	var refs []blockRef
	for _, segment := range slices.Concat(manifest.Layers...) {
		refs = append(refs, segment.entries())
	}
	blocks, err := readBlocks(ctx, refs, x.cachedBlock)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{Manifest: manifest, index: x}
	c := newCursor(manifest.Layers, func(ref blockRef) (Block, error) { return blocks[ref.SHA256], nil })
	for range c.from("") {
		p := c.holders[0]
		if p.entry.state() != Image {
			continue
		}
		segment := &p.layer[p.segment]
		if last := len(s.runs) - 1; last >= 0 && s.runs[last].segment == segment && s.runs[last].to == p.row {
			s.runs[last].to++
		} else {
			s.runs = append(s.runs, run{first: s.rows, from: p.row, to: p.row + 1, segment: segment, entries: p.entries})
		}
		s.rows++
	}
	return s, nil
}

// size is the memory that the snapshot keeps alive.
func (s *Snapshot) size() int64 {
	const runBytes, segmentBytes = 80, 1 << 10
	bytes := int64(len(s.runs)) * runBytes
	for _, segment := range slices.Concat(s.Layers...) {
		bytes += segmentBytes + segment.entries().Size
	}
	return bytes
}

// Collection names the collection.
func (s *Snapshot) Collection() string { return s.index.collection }

// Index returns the index that this is a generation of.
func (s *Snapshot) Index() Index { return s.index }

// Len is the number of images.
func (s *Snapshot) Len() int { return s.rows }

func (s *Snapshot) runOf(row int) int {
	return sort.Search(len(s.runs), func(i int) bool { return s.runs[i].first > row }) - 1
}

func (s *Snapshot) encoded(row int) encodedEntry {
	r := &s.runs[s.runOf(row)]
	return r.entries.At(r.from + row - r.first)
}

// Entry describes the image of a row.
func (s *Snapshot) Entry(row int) Entry { return s.encoded(row).decode() }

// Key returns the key of a row.
func (s *Snapshot) Key(row int) string { return string(s.encoded(row).key()) }

// Range returns the rows, from ≤ row < to, whose keys start with prefix.
func (s *Snapshot) Range(prefix string) (from, to int) {
	from = s.Rank(prefix)
	return from, from + sort.Search(s.rows-from, func(i int) bool { return !strings.HasPrefix(s.Key(from+i), prefix) })
}

// Rank counts the images whose keys are below key.
func (s *Snapshot) Rank(key string) int {
	return sort.Search(s.rows, func(row int) bool { return s.Key(row) >= key })
}

// Find returns the row of a key, or an error that says why it has none.
func (s *Snapshot) Find(ctx context.Context, key string) (int, error) {
	if row := s.Rank(key); row < s.rows && s.Key(row) == key {
		return row, nil
	}
	c := newCursor(s.Layers, func(ref blockRef) (Block, error) { return s.index.cachedBlock(ctx, ref) })
	if c.Seek(key) == nil && c.Valid() && c.Entry().Key == key && c.Entry().Reason != "" {
		return 0, problem.NotFound("%q was skipped when %s was indexed: %s", key, s.Collection(), c.Entry().Reason)
	}
	return 0, problem.NotFound("collection %s has no image %q; a key is the path below %s, and a new image needs a reindex", s.Collection(), key, s.Source)
}

// Span is the signatures of consecutive rows, starting with First.
type Span struct {
	First int

	block    Block
	from, to int
}

// Len is the number of rows.
func (s Span) Len() int { return s.to - s.from }

// At returns the signature of row First+i.
func (s Span) At(i int) []byte { return s.block.At(s.from + i) }

// Packed returns all the signatures end to end.
func (s Span) Packed() []byte { return s.block.packed(s.from, s.to) }

// Signature returns one row's signature in a column.
func (s *Snapshot) Signature(ctx context.Context, column Column, row int) ([]byte, error) {
	r := &s.runs[s.runOf(row)]
	ref, _ := r.segment.column(column.ID)
	block, err := s.index.cachedBlock(ctx, ref)
	if err != nil {
		return nil, err
	}
	return block.At(r.from + row - r.first), nil
}

// Signatures yields a column's signatures for from ≤ row < to, in order.
func (s *Snapshot) Signatures(ctx context.Context, column Column, from, to int) iter.Seq2[Span, error] {
	return func(yield func(Span, error) bool) {
		if from >= to {
			return
		}
		var blocks map[string]Block
		for runs := s.runs[s.runOf(from) : s.runOf(to-1)+1]; len(runs) > 0; runs = runs[1:] {
			r := runs[0]
			sum := r.segment.Columns[column.ID].SHA256
			if _, loaded := blocks[sum]; !loaded {
				var err error
				if blocks, err = readBlocks(ctx, s.ahead(runs, column), s.index.cachedBlock); err != nil {
					yield(Span{}, err)
					return
				}
			}
			first, last := max(from, r.first), min(to, r.first+r.to-r.from)
			if !yield(Span{First: first, block: blocks[sum], from: r.from + first - r.first, to: r.from + last - r.first}, nil) {
				return
			}
		}
	}
}

// ahead returns the next few blocks that runs need, to be fetched together.
func (s *Snapshot) ahead(runs []run, column Column) []blockRef {
	var refs []blockRef
	var bytes int64
	for _, r := range runs {
		ref, _ := r.segment.column(column.ID)
		if slices.ContainsFunc(refs, func(known blockRef) bool { return known.Ref == ref.Ref }) {
			continue
		}
		if bytes += ref.Size; len(refs) == transfers || (len(refs) > len(s.Layers) && bytes > s.index.blocks.Capacity()/8) {
			break
		}
		refs = append(refs, ref)
	}
	return refs
}

// EntryAt describes the image of a row.
func (s *Snapshot) EntryAt(_ context.Context, row int) (Entry, error) { return s.Entry(row), nil }

// EntriesAt describes the images of some rows, in the order given.
func (s *Snapshot) EntriesAt(_ context.Context, rows []int) ([]Entry, error) {
	entries := make([]Entry, len(rows))
	for i, row := range rows {
		entries[i] = s.Entry(row)
	}
	return entries, nil
}

// Entries yields the images of from ≤ row < to, in order.
func (s *Snapshot) Entries(_ context.Context, from, to int) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		for row := from; row < to; row++ {
			if !yield(s.Entry(row), nil) {
				return
			}
		}
	}
}

// Keys returns the keys of from ≤ row < to.
func (s *Snapshot) Keys(ctx context.Context, from, to int) ([]string, error) {
	keys := make([]string, 0, max(0, to-from))
	for entry, err := range s.Entries(ctx, from, to) {
		if err != nil {
			return nil, err
		}
		keys = append(keys, entry.Key)
	}
	return keys, nil
}

// RowsWithPrefix returns the rows, from ≤ row < to, whose keys start with prefix.
func (s *Snapshot) RowsWithPrefix(_ context.Context, prefix string) (from, to int, err error) {
	from, to = s.Range(prefix)
	return from, to, nil
}

// RowsBefore counts the images whose keys are below key.
func (s *Snapshot) RowsBefore(_ context.Context, key string) (int, error) { return s.Rank(key), nil }

// SignaturesAt returns the signatures of some rows in a column, in the order given.
func (s *Snapshot) SignaturesAt(ctx context.Context, column Column, rows []int) (signatures [][]byte, err error) {
	signatures = make([][]byte, len(rows))
	for i, row := range rows {
		if signatures[i], err = s.Signature(ctx, column, row); err != nil {
			return nil, err
		}
	}
	return signatures, nil
}
