package duplicates

import (
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/base/bitset"
	"github.com/nearset-search/nearset/internal/engine/attribute"
	"github.com/nearset-search/nearset/internal/engine/copies"
	"github.com/nearset-search/nearset/internal/imaging/fingerprint"
	"github.com/nearset-search/nearset/internal/job/intermediate"
	"github.com/nearset-search/nearset/internal/store/index"
)

// scope names the generations that a job searches. They are the same unless the
// checked collection has a reference.
type scope struct {
	intermediate.Folder
	Checked   generation `json:"checked"`
	Reference generation `json:"reference"`
	Where     []string   `json:"where,omitempty"` // of the checked collection
}

type generation struct {
	Collection string `json:"collection"`
	Manifest   string `json:"manifest"`
}

// row is an image of the checked or the reference collection.
type row struct {
	number    int32
	reference bool
}

const noContent = -1

type contentFacts struct {
	digest index.Digest
	oldest index.ID // of its images
}

// census numbers the contents: the images with different bytes. Those that only the
// checked collection has come first, and those that only the reference has come last.
type census struct {
	checked, reference *index.Snapshot

	images   int     // of the checked collection
	rows     [][]row // by content
	contents []contentFacts

	// targets has, for each row of the reference, the content that is found through it.
	// Of the rows that have the same bytes, all but the first have noContent.
	targets []int32

	// completeBelow is an ID below which every image has its fingerprint.
	completeBelow index.ID

	// The contents below queriesEnd are looked for among those from targetsStart on.
	queriesEnd, targetsStart int
}

func (h *handlers) census(ctx context.Context, s scope) (*census, error) {
	return h.censuses.Load(ctx, s.Work+s.Checked.Manifest+s.Reference.Manifest, func() (_ *census, err error) {
		var c census
		if c.checked, err = h.indexes.Of(s.Checked.Collection).SnapshotAt(ctx, s.Checked.Manifest); err != nil {
			return nil, err
		}
		if c.reference, err = h.indexes.Of(s.Reference.Collection).SnapshotAt(ctx, s.Reference.Manifest); err != nil {
			return nil, err
		}
		passing, err := attribute.Filter(ctx, c.checked, s.Where)
		if err != nil {
			return nil, err
		}
		return &c, c.count(ctx, passing)
	})
}

func (c *census) size() int64 {
	const bytesPerContent = 64
	return int64(len(c.rows)) * bytesPerContent
}

func (c *census) against() bool { return c.checked.Collection() != c.reference.Collection() }

func (c *census) inBoth(content int32) bool {
	return c.against() && int(content) >= c.targetsStart && int(content) < c.queriesEnd
}

// queries returns the contents that are looked for.
func (c *census) queries() []int32 {
	contents := make([]int32, c.queriesEnd)
	for i := range contents {
		contents[i] = int32(i)
	}
	return contents
}

func (c *census) digestsOf(p alignedPair) index.Pair {
	return index.Pair{c.contents[p.A].digest, c.contents[p.B].digest}
}

func (c *census) snapshot(reference bool) *index.Snapshot {
	if reference {
		return c.reference
	}
	return c.checked
}

func (c *census) count(ctx context.Context, passing bitset.Set) error {
	c.completeBelow = c.checked.NextID()
	contents := make(map[index.Digest]int32, c.checked.Len())
	if c.against() {
		if err := c.add(ctx, contents, true, nil); err != nil {
			return err
		}
	}
	if err := c.add(ctx, contents, false, passing); err != nil {
		return err
	}
	c.queriesEnd = len(c.rows)
	if c.against() {
		c.putCheckedFirst()
	}
	c.targets = slices.Repeat([]int32{noContent}, c.reference.Len())
	for content := c.targetsStart; content < len(c.rows); content++ {
		c.targets[c.rows[content][0].number] = int32(content)
	}
	return nil
}

func (c *census) putCheckedFirst() {
	var onlyChecked, both, onlyReference []int
	for content, rows := range c.rows {
		switch {
		case !rows[0].reference:
			onlyChecked = append(onlyChecked, content)
		case !rows[len(rows)-1].reference:
			both = append(both, content)
		default:
			onlyReference = append(onlyReference, content)
		}
	}
	rows, contents := slices.Clone(c.rows), slices.Clone(c.contents)
	for to, from := range slices.Concat(onlyChecked, both, onlyReference) {
		c.rows[to], c.contents[to] = rows[from], contents[from]
	}
	c.targetsStart = len(onlyChecked)
	c.queriesEnd = len(onlyChecked) + len(both)
}

// add counts the passing images of one collection, or all of them if that is nil.
func (c *census) add(ctx context.Context, contents map[index.Digest]int32, reference bool, passing bitset.Set) error {
	snapshot := c.snapshot(reference)
	number := int32(-1)
	for entry, err := range snapshot.Entries(ctx, 0, snapshot.Len()) {
		if err != nil {
			return err
		}
		number++
		if passing != nil && !passing.Has(int(number)) {
			continue
		}
		content, known := contents[entry.Digest]
		if !known {
			content = int32(len(c.rows))
			contents[entry.Digest] = content
			c.rows = append(c.rows, nil)
			c.contents = append(c.contents, contentFacts{entry.Digest, entry.ID})
		}
		c.contents[content].oldest = min(c.contents[content].oldest, entry.ID)
		if entry.Incomplete {
			c.completeBelow = min(c.completeBelow, entry.ID)
		}
		c.rows[content] = append(c.rows[content], row{number, reference})
		if !reference {
			c.images++
		}
	}
	return nil
}

// fingerprints returns those of contents, in their order. One may be missing, and is then nil.
func (c *census) fingerprints(ctx context.Context, contents []int32) ([]*fingerprint.Fingerprint, error) {
	fingerprints := make([]*fingerprint.Fingerprint, len(contents))
	for _, reference := range []bool{false, true} {
		var places, rows []int
		for place, content := range contents {
			if first := c.rows[content][0]; first.reference == reference {
				places = append(places, place)
				rows = append(rows, int(first.number))
			}
		}
		stored, err := copies.Fingerprints(ctx, c.snapshot(reference), rows)
		if err != nil {
			return nil, err
		}
		for i, place := range places {
			fingerprints[place] = stored[i]
		}
	}
	return fingerprints, nil
}
