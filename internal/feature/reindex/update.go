package reindex

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/nearset-search/nearset/internal/engine/source"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// update compares a source with a generation, and has the difference signed.
type update struct {
	job      *job
	base     index.Manifest
	columns  []index.Column
	computed []string // the IDs of the columns that users did not give
	adds     bool     // base lacks one of them

	batches   *batcher
	held      []*change // until the listing has ended: out of order, or perhaps moved
	gone      []*stored // in key order
	sizes     sizeFilter
	resized   int // images whose keys now have files of another size
	forgotten index.Forgotten

	fresh           []index.Layer // what the update has written
	result          tasks.IndexResult
	images, skipped int // in the next generation
	denied          int
	refused         int // objects with forgotten content
}

// stored is the newest entry of a key in the base. It is Removed if there is none.
type stored struct {
	index.Entry
	at    index.Location
	moved bool
}

var notStored = stored{Entry: index.Entry{State: index.Removed}}

func storedAtCursor(cursor *index.Cursor) stored {
	return stored{Entry: cursor.Entry(), at: cursor.Location()}
}

// isSettled reports whether the entry holds for as long as the content is the same. What
// format 1 skipped, which has no FileStamp, is tried once more with today's decoders.
func (s *stored) isSettled() bool {
	return s.State == index.Image || (s.State == index.Skipped && s.FileStamp != 0)
}

// change is a listed object that needs a new row. Its fields are those of an item.
type change struct {
	source.Object
	before    stored
	movedFrom *stored
	same      bool
	presumed  bool
	misnamed  bool
}

func newUpdate(j *job, base index.Manifest, columns []index.Column) *update {
	u := &update{job: j, base: base.Keeping(index.IDs(columns)), columns: columns}
	for _, column := range columns {
		if column.Given == "" {
			u.computed = append(u.computed, column.ID)
			u.adds = u.adds || !slices.Contains(index.IDs(base.Columns), column.ID)
		}
	}
	return u
}

func (u *update) sourceMoved() bool { return u.base.Source != u.job.collection.Source }

// ofSource walks the listing and the index side by side. Nothing is removed until
// the listing has ended well.
func (u *update) ofSource(ctx context.Context) error {
	if err := u.begin(ctx, len(u.job.listing.remembered)); err != nil {
		return err
	}
	cursor := u.job.writer.Cursor(ctx, u.base.Layers)
	if err := cursor.Seek(""); err != nil {
		return err
	}
	walk := walk{cursor: cursor, unlisted: map[string]stored{}}
	highest := ""
	for object, err := range u.job.listing.all(ctx, false) {
		if err != nil {
			return err
		}
		listed := asChange(object)
		if listed.Key == highest {
			continue
		}
		if listed.before, err = walk.to(listed.Key); err != nil {
			return err
		}
		if err := u.consider(ctx, listed, listed.Key > highest); err != nil {
			return err
		}
		highest = max(highest, listed.Key)
	}
	if _, err := walk.to("\xff"); err != nil { // past all text
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(walk.unlisted)) {
		old := walk.unlisted[key]
		if u.job.listing.unreadable(key) && !u.job.listing.excludes(key) {
			u.keepUnlisted(old)
		} else {
			u.gone = append(u.gone, &old)
		}
	}
	u.result.Excluded = u.job.listing.omitted.Excluded
	return u.finish(ctx)
}

// keepUnlisted keeps an entry of a folder that could not be listed.
func (u *update) keepUnlisted(old stored) {
	if u.lacksAColumn(old) {
		object := source.Object{Key: old.Key, Size: old.Size, Version: old.Version, Access: old.Access, Modified: old.Modified}
		u.held = append(u.held, &change{Object: object, before: old, same: true})
	} else {
		u.countAsItIs(old)
	}
}

// walk follows a listing through the index.
type walk struct {
	cursor   *index.Cursor
	unlisted map[string]stored // those that it has passed over
}

// to returns the entry of a key.
func (w walk) to(key string) (stored, error) {
	for w.cursor.Valid() {
		entry := storedAtCursor(w.cursor)
		if entry.Key > key {
			break
		}
		if err := w.cursor.Next(); err != nil || entry.Key == key {
			return entry, err
		}
		if entry.State != index.Removed {
			w.unlisted[entry.Key] = entry
		}
	}
	entry, passed := w.unlisted[key]
	if !passed {
		return notStored, nil
	}
	delete(w.unlisted, key)
	return entry, nil
}

// ofKeys looks only at some keys.
func (u *update) ofKeys(ctx context.Context, keys []string) error {
	keys = slices.Compact(slices.Sorted(slices.Values(keys)))
	if err := u.begin(ctx, 0); err != nil {
		return err
	}
	present, err := u.job.source.Look(ctx, keys)
	if err != nil {
		return err
	}
	u.images = u.base.Images
	u.skipped = u.base.Skipped
	cursor := u.job.writer.Cursor(ctx, u.base.Layers)
	for _, key := range keys {
		if err := cursor.Seek(key); err != nil {
			return err
		}
		old := notStored
		if cursor.At(key) {
			old = storedAtCursor(cursor)
		}
		if old.State == index.Image {
			u.images--
		} else if old.State != index.Removed {
			u.skipped--
		}
		object, isPresent := present[key]
		switch {
		case !isPresent && old.State != index.Removed:
			u.gone = append(u.gone, &old)
		case isPresent && object.Version == "" && old.State == index.Image: // it could not be looked at
			u.countAsItIs(old)
		case isPresent:
			listed := asChange(source.Listed(object))
			listed.before = old
			if err := u.consider(ctx, listed, false); err != nil {
				return err
			}
		}
	}
	return u.finish(ctx)
}

// asChange spells a name that is not UTF-8, as a folder may hold, with escapes.
func asChange(object source.Object) change {
	if utf8.ValidString(object.Key) {
		return change{Object: object}
	}
	object.Key = strings.Trim(fmt.Sprintf("%q", object.Key), `"`)
	return change{Object: object, misnamed: true}
}

func (u *update) begin(ctx context.Context, total int) error {
	u.job.run.Begin("indexing", int64(total))
	forgotten, err := u.job.writer.Forgotten(ctx)
	if err != nil {
		return err
	}
	u.forgotten = forgotten
	group, err := u.job.group(ctx)
	u.batches = &batcher{update: u, group: group, nextID: u.base.NextID()}
	return err
}

// consider decides what a listed object needs. It has that done at once if it can.
func (u *update) consider(ctx context.Context, listed change, inOrder bool) (err error) {
	u.batches.seen++
	u.job.run.Expect(int64(u.batches.seen))
	old := listed.before
	if old.State == index.Removed && u.forgotten.HasObject(listed.Key, listed.Version) {
		u.refused++
		u.job.run.Advance(1)
		return nil
	}
	askedToLook := old.Presumed && len(u.job.request.Keys) > 0
	sameVersion := old.isSettled() && old.Version == listed.Version && old.Version != "" && !askedToLook
	if sameVersion && !u.job.request.Full && !u.lacksAColumn(old) {
		u.countAsItIs(old)
		u.job.run.Advance(1)
		return nil
	}
	if !sameVersion && old.isSettled() && !askedToLook {
		copied := u.sourceMoved() && copiedWithItsTime(old.Entry, listed.Object)
		listed.presumed = copied || onlyAccessChanged(old.Entry, listed.Object)
	}
	listed.same = sameVersion || listed.presumed
	if old.State == index.Image && old.Size != listed.Size {
		u.resized++
	}
	hold := !inOrder
	if inOrder && listed.mayBeMove() {
		if hold, err = u.mayHaveMoved(ctx, listed.Size); err != nil {
			return err
		}
	}
	if hold {
		u.held = append(u.held, new(listed))
		return nil
	}
	return u.batches.add(ctx, listed)
}

func (u *update) lacksAColumn(old stored) bool {
	return old.State == index.Image && (old.Incomplete || slices.ContainsFunc(u.computed, func(id string) bool {
		_, has := old.at.Segment.Columns[id]
		return !has
	}))
}

func (u *update) countAsItIs(old stored) {
	if old.State == index.Image {
		u.result.Unchanged++
	} else {
		u.result.Skipped++
	}
}

// count takes in what a part has done.
func (u *update) count(outcomes map[outcome]int) error {
	if outcomes[unread] > 0 && u.job.unaskedFit {
		return errUnread
	}
	u.result.Indexed += outcomes[indexed]
	u.result.Unchanged += outcomes[unchanged] + outcomes[unread]
	u.result.Unread += outcomes[unread]
	u.result.Moved += outcomes[moved]
	u.result.Skipped += outcomes[skipped] + outcomes[denied]
	u.denied += outcomes[denied]
	u.refused += outcomes[forgotten]
	return nil
}

func (u *update) finish(ctx context.Context) error {
	slices.SortStableFunc(u.held, func(a, b *change) int { return cmp.Compare(a.Key, b.Key) })
	u.held = slices.CompactFunc(u.held, func(a, b *change) bool { return a.Key == b.Key })
	if err := u.findMoves(ctx); err != nil {
		return err
	}
	if err := u.checkRemovals(); err != nil {
		return err
	}
	if err := u.batches.endLayer(ctx); err != nil {
		return err
	}
	for _, listed := range u.held {
		if err := u.batches.add(ctx, *listed); err != nil {
			return err
		}
	}
	if err := u.batches.endLayer(ctx); err != nil {
		return err
	}
	u.result.Excluded += u.refused
	u.images += u.result.Indexed + u.result.Unchanged + u.result.Moved
	u.skipped += u.result.Skipped
	if err := u.writeRemovals(ctx); err != nil {
		return err
	}
	return u.completeSplitMoves(ctx)
}
