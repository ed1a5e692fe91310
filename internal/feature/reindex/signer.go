package reindex

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/engine/source"
	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/store/index"
)

// signer makes the rows of one part.
type signer struct {
	index     index.Index
	loader    *source.Loader
	images    source.Source
	columns   []index.Column
	makers    []maker // by column; zero for a given one
	facts     int     // the column of measure.Facts
	full      bool
	forgotten index.Forgotten
}

// maker computes one column's value for an image.
type maker struct {
	scale picture.Scale // zero if it needs no picture
	make  func(context.Context, *source.Image) ([]byte, error)
}

func (h handlers) newSigner(ctx context.Context, x index.Index, input signInput) (s signer, err error) {
	s = signer{index: x, loader: h.Loader, columns: input.Columns, makers: make([]maker, len(input.Columns)), full: input.Full}
	s.facts = slices.Index(index.IDs(input.Columns), measure.Facts.ID)
	for c, column := range input.Columns {
		if column.Given != "" {
			continue
		}
		if s.makers[c], err = makerOf(ctx, x, column); err != nil {
			return s, err
		}
	}
	if input.Forgotten > 0 {
		if s.forgotten, err = x.Forgotten(ctx); err != nil {
			return s, err
		}
	}
	s.images, err = h.Loader.Open(ctx, input.Source)
	return s, err
}

func makerOf(ctx context.Context, x index.Index, column index.Column) (maker, error) {
	for _, builtin := range measure.Builtins {
		if builtin.Column.ID == column.ID {
			return maker{builtin.Scale, func(_ context.Context, image *source.Image) ([]byte, error) { return builtin.Make(image), nil }}, nil
		}
	}
	chosen, err := measure.Of(ctx, x, column)
	if err != nil {
		return maker{}, err
	}
	scale := chosen.Scale()
	return maker{scale, func(ctx context.Context, image *source.Image) ([]byte, error) {
		return method.SignOne(ctx, chosen.Method, image.Pictures[scale])
	}}, nil
}

// row makes an item's row. It reads the file only if the earlier row is not enough.
func (s signer) row(ctx context.Context, listed item, earlier index.Row) (index.Row, outcome, error) {
	reused := unchanged
	if listed.MovedFrom != nil {
		reused = moved
	}
	earlier.Presumed = earlier.Presumed || listed.Presumed
	switch {
	case listed.Misnamed:
		listed.Size = 0 // so that it is never taken for a file that was moved
		return s.skip(listed.Object, earlier, &source.Unusable{Reason: "its name is not UTF-8 text; rename it"})
	case listed.Same && earlier.State == index.Skipped && !s.full:
		return carried(earlier, listed.Object, listed.ID), skipped, nil
	case listed.Same && earlier.State == index.Image && !s.full && !s.lacksAny(earlier):
		return carried(earlier, listed.Object, listed.ID), reused, nil
	}

	image, now, err := s.images.Load(ctx, listed.Object, func(file []byte) []picture.Scale {
		return s.scales(earlier, isFileOf(earlier.Entry, file))
	})
	if now.Version == listed.Version {
		now.Modified = listed.Modified // a listing and a download round it differently
	}
	var row index.Row
	var signed bool
	if err == nil {
		if s.forgotten[image.Digest] {
			return withoutRow(listed), forgotten, s.noteForgotten(ctx, now)
		}
		row, signed, err = s.signImage(ctx, image, now, listed.ID, earlier)
	}
	unusable, isUnusable := errors.AsType[*source.Unusable](err)
	switch {
	case isUnusable && earlier.State == index.Image && listed.Same && now.Version == listed.Version:
		return s.keepUnread(carried(earlier, listed.Object, listed.ID))
	case isUnusable && earlier.State == index.Image && unusable.Denied && seemsSame(earlier.Entry, listed.Object):
		row = carried(earlier, listed.Object, listed.ID)
		// So that the next job looks again.
		row.Version = earlier.Version
		row.Access = earlier.Access
		return s.keepUnread(row)
	case isUnusable:
		return s.skip(now, earlier, unusable)
	case signed:
		return row, indexed, err
	default:
		return row, reused, err
	}
}

func isFileOf(entry index.Entry, file []byte) bool {
	return entry.State == index.Image && entry.Size == int64(len(file)) && entry.Digest == index.DigestOf(file)
}

// carried is an earlier row, for the object that has its content now.
func carried(earlier index.Row, object source.Object, id index.ID) index.Row {
	row := index.Row{Entry: entryOf(object), Signatures: slices.Clone(earlier.Signatures)}
	row.State = earlier.State
	row.Reason = earlier.Reason
	row.Width = earlier.Width
	row.Height = earlier.Height
	row.Digest = earlier.Digest
	row.Presumed = earlier.Presumed
	if object.Content == "" { // it was not listed
		row.FileStamp = earlier.FileStamp
	}
	if earlier.State == index.Image {
		row.ID = cmp.Or(earlier.ID, id)
	}
	return row
}

// fresh is a row for new content, which takes over only what was given to the key.
func (s signer) fresh(object source.Object, earlier index.Row) index.Row {
	row := index.Row{Entry: entryOf(object), Signatures: make([][]byte, len(s.columns))}
	for c, column := range s.columns {
		if column.Given == index.GivenToKey {
			row.Signatures[c] = earlier.Signatures[c]
		}
	}
	return row
}

func (s signer) skip(object source.Object, earlier index.Row, why *source.Unusable) (index.Row, outcome, error) {
	row := s.fresh(object, earlier)
	row.State = index.Skipped
	row.Reason = strings.ToValidUTF8(why.Reason, "?")
	if why.Passing {
		row.State = index.Postponed
	}
	if why.Denied {
		return row, denied, nil
	}
	return row, skipped, nil
}

// keepUnread leaves an image searchable with the signatures that it has.
func (s signer) keepUnread(row index.Row) (index.Row, outcome, error) {
	row.Incomplete = s.lacksAny(row)
	if row.Incomplete {
		return row, unread, nil
	}
	return row, unchanged, nil
}

// noteForgotten spares later jobs the download.
func (s signer) noteForgotten(ctx context.Context, object source.Object) error {
	return s.index.AddForgotten(ctx, []index.Digest{index.StampOf(object.Key, object.Version)})
}

// withoutRow hides the key's earlier row if there is one, and otherwise stores not even the key.
func withoutRow(listed item) index.Row {
	if listed.Before == nil {
		return index.Row{}
	}
	return index.Row{Entry: index.Entry{Key: listed.Key, State: index.Removed}}
}

func (s signer) lacks(row index.Row, column int) bool {
	return s.makers[column].make != nil && len(row.Signatures[column]) == 0
}

func (s signer) lacksAny(row index.Row) bool {
	for c := range s.columns {
		if s.lacks(row, c) {
			return true
		}
	}
	return false
}

// scales says which pictures signImage may need of a file, given whether it has the earlier row's content.
func (s signer) scales(earlier index.Row, same bool) (scales []picture.Scale) {
	mayNeedAll := !same || s.full || s.lacks(earlier, s.facts)
	for c, m := range s.makers {
		if m.scale != (picture.Scale{}) && (mayNeedAll || s.lacks(earlier, c)) && !slices.Contains(scales, m.scale) {
			scales = append(scales, m.scale)
		}
	}
	return scales
}

// signImage computes what the earlier row does not hold of a decoded file, and says whether that was anything.
func (s signer) signImage(ctx context.Context, image *source.Image, object source.Object, id index.ID, earlier index.Row) (row index.Row, signed bool, err error) {
	if earlier.State == index.Image && earlier.Digest == image.Digest {
		row = carried(earlier, object, id)
		row.Presumed = false
	} else {
		row = s.fresh(object, earlier)
		row.ID = id
		row.Digest = image.Digest
	}
	row.Width, row.Height = image.Width, image.Height

	// Format 1, which has no facts, laid every transparent picture on white.
	again := s.full || (s.lacks(earlier, s.facts) && image.Facts.Transparent)
	if !again && !s.lacksAny(row) {
		return row, false, nil
	}
	known := row
	row.Signatures, err = source.Isolate(ctx, s.loader, 0, func(ctx context.Context) (values [][]byte, err error) {
		values = slices.Clone(known.Signatures)
		for c, m := range s.makers {
			if m.make == nil || (!again && !s.lacks(known, c)) {
				continue
			}
			if values[c], err = m.make(ctx, image); err != nil {
				return nil, err
			}
		}
		return values, nil
	})
	return row, true, err
}
