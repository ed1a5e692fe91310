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

// alignedName is that of the memo of a collection's aligned pairs, and of the note on them.
const alignedName = "aligned"

// coverage is the note that says what the memo is complete for.
type coverage struct {
	Identity string   `json:"identity"` // the index's
	Column   string   `json:"column"`
	Below    index.ID `json:"below"` // every image with a lower ID has been looked up

	// Checksum is that of the memo's pairs. If another job or forget has changed them, the search starts afresh.
	Checksum uint64 `json:"checksum"`
}

// earlier is what the last search of a whole collection left for the next.
type earlier struct {
	stored map[index.Pair][]byte
	below  index.ID // 0 if stored is of no use
}

func checksumOf(pairs map[index.Pair][]byte) (sum uint64) {
	for pair := range pairs {
		sum += xxhash.Sum64(slices.Concat(pair[0][:], pair[1][:]))
	}
	return sum
}

func recallEarlier(ctx context.Context, snapshot *index.Snapshot) (e earlier, err error) {
	x := snapshot.Index()
	if e.stored, err = x.Memo(alignedName).All(ctx); err != nil {
		return e, err
	}
	note, err := document.Read[coverage](ctx, x.Store(), x.NoteKey(alignedName))
	if errors.Is(err, storage.ErrNotFound) || index.IsDamage(err) {
		return e, nil
	}
	sameIndex := note.Identity == snapshot.Identity && note.Column == measure.Fingerprints.ID && note.Below <= snapshot.NextID()
	if sameIndex && note.Checksum == checksumOf(e.stored) {
		e.below = note.Below
	}
	return e, err
}

// apply returns the pairs whose contents are both still there, and the contents that are new or have lost a partner.
func (e earlier) apply(c *census) (kept []alignedPair, unsettled []int32) {
	numbers := map[index.Digest]int32{}
	for pair := range e.stored {
		numbers[pair[0]], numbers[pair[1]] = noContent, noContent
	}
	for content, facts := range c.contents {
		if _, wanted := numbers[facts.digest]; wanted {
			numbers[facts.digest] = int32(content)
		}
		if facts.oldest >= e.below {
			unsettled = append(unsettled, int32(content))
		}
	}
	for pair, value := range e.stored {
		p := alignedPair{A: numbers[pair[0]], B: numbers[pair[1]]}
		_, err := binary.Decode(value, binary.LittleEndian, &p.Match)
		if err == nil && p.A != noContent && p.B != noContent {
			kept = append(kept, p)
		} else {
			unsettled = append(unsettled, p.A, p.B)
		}
	}
	return kept, distinct(slices.DeleteFunc(unsettled, func(content int32) bool { return content == noContent }))
}

// replace leaves all the aligned pairs of a collection for the next search. It writes only what has changed.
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
	if err := x.Memo(alignedName).Put(ctx, changes); err != nil {
		return err
	}
	note := coverage{Identity: c.checked.Identity, Column: measure.Fingerprints.ID, Below: c.completeBelow, Checksum: checksumOf(current)}
	return document.Write(ctx, x.Store(), x.NoteKey(alignedName), note)
}
