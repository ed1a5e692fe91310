// Package decision stores what users have decided about duplicates. It goes by the
// files' content, so that a decision survives renames and reindexing.
package decision

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/internal/store/index"
)

// Kind is what was decided. The values are stored.
type Kind string

// The kinds of decision.
const (
	Different Kind = "different" // no two of the images are the same picture
	KeepAll   Kind = "keep-all"  // none of the files is to be removed
	Keeper    Kind = "keeper"    // the first file is kept ahead of the others
	Agreed    Kind = "agreed"    // the files were looked at, and left as a search proposed
	Undecided Kind = "undecided" // takes back what was decided about the files; it is never stored
)

// FileID tells apart the files that have the same bytes, without keeping their names.
type FileID = index.Digest

// IDOf identifies a key.
func IDOf(collection, key string) FileID {
	sum := sha256.Sum256([]byte(collection + "/" + key))
	return FileID(sum[:])
}

// record is stored under two digests, the lower first, if it is Different, and
// otherwise under a digest and a FileID.
type record struct {
	Kind       Kind   `json:"as"`
	Collection string `json:"collection,omitempty"` // the file's
}

func memoOf(x index.Index) index.Memo { return x.Memo("decisions") }

// Mark is a decision about one file: KeepAll or Keeper.
type Mark struct {
	Kind       Kind
	Collection string
	File       FileID
}

// Set is the decisions of one or two collections.
type Set struct {
	// Checksum changes whenever they do. It is empty if there are none.
	Checksum string

	different map[index.Digest]map[index.Digest]bool
	marks     map[index.Digest][]Mark
}

// Load reads the decisions of collections. Where they disagree, the first one's hold.
func Load(ctx context.Context, indexes *index.Library, collections ...string) (*Set, error) {
	values := map[index.Pair][]byte{}
	for _, name := range slices.Backward(collections) {
		if name == "" {
			continue
		}
		own, err := memoOf(indexes.Of(name)).All(ctx)
		if err != nil {
			return nil, err
		}
		maps.Copy(values, own)
	}

	s := &Set{different: map[index.Digest]map[index.Digest]bool{}, marks: map[index.Digest][]Mark{}}
	var all []byte
	for _, pair := range slices.SortedFunc(maps.Keys(values), comparePairs) {
		var r record
		if err := json.Unmarshal(values[pair], &r); err != nil {
			return nil, fmt.Errorf("read a decision: %w", err)
		}
		if r.Kind == Different {
			s.setApart(pair[0], pair[1])
			s.setApart(pair[1], pair[0])
		} else {
			s.marks[pair[0]] = append(s.marks[pair[0]], Mark{Kind: r.Kind, Collection: r.Collection, File: pair[1]})
		}
		all = append(all, slices.Concat(pair[0][:], pair[1][:], values[pair])...)
	}
	if len(all) > 0 {
		s.Checksum = document.Sum(all)[:16]
	}
	return s, nil
}

func comparePairs(p, q index.Pair) int {
	if order := bytes.Compare(p[0][:], q[0][:]); order != 0 {
		return order
	}
	return bytes.Compare(p[1][:], q[1][:])
}

func (s *Set) setApart(a, b index.Digest) {
	if s.different[a] == nil {
		s.different[a] = map[index.Digest]bool{}
	}
	s.different[a][b] = true
}

// Different reports whether two images were decided to be different pictures.
func (s *Set) Different(a, b index.Digest) bool { return s.different[a][b] }

// HasDifferent reports whether an image was decided to be different from any other.
func (s *Set) HasDifferent(a index.Digest) bool { return len(s.different[a]) > 0 }

// MarkOf returns the decision about one file under its present key, or "".
func (s *Set) MarkOf(digest index.Digest, file FileID) Kind {
	for _, mark := range s.marks[digest] {
		if mark.File == file {
			return mark.Kind
		}
	}
	return ""
}

// Marks returns the decisions about the files that have a digest.
func (s *Set) Marks(digest index.Digest) []Mark { return s.marks[digest] }
