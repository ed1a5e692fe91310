package copies

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/imaging/fingerprint"
	"github.com/nearset-search/nearset/internal/store/index"
)

// WritePostings stores what lists a segment's images: the words of their fingerprints, and their digests.
func WritePostings(ctx context.Context, x index.Index, segment index.Segment) (*index.Postings, error) {
	var words []index.Word
	return x.WritePostings(ctx, segment, measure.Fingerprints.ID, func(digest index.Digest, stored []byte) []index.Word {
		words = append(words[:0], wordOf(digest))
		if loaded, ok := fingerprint.Load(stored); ok {
			for _, word := range loaded.Words() {
				words = append(words, index.Word(word))
			}
		}
		return words
	})
}

func wordOf(digest index.Digest) index.Word {
	return index.Word{List: binary.LittleEndian.Uint32(digest[:]) % fingerprint.Lists, Code: binary.LittleEndian.Uint32(digest[4:])}
}

// RequireFingerprints refuses a generation that an index job has yet to give fingerprints.
func RequireFingerprints(collection string, manifest index.Manifest) error {
	if manifest.Images > 0 && !slices.Contains(index.IDs(manifest.Columns), measure.Fingerprints.ID) {
		return problem.Conflict("collection %s was indexed by another version of nearset; reindex it", collection)
	}
	return nil
}

// Fingerprints returns those of some rows. That of an image which could not be read for one is nil.
func Fingerprints(ctx context.Context, snapshot *index.Snapshot, rows []int) ([]*fingerprint.Fingerprint, error) {
	stored, err := snapshot.SignaturesAt(ctx, measure.Fingerprints, rows)
	if err != nil {
		return nil, err
	}
	fingerprints := make([]*fingerprint.Fingerprint, len(rows))
	for i, data := range stored {
		fingerprints[i], _ = fingerprint.Load(data)
	}
	return fingerprints, nil
}
