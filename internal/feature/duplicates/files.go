package duplicates

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/copies"
	"github.com/nearset-search/nearset/internal/engine/source"
	"github.com/nearset-search/nearset/internal/store/decision"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/storage"
	"github.com/nearset-search/nearset/tasks"
)

// file is an indexed image that may belong to a group, as it now is in its source.
type file struct {
	index.Entry
	collection, source string

	changed  bool // or deleted, since it was indexed
	readable bool // and so identity is known
	identity storage.Identity

	editedUnseen bool // it has changed, and only its bytes show that

	// sameFile stands for all the keys of its content that lead to this one file, by
	// hard links, a second mount or another collection. It is one of them.
	sameFile *file

	reference       bool // it was found through the collection that is checked against
	withinReference bool // it was not, but that collection holds it too
	protected       bool
	preference      int // the place of its prefix among the preferred ones
	inBin           bool
	namedAsCopy     bool
	mark            decision.Kind // KeepAll, Keeper or none
}

func (f *file) pixels() int64 { return int64(f.Width) * int64(f.Height) }

func (f *file) path() string { return strings.TrimSuffix(f.source, "/") + "/" + f.Key }

func (f *file) toLookAt() copies.File {
	return copies.File{Source: f.source, Key: f.Key, Bytes: f.Size, Digest: f.Digest}
}

// content is the files that have the same bytes, in the keeper's order.
type content struct {
	place int32 // among the search's contents, which are in the order of compareUnseen
	files []*file
}

func (c *content) first() *file { return c.files[0] }

func (c *content) inReference() bool {
	return slices.ContainsFunc(c.files, func(f *file) bool { return f.reference })
}

// inventory is the contents that have several files or are in an aligned pair.
type inventory struct {
	byID     map[int32]*content // by their numbers in the census; none is empty
	ordered  []*content
	changed  int
	warnings []string
}

// takeInventory checks each file that may be reported against its source.
func (h *handlers) takeInventory(ctx context.Context, c *census, aligned []alignedPair, request tasks.DuplicatesRequest, decided *decision.Set) (*inventory, error) {
	inv := &inventory{byID: map[int32]*content{}}
	for _, p := range aligned {
		inv.byID[p.A] = &content{}
		inv.byID[p.B] = &content{}
	}
	for id, rows := range c.rows {
		if len(rows) > 1 && c.looksFor(int32(id), int32(id)) {
			inv.byID[int32(id)] = &content{}
		}
	}
	for _, side := range bothSides {
		files, err := inv.readEntries(ctx, c, side)
		if err != nil {
			return nil, err
		}
		if err := inv.identify(ctx, h.Loader, files); err != nil {
			return nil, err
		}
		for _, f := range files {
			f.applyWishes(request)
		}
	}

	for id, twins := range inv.byID {
		indexed := len(twins.files)
		twins.files = slices.DeleteFunc(twins.files, func(f *file) bool { return f.changed })
		inv.changed += indexed - len(twins.files)
		if len(twins.files) == 0 {
			delete(inv.byID, id)
			continue
		}
		twins.findSameFiles()
		twins.applyMarks(decided)
		inv.ordered = append(inv.ordered, twins)
	}
	slices.SortFunc(inv.ordered, func(a, b *content) int { return compareUnseen(a.first(), b.first()) })
	for place, twins := range inv.ordered {
		twins.place = int32(place)
	}
	return inv, nil
}

// pairs returns the aligned pairs whose contents are both still there, the likelier keeper first.
func (inv *inventory) pairs(aligned []alignedPair) (pairs []scoredPair) {
	for _, p := range aligned {
		a, b := inv.byID[p.A], inv.byID[p.B]
		if a == nil || b == nil {
			continue
		}
		if b.place < a.place {
			a, b = b, a
		}
		pairs = append(pairs, scoredPair{contentPair{a, b}, p.Match})
	}
	return pairs
}

// readEntries adds one collection's files to their contents, and returns them.
func (inv *inventory) readEntries(ctx context.Context, c *census, side side) ([]*file, error) {
	owners := map[int]*content{}
	var rows []int
	for id, twins := range inv.byID {
		for _, r := range c.rows[id] {
			if r.side == side {
				owners[int(r.number)] = twins
				rows = append(rows, int(r.number))
			}
		}
	}
	slices.Sort(rows)
	snapshot := c.snapshot(side)
	entries, err := snapshot.EntriesAt(ctx, rows)
	if err != nil {
		return nil, err
	}
	files := make([]*file, len(rows))
	for i, entry := range entries {
		files[i] = &file{Entry: entry, collection: snapshot.Collection(), source: snapshot.Source, reference: side == referenceSide}
		owners[rows[i]].files = append(owners[rows[i]].files, files[i])
	}
	return files, nil
}

// identify looks for the files of one collection in its source. If that is out of
// reach, as an unplugged disk is, the files are still reported, but are not readable.
func (inv *inventory) identify(ctx context.Context, loader *source.Loader, files []*file) error {
	if len(files) == 0 {
		return nil
	}
	src, err := loader.Open(ctx, files[0].source)
	if err == nil {
		err = src.Check(ctx)
	}
	if problem.Is(err) {
		inv.warnings = append(inv.warnings, fmt.Sprintf("the files of %s cannot be checked, so only identical ones are found and none is removable: %v", files[0].collection, err))
		return nil
	}
	if err != nil {
		return err
	}
	err = src.Each(ctx, len(files), func(ctx context.Context, i int) error {
		f := files[i]
		identity, err := src.Identify(ctx, f.Key)
		switch {
		case errors.Is(err, storage.ErrNotFound), errors.Is(err, storage.ErrLink):
			f.changed = true
		case errors.Is(err, storage.ErrDenied), errors.Is(err, storage.ErrRefused):
			// It is reported, but is not readable.
		case err != nil:
			return err
		default:
			f.identity = identity
			f.readable = true
			f.changed = identity.Version != f.Version
			return f.checkPresumed(ctx, src)
		}
		return nil
	})
	for _, f := range files {
		if f.editedUnseen {
			inv.warnings = append(inv.warnings, fmt.Sprintf("%q was edited, but kept its size and time; index %s with that as --key", f.Key, f.collection))
		}
	}
	return err
}

// checkPresumed reads a file whose content the index has taken on trust, since someone may delete by it.
func (f *file) checkPresumed(ctx context.Context, src source.Source) error {
	if f.changed || !f.Presumed {
		return nil
	}
	err := src.Fetch(ctx, source.Listed(f.identity.Object), func(_ context.Context, data []byte, _ source.Object) error {
		f.editedUnseen = index.DigestOf(data) != f.Digest
		f.changed = f.editedUnseen
		return nil
	})
	if _, unusable := errors.AsType[*source.Unusable](err); unusable {
		f.readable = false
		return nil
	}
	return err
}

func (f *file) applyWishes(request tasks.DuplicatesRequest) {
	starts := func(prefix string) bool { return strings.HasPrefix(f.Key, prefix) }
	f.protected = slices.ContainsFunc(request.Protect, starts)
	f.preference = slices.IndexFunc(request.Prefer, starts)
	if f.preference < 0 {
		f.preference = len(request.Prefer)
	}
	f.inBin = source.InBin(f.path())
	f.namedAsCopy = namedAsCopy(f.Key)
}

// findSameFiles sets sameFile, and drops the keys that only repeat a file because one
// collection lies within the other.
func (c *content) findSameFiles() {
	distinct := map[uint64][]*file{}
	names := map[*file][]*file{}
	for _, f := range c.files {
		f.sameFile = f
		if !f.readable {
			continue
		}
		hash := f.identity.Hash()
		if at := slices.IndexFunc(distinct[hash], func(other *file) bool { return f.identity.SameFile(other.identity) }); at >= 0 {
			f.sameFile = distinct[hash][at]
		} else {
			distinct[hash] = append(distinct[hash], f)
		}
		names[f.sameFile] = append(names[f.sameFile], f)
	}
	repeated := map[*file]bool{}
	for _, keys := range names {
		markRepeats(keys, repeated)
	}
	c.files = slices.DeleteFunc(c.files, func(f *file) bool { return repeated[f] })
}

// markRepeats takes keys that lead to one file. A name of it that both collections hold
// is left to the inner collection, in which its key is shorter.
func markRepeats(keys []*file, repeated map[*file]bool) {
	nameOf := func(f *file) string {
		if f.identity.Links == 1 {
			return "" // its only name, whatever the mount
		}
		return f.path()
	}
	inReference := map[string]*file{}
	for _, f := range keys {
		if f.reference {
			inReference[nameOf(f)] = f
		}
	}
	for _, f := range keys {
		switch theirs := inReference[nameOf(f)]; {
		case f.reference || theirs == nil:
		case len(f.Key) < len(theirs.Key):
			repeated[theirs] = true
			f.withinReference = true
		default:
			repeated[f] = true
		}
	}
}

// applyMarks gives the files their decisions, and sorts them. A decision whose key has
// been renamed passes to the first file of the same bytes that has none.
func (c *content) applyMarks(decided *decision.Set) {
	slices.SortFunc(c.files, compareTwins)
	marks := decided.Marks(c.first().Digest)
	if len(marks) == 0 {
		return
	}
	byKey := map[decision.FileID]*file{}
	for _, f := range c.files {
		byKey[decision.IDOf(f.collection, f.Key)] = f
	}
	renamed := map[string][]decision.Kind{} // by collection
	for _, mark := range marks {
		if f, found := byKey[mark.File]; found {
			f.mark = mark.Kind
		} else {
			renamed[mark.Collection] = append(renamed[mark.Collection], mark.Kind)
		}
	}
	for _, f := range c.files {
		if kinds := renamed[f.collection]; f.mark == "" && len(kinds) > 0 {
			f.mark = kinds[0]
			renamed[f.collection] = kinds[1:]
		}
	}
	slices.SortFunc(c.files, compareTwins)
}
