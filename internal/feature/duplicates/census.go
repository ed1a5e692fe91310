package duplicates

import (
	"cmp"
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

func (s scope) key() string { return s.Work + s.Checked.Manifest + s.Reference.Manifest }

type generation struct {
	Collection string `json:"collection"`
	Manifest   string `json:"manifest"`
}

// A side is one of a search's two collections, which may be the same.
type side uint8

const (
	checkedSide side = iota
	referenceSide
)

var bothSides = [...]side{checkedSide, referenceSide}

// row is an image. Without a reference, all are on the checked side.
type row struct {
	number int32
	side   side
}

const noContent = -1

type contentFacts struct {
	digest     index.Digest
	ids        [len(bothSides)]index.ID // of its first image on each side, or 0
	incomplete bool                     // it may lack its fingerprint
}

// census numbers the contents: the images with different bytes. Those that only the
// checked collection has come first, and those that only the reference has come last.
type census struct {
	checked, reference *index.Snapshot

	images   int     // of the checked collection
	rows     [][]row // by content
	contents []contentFacts

	// foundThrough has, for each side and row, the content that a search finds through that row.
	// Of the rows that have the same bytes, all but the first have noContent.
	foundThrough [len(bothSides)][]int32

	// The contents below queriesEnd are looked for among those from targetsStart on.
	queriesEnd, targetsStart int32
}

func (h *handlers) census(ctx context.Context, s scope) (*census, error) {
	return h.censuses.Load(ctx, s.key(), func() (_ *census, err error) {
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
	const bytesPerContent = 80
	return int64(len(c.rows)) * bytesPerContent
}

func (c *census) against() bool { return c.checked.Collection() != c.reference.Collection() }

// isOn is false of noContent. Without a reference, every content is on both sides.
func (c *census) isOn(side side, content int32) bool {
	if side == referenceSide {
		return content >= c.targetsStart
	}
	return content >= 0 && content < c.queriesEnd
}

// looksFor reports whether the search of one content can find another.
func (c *census) looksFor(query, target int32) bool {
	return c.isOn(checkedSide, query) && c.isOn(referenceSide, target)
}

// queries returns the contents that are looked for.
func (c *census) queries() []int32 {
	contents := make([]int32, c.queriesEnd)
	for i := range contents {
		contents[i] = int32(i)
	}
	return contents
}

// queriesAmong keeps those contents that are looked for, in order and once each.
func (c *census) queriesAmong(contents []int32) []int32 {
	return distinct(slices.DeleteFunc(contents, func(content int32) bool { return !c.isOn(checkedSide, content) }))
}

func (c *census) digestsOf(p alignedPair) index.Pair {
	return index.Pair{c.contents[p.A].digest, c.contents[p.B].digest}
}

func (c *census) snapshot(side side) *index.Snapshot {
	if side == referenceSide {
		return c.reference
	}
	return c.checked
}

func (c *census) count(ctx context.Context, passing bitset.Set) error {
	most := c.checked.Len()
	if c.against() {
		most += c.reference.Len()
	}
	c.rows = make([][]row, 0, most)
	c.contents = make([]contentFacts, 0, most)
	numbers := make(map[index.Digest]int32, most)
	if c.against() {
		if err := c.add(ctx, numbers, referenceSide, nil); err != nil {
			return err
		}
	}
	if err := c.add(ctx, numbers, checkedSide, passing); err != nil {
		return err
	}
	c.queriesEnd = int32(len(c.rows))
	if c.against() {
		c.putCheckedFirst()
	}
	c.foundThrough[checkedSide] = c.firstRows(checkedSide)
	c.foundThrough[referenceSide] = c.foundThrough[checkedSide]
	if c.against() {
		c.foundThrough[referenceSide] = c.firstRows(referenceSide)
	}
	return nil
}

// firstRows makes one side of foundThrough.
func (c *census) firstRows(side side) []int32 {
	contents := slices.Repeat([]int32{noContent}, c.snapshot(side).Len())
	for content, rows := range c.rows {
		if first := slices.IndexFunc(rows, func(r row) bool { return r.side == side }); first >= 0 {
			contents[rows[first].number] = int32(content)
		}
	}
	return contents
}

func (c *census) putCheckedFirst() {
	var onlyChecked, both, onlyReference []int
	for content, rows := range c.rows {
		switch {
		case rows[0].side == checkedSide:
			onlyChecked = append(onlyChecked, content)
		case rows[len(rows)-1].side == checkedSide:
			both = append(both, content)
		default:
			onlyReference = append(onlyReference, content)
		}
	}
	rows, contents := slices.Clone(c.rows), slices.Clone(c.contents)
	for to, from := range slices.Concat(onlyChecked, both, onlyReference) {
		c.rows[to], c.contents[to] = rows[from], contents[from]
	}
	c.targetsStart = int32(len(onlyChecked))
	c.queriesEnd = int32(len(onlyChecked) + len(both))
}

// add counts the passing images of one collection, or all of them if that is nil.
func (c *census) add(ctx context.Context, numbers map[index.Digest]int32, side side, passing bitset.Set) error {
	snapshot := c.snapshot(side)
	number := int32(-1)
	for entry, err := range snapshot.Entries(ctx, 0, snapshot.Len()) {
		if err != nil {
			return err
		}
		number++
		if passing != nil && !passing.Has(int(number)) {
			continue
		}
		content, known := numbers[entry.Digest]
		if !known {
			content = int32(len(c.rows))
			numbers[entry.Digest] = content
			c.rows = append(c.rows, nil)
			c.contents = append(c.contents, contentFacts{digest: entry.Digest})
		}
		facts := &c.contents[content]
		facts.ids[side] = cmp.Or(facts.ids[side], entry.ID)
		facts.incomplete = facts.incomplete || entry.Incomplete
		c.rows[content] = append(c.rows[content], row{number, side})
		if side == checkedSide {
			c.images++
		}
	}
	return nil
}

// fingerprints returns those of contents, in their order. One may be missing, and is then nil.
func (c *census) fingerprints(ctx context.Context, contents []int32) ([]*fingerprint.Fingerprint, error) {
	fingerprints := make([]*fingerprint.Fingerprint, len(contents))
	for _, side := range bothSides {
		var places, rows []int
		for place, content := range contents {
			if first := c.rows[content][0]; first.side == side {
				places = append(places, place)
				rows = append(rows, int(first.number))
			}
		}
		stored, err := copies.Fingerprints(ctx, c.snapshot(side), rows)
		if err != nil {
			return nil, err
		}
		for i, place := range places {
			fingerprints[place] = stored[i]
		}
	}
	return fingerprints, nil
}
