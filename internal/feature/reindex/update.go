package reindex

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/source"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// manyImages are too many to drop just because their folder is empty.
const manyImages = 20

// update compares a source with a generation, and has the difference signed.
type update struct {
	job     *job
	base    index.Manifest
	columns []index.Column
	added   []string // the IDs of the columns that base lacks

	batches *batcher
	late    []item // out of order, as a name may be once it is escaped
	gone    []string
	newKeys int

	fresh           []index.Layer // what the update has written
	result          tasks.IndexResult
	images, skipped int // in the next generation
	denied          int
}

func newUpdate(j *job, base index.Manifest, columns []index.Column) *update {
	u := &update{job: j, base: base.Keeping(index.IDs(columns)), columns: columns}
	u.added = slices.DeleteFunc(index.IDs(columns), func(id string) bool { return slices.Contains(index.IDs(base.Columns), id) })
	return u
}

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
	walk := walk{cursor: cursor, unlisted: map[string]index.Entry{}}
	highest := ""
	for object, err := range u.job.listing.all(ctx, false) {
		if err != nil {
			return err
		}
		listed := asItem(object)
		if listed.Key == highest {
			continue
		}
		old, err := walk.to(listed.Key)
		if err != nil {
			return err
		}
		if err := u.consider(ctx, listed, old, listed.Key > highest); err != nil {
			return err
		}
		highest = max(highest, listed.Key)
	}
	if u.batches.seen == 0 && u.base.Images >= manyImages && u.job.source.IsFolder() {
		return problem.Conflict("the folder %s is empty, as if its disk were not mounted; if the images are really gone, reindex with --full", u.base.Source)
	}
	if _, err := walk.to("\xff"); err != nil { // past all text
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(walk.unlisted)) {
		u.remove(walk.unlisted[key])
	}
	return u.finish(ctx)
}

// walk follows a listing through the index.
type walk struct {
	cursor   *index.Cursor
	unlisted map[string]index.Entry // those that it has passed over
}

// to returns the entry of a key, which is Removed if the index has none.
func (w walk) to(key string) (index.Entry, error) {
	for w.cursor.Valid() {
		entry := w.cursor.Entry()
		if entry.Key > key {
			break
		}
		if err := w.cursor.Next(); err != nil || entry.Key == key {
			return entry, err
		}
		w.unlisted[entry.Key] = entry
	}
	entry, passed := w.unlisted[key]
	if delete(w.unlisted, key); !passed {
		entry.State = index.Removed
	}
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
	u.images, u.skipped = u.base.Images, u.base.Skipped
	cursor := u.job.writer.Cursor(ctx, u.base.Layers)
	for _, key := range keys {
		if err := cursor.Seek(key); err != nil {
			return err
		}
		old := index.Entry{State: index.Removed}
		if cursor.Valid() && cursor.Entry().Key == key {
			old = cursor.Entry()
		}
		if old.State == index.Image {
			u.images--
		} else if old.State != index.Removed {
			u.skipped--
		}
		if object, ok := present[key]; !ok {
			u.remove(old)
		} else if err := u.consider(ctx, asItem(source.Listed(object)), old, true); err != nil {
			return err
		}
	}
	return u.finish(ctx)
}

// asItem spells a name that is not UTF-8, as a folder may hold, with escapes.
func asItem(object source.Object) item {
	if utf8.ValidString(object.Key) {
		return item{Object: object}
	}
	object.Key = strings.Trim(fmt.Sprintf("%q", object.Key), `"`)
	return item{Object: object, Misnamed: true}
}

func (u *update) begin(ctx context.Context, total int) error {
	u.job.run.Begin("indexing", int64(total))
	group, err := u.job.group(ctx)
	u.batches = &batcher{update: u, group: group}
	return err
}

// consider decides what a listed object needs, given its old entry.
func (u *update) consider(ctx context.Context, listed item, old index.Entry, inOrder bool) error {
	u.batches.seen++
	u.job.run.Expect(int64(u.batches.seen))
	same := old.Version == listed.Version && old.Version != ""
	switch {
	case same && old.State == index.Skipped:
		u.result.Skipped++
		u.job.run.Advance(1)
		return nil
	case same && old.State == index.Image && len(u.added) == 0:
		u.result.Unchanged++
		u.job.run.Advance(1)
		return nil
	case old.State == index.Removed:
		if u.newKeys++; u.outgrowsModel() {
			return errOutgrown
		}
	}
	listed.Known = same && old.State == index.Image
	if !inOrder {
		u.late = append(u.late, listed)
		return nil
	}
	return u.batches.add(ctx, listed)
}

func (u *update) remove(old index.Entry) {
	if old.State != index.Removed {
		u.gone = append(u.gone, old.Key)
	}
	if old.State == index.Image {
		u.result.Removed++
	}
}

// inherited returns the model of a column if an earlier job fitted it.
func (u *update) inherited(column index.Column) *index.Model {
	if old, _ := u.base.Column(column.Method); old.Model != column.Model {
		return nil
	}
	return column.Model
}

func (u *update) outgrowsModel() (outgrown bool) {
	for _, column := range u.columns {
		if model := u.inherited(column); model != nil && outgrows(model, u.newKeys) {
			u.job.outgrown, outgrown = append(u.job.outgrown, column.Method), true
		}
	}
	return outgrown
}

// agedColumns returns the columns with the new keys counted against their models.
func (u *update) agedColumns() []index.Column {
	columns := slices.Clone(u.columns)
	for c, column := range columns {
		if model := u.inherited(column); model != nil {
			columns[c].Model = new(*model)
			columns[c].Model.Added += u.newKeys
		}
	}
	return columns
}

func (u *update) finish(ctx context.Context) error {
	if err := u.batches.endLayer(ctx); err != nil {
		return err
	}
	slices.SortFunc(u.late, func(a, b item) int { return cmp.Compare(a.Key, b.Key) })
	for _, listed := range slices.CompactFunc(u.late, func(a, b item) bool { return a.Key == b.Key }) {
		if err := u.batches.add(ctx, listed); err != nil {
			return err
		}
	}
	if err := u.batches.endLayer(ctx); err != nil {
		return err
	}
	removals, err := u.job.writer.WriteRemovals(ctx, u.gone)
	if len(removals) > 0 {
		u.fresh = append(u.fresh, removals)
	}
	u.images += u.result.Indexed + u.result.Unchanged
	u.skipped += u.result.Skipped
	return err
}
