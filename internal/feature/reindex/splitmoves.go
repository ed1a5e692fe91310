package reindex

import (
	"cmp"
	"context"
	"encoding/json"
	"path"
	"slices"

	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/internal/store/index"
)

// A move is split if one job sees the file go and another sees it arrive, in either order.
// The image is signed again, but what users gave it cannot be. So its removal holds those
// values, and whichever job comes second hands them to the new key.

// splitMove is a removal that holds given values, and the image that has its content now.
type splitMove struct{ from, to *stored }

// removalOf returns the row that hides an entry, which has some values in the given columns.
func (u *update) removalOf(old *stored, given [][]byte) index.Row {
	row := index.Row{Entry: index.Entry{Key: old.Key, State: index.Removed}}
	if old.isLost() && slices.ContainsFunc(given, func(value []byte) bool { return len(value) > 0 }) {
		row.ID = old.ID
		row.Digest = old.Digest
		row.Modified = u.job.run.Created
		row.Version = u.importsVersion()
		row.Signatures = given
	}
	return row
}

// importsVersion changes when imported vectors are replaced, which outdates those in removals.
func (u *update) importsVersion() string {
	imported := slices.DeleteFunc(u.base.GivenColumns(), func(c index.Column) bool { return c.Given != index.GivenToContent })
	definitions, _ := json.Marshal(imported) // they were read from JSON
	return document.Sum(definitions)[:16]
}

// completeSplitMoves adds a layer in which the images that have arrived have the values of their removals.
func (u *update) completeSplitMoves(ctx context.Context) error {
	if len(u.fresh) == 0 || len(u.base.GivenColumns()) == 0 {
		return nil
	}
	moves, err := u.findSplitMoves(ctx)
	if err != nil || len(moves) == 0 {
		return err
	}
	var spent []string // removals that must not hand their values on again
	cursor := u.job.writer.Cursor(ctx, slices.Concat(u.base.Layers, u.fresh))
	slices.SortFunc(moves, func(a, b splitMove) int { return cmp.Compare(a.from.Key, b.from.Key) })
	for _, move := range moves {
		if err := cursor.Seek(move.from.Key); err != nil {
			return err
		}
		if cursor.Entry().HoldsGiven() {
			spent = append(spent, move.from.Key)
		}
	}
	err = writeLayer(ctx, u, spent, nil, func(keys []string) (rows []index.Row, _ error) {
		for _, key := range keys {
			rows = append(rows, index.Row{Entry: index.Entry{Key: key, State: index.Removed}})
		}
		return rows, nil
	})
	if err != nil {
		return err
	}
	slices.SortFunc(moves, func(a, b splitMove) int { return cmp.Compare(a.to.Key, b.to.Key) })
	return writeLayer(ctx, u, moves, u.columns, func(moves []splitMove) ([]index.Row, error) { return u.arrivedRows(ctx, moves) })
}

// arrivedRows returns the images' rows, with the removals' values where they have none.
func (u *update) arrivedRows(ctx context.Context, moves []splitMove) ([]index.Row, error) {
	var entries []*stored
	for _, move := range moves {
		entries = append(entries, move.from, move.to)
	}
	both, err := u.readRows(ctx, entries, u.columns)
	if err != nil {
		return nil, err
	}
	imports := u.importsVersion()
	var rows []index.Row
	for pair := range slices.Chunk(both, 2) {
		removal, row := pair[0], pair[1]
		for c, column := range u.columns {
			holds := column.Given == index.GivenToKey || (column.Given == index.GivenToContent && removal.Version == imports)
			if holds && len(row.Signatures[c]) == 0 {
				row.Signatures[c] = removal.Signatures[c]
			}
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// findSplitMoves pairs each removal with at most one image. Of several identical files, it
// pairs those of one name first.
func (u *update) findSplitMoves(ctx context.Context) (moves []splitMove, _ error) {
	removals := map[index.Digest][]*stored{}
	for _, layers := range [][]index.Layer{u.base.Layers, u.fresh} {
		if !slices.ContainsFunc(slices.Concat(layers...), func(s index.Segment) bool { return s.Removals > 0 && len(s.Columns) > 0 }) {
			continue
		}
		for entry, err := range u.job.entries(ctx, layers) {
			if err != nil {
				return nil, err
			}
			if entry.HoldsGiven() {
				removals[entry.Digest] = append(removals[entry.Digest], &entry)
			}
		}
	}
	if len(removals) == 0 {
		return nil, nil
	}
	var images []*stored
	for entry, err := range u.job.entries(ctx, slices.Concat(u.base.Layers, u.fresh)) {
		if err != nil {
			return nil, err
		}
		if entry.State == index.Image && removals[entry.Digest] != nil {
			images = append(images, &entry)
		}
	}
	for _, byName := range []bool{true, false} {
		for _, image := range images {
			at := slices.IndexFunc(removals[image.Digest], func(removal *stored) bool {
				return u.isSplitMove(removal, image) && (!byName || path.Base(removal.Key) == path.Base(image.Key))
			})
			if at >= 0 && !image.moved {
				image.moved = true
				moves = append(moves, splitMove{from: removals[image.Digest][at], to: image})
				removals[image.Digest] = slices.Delete(removals[image.Digest], at, at+1)
			}
		}
	}
	return moves, nil
}

// isSplitMove tells a move from the removal of one of two copies that stood side by side.
func (u *update) isSplitMove(removal, image *stored) bool {
	if arrivesNow := image.ID >= u.base.NextID(); arrivesNow {
		return true
	}
	goesNow := removal.Modified.Equal(u.job.run.Created)
	indexedLater := image.ID.Generation() > removal.ID.Generation()
	return goesNow && indexedLater && removal.Modified.Sub(image.Modified) < index.MoveTime
}
