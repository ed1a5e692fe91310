package duplicates

import (
	"cmp"
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/imaging/sketch"
	"github.com/nearset-search/nearset/internal/job/intermediate"
	"github.com/nearset-search/nearset/internal/store/index"
)

// scope names the generations that a job searches. They are the same unless the
// new collection is checked against an old one.
type scope struct {
	intermediate.Folder
	New generation `json:"new"`
	Old generation `json:"old"`
}

type generation struct {
	Collection string `json:"collection"`
	Manifest   string `json:"manifest"`
}

// file is a row of the new or the old collection.
type file struct {
	row int32
	old bool
}

// census numbers the originals: the files with different bytes. Those that only
// the new collection has come first, and those that only the old one has come last.
type census struct {
	new, old *index.Snapshot

	// files holds each original's byte-identical files, the one to prefer first.
	files [][]file

	// The originals below sought are looked for among those from filed on.
	sought, filed int
}

func (h *handlers) census(ctx context.Context, s scope) (*census, error) {
	return h.censuses.Load(ctx, s.Work+s.New.Manifest+s.Old.Manifest, func() (_ *census, err error) {
		var c census
		if c.new, err = h.indexes.Of(s.New.Collection).SnapshotAt(ctx, s.New.Manifest); err != nil {
			return nil, err
		}
		if c.old, err = h.indexes.Of(s.Old.Collection).SnapshotAt(ctx, s.Old.Manifest); err != nil {
			return nil, err
		}
		return &c, h.Budget.Compute(ctx, 0, func(ctx context.Context) error { c.count(); return nil })
	})
}

func (c *census) size() int64 {
	const bytesPerOriginal = 32
	return int64(len(c.files)) * bytesPerOriginal
}

func (c *census) against() bool { return c.new.Collection() != c.old.Collection() }

func (c *census) count() {
	seen := make(map[index.Digest]int32, c.new.Len())
	add := func(snapshot *index.Snapshot, old bool) {
		for row := range snapshot.Len() {
			digest := snapshot.Entry(row).Digest
			original, known := seen[digest]
			if !known {
				original = int32(len(c.files))
				seen[digest], c.files = original, append(c.files, nil)
			}
			c.files[original] = append(c.files[original], file{int32(row), old})
		}
	}
	if c.against() {
		add(c.old, true)
	}
	add(c.new, false)

	var onlyNew, both, onlyOld [][]file
	for _, files := range c.files {
		switch {
		case !files[0].old:
			onlyNew = append(onlyNew, files)
		case !files[len(files)-1].old:
			both = append(both, files)
		default:
			onlyOld = append(onlyOld, files)
		}
	}
	c.files, c.sought = slices.Concat(onlyNew, both, onlyOld), len(onlyNew)+len(both)
	if c.against() {
		c.filed = len(onlyNew)
	}
}

func (c *census) snapshot(f file) *index.Snapshot {
	if f.old {
		return c.old
	}
	return c.new
}

func (c *census) entry(f file) index.Entry { return c.snapshot(f).Entry(int(f.row)) }

// sketch copies, so that holding one sketch does not hold the block that it is in.
func (c *census) sketch(ctx context.Context, original int32) ([]byte, error) {
	f := c.files[original][0]
	stored, err := c.snapshot(f).Signature(ctx, measure.Sketches, int(f.row))
	return slices.Clone(stored), err
}

// preference orders originals as sketch.Preference does, and then by bytes, the most
// first. Of two alike, the old collection's is kept, and then the one with the lower key.
func (c *census) preference(verified []sketch.Pair) func(a, b int32) int {
	pixels, bytes := make([]int64, len(c.files)), make([]int64, len(c.files))
	for original, files := range c.files {
		entry := c.entry(files[0])
		pixels[original], bytes[original] = int64(entry.Width)*int64(entry.Height), entry.Size
	}
	return sketch.Preference(verified, func(original int32) int64 { return pixels[original] }, func(a, b int32) int {
		if order := cmp.Compare(bytes[b], bytes[a]); order != 0 {
			return order
		}
		if c.files[a][0].old != c.files[b][0].old {
			return cmp.Compare(b, a)
		}
		return cmp.Compare(c.files[a][0].row, c.files[b][0].row)
	})
}
