package reindex

import (
	"context"
	"errors"
	"path"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/nearset-search/nearset/internal/engine/source"
	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/store/index"
)

func entryOf(object source.Object) index.Entry {
	return index.Entry{
		Key: object.Key, Version: object.Version, Size: object.Size, Modified: object.Modified,
		FileStamp: xxhash.Sum64String(object.Content), Access: object.Access,
	}
}

// seemsSame reports whether nothing in a listing speaks against an object having an entry's
// content. It proves nothing: an edit in place may have restored the modification time.
func seemsSame(entry index.Entry, object source.Object) bool {
	return entry.Size == object.Size && (entry.FileStamp == 0 || entry.FileStamp == entryOf(object).FileStamp)
}

// onlyAccessChanged reports whether new permissions account for a file's new version.
func onlyAccessChanged(entry index.Entry, object source.Object) bool {
	return entry.FileStamp != 0 && entry.Access != object.Access && seemsSame(entry, object)
}

// copiedWithItsTime reports whether a file of a source that has moved to another disk is an
// entry's. Archives and some disks keep only whole seconds, in which files may well agree.
func copiedWithItsTime(entry index.Entry, object source.Object) bool {
	return entry.Size == object.Size && entry.Modified.Equal(object.Modified) && object.Modified.Nanosecond() != 0
}

// sizeFilter may take a size for one of the index's, but misses none that is.
type sizeFilter []uint64

const sizeFilterBits = 1 << 24

func (f sizeFilter) place(size int64) (word int, bit uint64) {
	n := uint64(size) % sizeFilterBits
	return int(n / 64), 1 << (n % 64)
}

// mayHaveMoved reports whether the base has an entry of some size. If not, an object of
// that size can be signed before the listing has shown what is gone.
func (u *update) mayHaveMoved(ctx context.Context, size int64) (bool, error) {
	if len(u.base.Layers) == 0 {
		return false, nil
	}
	if u.sizes == nil {
		u.sizes = make(sizeFilter, sizeFilterBits/64)
		for entry, err := range u.job.entries(ctx, u.base.Layers) {
			if err != nil {
				return false, err
			}
			word, bit := u.sizes.place(entry.Size)
			u.sizes[word] |= bit
		}
	}
	word, bit := u.sizes.place(size)
	return u.sizes[word]&bit != 0, nil
}

// findMoves pairs the held objects with the entries that are gone, each at most once: first by
// their versions, then by their inodes, and then by reading those that still have a partner of their size.
func (u *update) findMoves(ctx context.Context) error {
	if len(u.gone) == 0 {
		return nil
	}
	type stamp struct {
		size    int64
		version string
		file    uint64
	}
	const hashLength = 32 // a shorter ETag may be a time or a counter, which other keys have too
	pairMoves(u, contentProven,
		func(old *stored) stamp { return stamp{size: old.Size, version: old.Version} },
		func(c *change) stamp { return stamp{size: c.Size, version: c.Version} },
		func(_ *stored, c *change) bool { return u.job.source.IsFolder() || len(c.Version) >= hashLength })
	pairMoves(u, contentUnproven,
		func(old *stored) stamp { return stamp{size: old.Size, file: old.FileStamp} },
		func(c *change) stamp { return stamp{size: c.Size, file: entryOf(c.Object).FileStamp} },
		func(*stored, *change) bool { return u.job.source.IsFolder() })

	digests, err := u.readDigests(ctx)
	if err != nil || len(digests) == 0 {
		return err
	}
	pairMoves(u, contentProven,
		func(old *stored) index.Digest { return old.Digest },
		func(c *change) index.Digest { return digests[c] },
		func(old *stored, c *change) bool { return old.State == index.Image && digests[c] != c.before.Digest })
	return nil
}

// Whether a trait that an entry and an object share proves that they have the same content.
const (
	contentProven   = true
	contentUnproven = false
)

// pairMoves pairs entries and objects that have the same trait, if it is enough. Of several
// identical files, it pairs those of one name first, so that each keeps its own attributes.
func pairMoves[Trait comparable](u *update, proven bool, ofOld func(*stored) Trait, ofNew func(*change) Trait, enough func(*stored, *change) bool) {
	type namedTrait struct {
		trait Trait
		name  string
	}
	for _, nameOf := range []func(key string) string{path.Base, func(string) string { return "" }} {
		unpaired := map[namedTrait][]*stored{}
		for _, old := range u.gone {
			if !old.moved && old.isSettled() {
				trait := namedTrait{ofOld(old), nameOf(old.Key)}
				unpaired[trait] = append(unpaired[trait], old)
			}
		}
		for _, c := range u.held {
			trait := namedTrait{ofNew(c), nameOf(c.Key)}
			if olds := unpaired[trait]; len(olds) > 0 && c.mayBeMove() && enough(olds[0], c) {
				c.movedFrom = olds[0]
				c.same = proven
				olds[0].moved = true
				unpaired[trait] = olds[1:]
			}
		}
	}
}

func (c *change) mayBeMove() bool {
	inPlace := c.same || c.before.isSettled() && c.before.FileStamp == entryOf(c.Object).FileStamp
	return !inPlace && c.movedFrom == nil && !c.misnamed && c.Version != ""
}

const digestPart runner.PartType[digestInput, []index.Digest] = "nearset:index:digest"

type digestInput struct {
	Source  string          `json:"source"`
	Objects []source.Object `json:"objects"`
}

// readDigests has the held objects read that are the size of an image that is gone.
func (u *update) readDigests(ctx context.Context) (map[*change]index.Digest, error) {
	sizes := map[int64]bool{}
	for _, old := range u.gone {
		if !old.moved && old.State == index.Image {
			sizes[old.Size] = true
		}
	}
	wanted := slices.DeleteFunc(slices.Clone(u.held), func(c *change) bool { return !c.mayBeMove() || !sizes[c.Size] })
	digests := map[*change]index.Digest{}
	for batch := range slices.Chunk(wanted, firstBatch) {
		input := digestInput{Source: u.job.collection.Source}
		for _, c := range batch {
			input.Objects = append(input.Objects, c.Object)
		}
		err := runner.Spawn(ctx, u.batches.group, digestPart, input, func(output []index.Digest) error {
			for i, digest := range output {
				digests[batch[i]] = digest
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return digests, u.batches.group.Wait(ctx)
}

// digest gives zero for an object that cannot be read, or is no longer as it was listed.
func (h handlers) digest(ctx context.Context, input digestInput) ([]index.Digest, error) {
	images, err := h.Loader.Open(ctx, input.Source)
	if err != nil {
		return nil, err
	}
	digests := make([]index.Digest, len(input.Objects))
	return digests, images.Each(ctx, len(digests), func(ctx context.Context, i int) error {
		err := images.Fetch(ctx, input.Objects[i], func(_ context.Context, data []byte, now source.Object) error {
			if now.Version == input.Objects[i].Version {
				digests[i] = index.DigestOf(data)
			}
			return nil
		})
		if _, unusable := errors.AsType[*source.Unusable](err); unusable {
			return nil
		}
		return err
	})
}
