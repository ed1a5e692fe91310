package index

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"
)

// eraseAfter is how long the data of removed and replaced images may wait for a compaction.
const eraseAfter = 6 * time.Hour

// MoveTime is how far apart a file's going and its arrival under another key may be seen,
// and still be taken for one move. Bucket events report the two separately.
const MoveTime = time.Hour

func (s stack) hasHiddenEntries() bool {
	return slices.ContainsFunc(s, func(layer *placedLayer) bool {
		return layer.hidden.count > 0 || slices.ContainsFunc(layer.segments, func(s Segment) bool { return s.Removals > 0 })
	})
}

// ErasureDue reports whether it is time for EraseHidden.
func (m Manifest) ErasureDue(now time.Time) bool {
	return !m.HiddenSince.IsZero() && now.Sub(m.HiddenSince) > eraseAfter
}

// EraseHidden returns m without the entries that newer ones hide, and without its removals.
// Those that may yet turn out to be moves wait for the next erasure.
func (w *Writer) EraseHidden(ctx context.Context, m Manifest) (Manifest, error) {
	m.HiddenSince = time.Time{}
	return w.erase(ctx, m, func(encodedEntry) bool { return false })
}

// erase is EraseHidden that also leaves out the keys whose newest entries are unwanted.
// It rewrites only the segments that lose a row.
func (w *Writer) erase(ctx context.Context, m Manifest, unwanted func(encodedEntry) bool) (Manifest, error) {
	m.Layers = cloneLayers(m.Layers)
	doomed := map[*Segment][]int{}
	cursor := w.Cursor(ctx, m.Layers)
	for err := range cursor.From("") {
		if err != nil {
			return m, err
		}
		holders := cursor.holders
		state := cursor.entry().state()
		switch drop := unwanted(cursor.entry()); {
		case state == Removed:
			if removal := cursor.Entry(); !drop && removal.HoldsGiven() && time.Since(removal.Modified) < MoveTime {
				holders = holders[1:]
			}
		case !drop:
			holders = holders[1:]
		case state == Image:
			m.Images--
		default:
			m.Skipped--
		}
		for _, holder := range holders {
			at := holder.location()
			doomed[at.Segment] = append(doomed[at.Segment], at.Row)
		}
	}

	segments := slices.Collect(maps.Keys(doomed))
	columns := IDs(m.Columns)
	err := inParallelUpTo(ctx, wholeSegments, len(segments), func(ctx context.Context, i int) error {
		return w.rewriteWithout(ctx, segments[i], columns, doomed[segments[i]])
	})
	for i, layer := range m.Layers {
		m.Layers[i] = slices.DeleteFunc(layer, func(s Segment) bool { return s.Rows == 0 })
	}
	return m, err
}

// rewriteWithout replaces a segment by one that lacks some rows, which ascend.
func (w *Writer) rewriteWithout(ctx context.Context, segment *Segment, columns []string, doomed []int) error {
	var kept []Location
	for row := range segment.Rows {
		if _, found := slices.BinarySearch(doomed, row); !found {
			kept = append(kept, Location{segment, row})
		}
	}
	if len(kept) == 0 {
		*segment = Segment{}
		return nil
	}
	rows, err := w.ReadRows(ctx, kept, columns)
	if err != nil {
		return err
	}
	postings := segment.Postings
	if *segment, err = w.WriteSegment(ctx, columns, rows); err != nil || postings == nil {
		return err
	}
	segment.Postings, err = w.postingsWithout(ctx, postings, doomed)
	return err
}

// Forget erases some keys, and all others with the same content, from every generation, and
// lists that content as Forgotten. It returns, in order, the keys that the index had, and the
// jobs whose pinned generations are gone. If it is cut short, calling it again finishes the work.
func (w *Writer) Forget(ctx context.Context, keys []string) (erased, readers []string, err error) {
	keys = slices.Sorted(slices.Values(keys))
	current, err := w.Current(ctx)
	if err != nil {
		return nil, nil, err
	}
	if err := w.listAsForgotten(ctx, current, keys); err != nil {
		return nil, nil, err
	}
	contents, err := w.Forgotten(ctx)
	if err != nil {
		return nil, nil, err
	}
	var stamps []Digest
	next, err := w.erase(ctx, current.Next(""), func(entry encodedEntry) bool {
		_, named := slices.BinarySearch(keys, string(entry.key()))
		if !named && !contents[entry.digest()] {
			return false
		}
		erased = append(erased, string(entry.key()))
		if image := entry.decode(); image.State == Image && image.Version != "" {
			stamps = append(stamps, StampOf(image.Key, image.Version))
		}
		return true
	})
	if err == nil && len(erased) > 0 {
		next.Derived = slices.DeleteFunc(slices.Clone(next.Derived), func(d Derived) bool { return d.Layer == "" })
		err = w.Publish(ctx, next)
	}
	if err != nil {
		return nil, nil, err
	}
	if readers, err = w.readersOfOldGenerations(ctx); err != nil {
		return nil, nil, err
	}
	return erased, readers, errors.Join(w.collect(ctx, retention{}, nil), w.eraseMemos(ctx, contents), w.AddForgotten(ctx, stamps))
}

func (w *Writer) readersOfOldGenerations(ctx context.Context) (jobs []string, err error) {
	latest, err := w.latestName(ctx)
	if err != nil {
		return nil, err
	}
	pinned, err := w.pinned(ctx)
	delete(pinned, latest)
	return slices.Concat(slices.Collect(maps.Values(pinned))...), err
}

// listAsForgotten lists the content that each key has, or had when it was removed.
func (w *Writer) listAsForgotten(ctx context.Context, m Manifest, keys []string) error {
	var contents []Digest
	cursor := w.Cursor(ctx, m.Layers)
	for _, key := range keys {
		if err := cursor.Seek(key); err != nil {
			return err
		}
		at := slices.IndexFunc(cursor.holders, func(holder *place) bool { return holder.entry.digest() != Digest{} })
		if cursor.At(key) && at >= 0 {
			contents = append(contents, cursor.holders[at].entry.digest())
		}
	}
	return w.AddForgotten(ctx, contents)
}

// Sweep does the erasing and collecting that are due in an index that no job is at work on.
func (x Index) Sweep(ctx context.Context, now time.Time) error {
	manifests, err := x.manifests(ctx)
	if err != nil || len(manifests) == 0 {
		return err
	}
	latest, err := x.readManifest(ctx, manifests[0].Key)
	if err != nil || (len(manifests) == 1 && !latest.ErasureDue(now)) {
		return err
	}
	w, err := x.LockSoon(ctx, briefWait)
	if err != nil {
		return err
	}
	defer w.Unlock(ctx)
	current, err := w.Current(ctx)
	if err != nil {
		return err
	}
	if current.ErasureDue(now) {
		next, err := w.EraseHidden(ctx, current.Next(""))
		if err != nil {
			return err
		}
		if err := w.Publish(ctx, next); err != nil {
			return err
		}
	}
	return w.collectBetweenJobs(ctx)
}
