package decision

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/nearset-search/nearset/internal/store/index"
)

// Image is an indexed file that a decision is about.
type Image struct {
	Collection, Key string

	digest index.Digest
}

// pair is what a decision about the one file is stored under.
func (i Image) pair() index.Pair { return index.Pair{i.digest, IDOf(i.Collection, i.Key)} }

// Record stores a decision with a collection.
func Record(ctx context.Context, indexes *index.Library, collection string, kind Kind, images []Image) error {
	images, err := withDigests(ctx, indexes, images)
	if err != nil {
		return err
	}
	if kind == Agreed {
		return recordAgreement(ctx, indexes.Of(collection), images)
	}
	earlier, err := Load(ctx, indexes, collection)
	if err != nil {
		return err
	}
	c := changes{}
	switch kind {
	case Different:
		c.setApart(images)
	case KeepAll:
		for _, image := range images {
			c.mark(image, KeepAll)
		}
	case Keeper:
		c.clearMarks(earlier, images, Keeper)
		for _, image := range images[1:] {
			c[image.pair()] = nil
		}
		c.mark(images[0], Keeper)
	case Undecided:
		if err := clearAgreement(ctx, indexes.Of(collection), images); err != nil {
			return err
		}
		c.clearMarks(earlier, images, Keeper, KeepAll)
		if err := c.spareOtherFiles(ctx, indexes, images); err != nil {
			return err
		}
		c.clearDifferences(earlier, images)
	}
	return memoOf(indexes.Of(collection)).Put(ctx, c)
}

func withDigests(ctx context.Context, indexes *index.Library, images []Image) ([]Image, error) {
	images = slices.Clone(images)
	snapshots := map[string]*index.Snapshot{}
	for i, image := range images {
		if snapshots[image.Collection] == nil {
			snapshot, err := indexes.Of(image.Collection).Snapshot(ctx)
			if err != nil {
				return nil, err
			}
			snapshots[image.Collection] = snapshot
		}
		_, entry, err := snapshots[image.Collection].FindEntry(ctx, image.Key)
		if err != nil {
			return nil, err
		}
		images[i].digest = entry.Digest
	}
	return images, nil
}

// changes is records to store. A nil one is to be deleted.
type changes map[index.Pair][]byte

func (r record) encode() []byte {
	encoded, _ := json.Marshal(r) // it has only strings
	return encoded
}

func ordered(a, b index.Digest) index.Pair {
	if bytes.Compare(a[:], b[:]) > 0 {
		return index.Pair{b, a}
	}
	return index.Pair{a, b}
}

func (c changes) mark(image Image, kind Kind) {
	c[image.pair()] = record{Kind: kind, Collection: image.Collection}.encode()
}

// setApart keeps files with the same bytes, since their content cannot set them apart.
func (c changes) setApart(images []Image) {
	for i, a := range images {
		for _, b := range images[:i] {
			if a.digest == b.digest {
				c.mark(a, KeepAll)
				c.mark(b, KeepAll)
			} else {
				c[ordered(a.digest, b.digest)] = record{Kind: Different}.encode()
			}
		}
	}
}

func digestsOf(images []Image) map[index.Digest]bool {
	digests := map[index.Digest]bool{}
	for _, image := range images {
		digests[image.digest] = true
	}
	return digests
}

// clearMarks covers every file with the images' bytes, since any may have been renamed.
func (c changes) clearMarks(earlier *Set, images []Image, kinds ...Kind) {
	for digest := range digestsOf(images) {
		for _, mark := range earlier.Marks(digest) {
			if slices.Contains(kinds, mark.Kind) {
				c[index.Pair{digest, mark.File}] = nil
			}
		}
	}
}

// spareOtherFiles leaves the marks of files that were not named, and are still there.
func (c changes) spareOtherFiles(ctx context.Context, indexes *index.Library, named []Image) error {
	others := maps.Clone(c)
	collections := map[string]bool{}
	for _, image := range named {
		delete(others, image.pair())
		collections[image.Collection] = true
	}
	if len(others) == 0 {
		return nil
	}
	digests := digestsOf(named)
	for collection := range collections {
		snapshot, err := indexes.Of(collection).Snapshot(ctx)
		if err != nil {
			return err
		}
		for entry, err := range snapshot.Entries(ctx, 0, snapshot.Len()) {
			if err != nil {
				return err
			}
			if !digests[entry.Digest] {
				continue
			}
			pair := Image{collection, entry.Key, entry.Digest}.pair()
			if _, isOther := others[pair]; isOther {
				delete(c, pair)
			}
		}
	}
	return nil
}

// clearDifferences covers those among the images or, for a single image, all of its own.
func (c changes) clearDifferences(earlier *Set, images []Image) {
	digests := digestsOf(images)
	for digest := range digests {
		for other := range earlier.different[digest] {
			if digests[other] || len(images) == 1 {
				c[ordered(digest, other)] = nil
			}
		}
	}
}
