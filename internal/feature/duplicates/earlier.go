package duplicates

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/imaging/fingerprint"
	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/storage"
)

// coverage is the note that says which images a memo of aligned pairs is complete for.
type coverage struct {
	Column    string      `json:"column"`
	Checked   coveredSide `json:"checked"`
	Reference coveredSide `json:"reference"`

	// Checksum is that of the memo's pairs. If another job or forget has changed them, the search starts afresh.
	Checksum uint64 `json:"checksum"`
}

// coveredSide is the images of one collection that were searched.
type coveredSide struct {
	Identity string   `json:"identity"` // the index's
	NextID   index.ID `json:"next_id"`
	IDs      []byte   `json:"ids"` // ascending; each is a varint of the step from the last
}

func coverSide(c *census, side side) coveredSide {
	var ids []index.ID
	for _, facts := range c.contents {
		if id := facts.ids[side]; id != 0 && !facts.incomplete {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	covered := coveredSide{Identity: c.snapshot(side).Identity, NextID: c.snapshot(side).NextID()}
	var last index.ID
	for _, id := range ids {
		covered.IDs = binary.AppendUvarint(covered.IDs, uint64(id-last))
		last = id
	}
	return covered
}

// uncovered returns those of a side's contents that were not searched.
func (covered coveredSide) uncovered(c *census, side side) (contents []int32) {
	var ids []index.ID
	// An index that was made again, or has fallen back a generation, gives its IDs to other images.
	if snapshot := c.snapshot(side); covered.Identity == snapshot.Identity && covered.NextID <= snapshot.NextID() {
		var id index.ID
		for data := covered.IDs; len(data) > 0; {
			step, size := binary.Uvarint(data)
			id += index.ID(step)
			ids = append(ids, id)
			data = data[max(size, 1):]
		}
	}
	for content, facts := range c.contents {
		if _, searched := slices.BinarySearch(ids, facts.ids[side]); !searched && c.isOn(side, int32(content)) {
			contents = append(contents, int32(content))
		}
	}
	return contents
}

// earlier is what a search left for the next: a memo of its aligned pairs, and a note of the same name.
type earlier struct {
	name   string
	stored map[index.Pair][]byte
	note   coverage // empty if stored is of no use
}

// earlierName gives a collection one record for each reference, and one more for all searches with a filter.
func earlierName(c *census, filtered bool) string {
	name := "aligned"
	if filtered {
		name += "-filtered"
	}
	if c.against() {
		name += "-against-" + c.reference.Collection()
	}
	return name
}

func checksumOf(pairs map[index.Pair][]byte) (sum uint64) {
	for pair := range pairs {
		sum += xxhash.Sum64(slices.Concat(pair[0][:], pair[1][:]))
	}
	return sum
}

func recallEarlier(ctx context.Context, x index.Index, name string) (e earlier, err error) {
	e.name = name
	if e.stored, err = x.Memo(name).All(ctx); err != nil {
		return e, err
	}
	note, err := document.Read[coverage](ctx, x.Store(), x.NoteKey(name))
	if errors.Is(err, storage.ErrNotFound) || index.IsDamage(err) {
		return e, nil
	}
	if note.Column == measure.Fingerprints.ID && note.Checksum == checksumOf(e.stored) {
		e.note = note
	}
	return e, err
}

// resumption is what is left of an earlier search.
type resumption struct {
	aligned []alignedPair

	// queries are new, or have lost a partner. targets are those of the reference that are new.
	queries, targets []int32
}

func (r resumption) work() int { return len(r.queries) + len(r.targets) }

func (e earlier) resume(c *census) resumption {
	r := resumption{queries: e.note.Checked.uncovered(c, checkedSide)}
	if c.against() {
		r.targets = e.note.Reference.uncovered(c, referenceSide)
	}
	numbers := map[index.Digest]int32{}
	for pair := range e.stored {
		numbers[pair[0]] = noContent
		numbers[pair[1]] = noContent
	}
	for content, facts := range c.contents {
		if _, wanted := numbers[facts.digest]; wanted {
			numbers[facts.digest] = int32(content)
		}
	}
	for pair, value := range e.stored {
		p := alignedPair{A: numbers[pair[0]], B: numbers[pair[1]]}
		_, err := binary.Decode(value, binary.LittleEndian, &p.Match)
		if err == nil && (c.looksFor(p.A, p.B) || c.looksFor(p.B, p.A)) {
			r.aligned = append(r.aligned, p)
		} else {
			r.queries = append(r.queries, p.A, p.B)
		}
	}
	r.queries = c.queriesAmong(r.queries)
	if !c.against() {
		r.targets = r.queries
	}
	return r
}

// replace leaves all the aligned pairs of a search for the next. It writes only what has changed.
func (e earlier) replace(ctx context.Context, c *census, aligned []alignedPair) error {
	current := make(map[index.Pair][]byte, len(aligned))
	changes := map[index.Pair][]byte{}
	for _, p := range aligned {
		pair := c.digestsOf(p)
		current[pair], _ = binary.Append(make([]byte, 0, binary.Size(fingerprint.Match{})), binary.LittleEndian, p.Match) // its size is fixed
		if !slices.Equal(current[pair], e.stored[pair]) {
			changes[pair] = current[pair]
		}
	}
	for pair := range e.stored {
		if current[pair] == nil {
			changes[pair] = nil
		}
	}
	x := c.checked.Index()
	if err := x.Memo(e.name).Put(ctx, changes); err != nil {
		return err
	}
	note := coverage{Column: measure.Fingerprints.ID, Checked: coverSide(c, checkedSide), Checksum: checksumOf(current)}
	if c.against() {
		note.Reference = coverSide(c, referenceSide)
	}
	return document.Write(ctx, x.Store(), x.NoteKey(e.name), note)
}
