package tidy

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/storage"
	"github.com/nearset-search/nearset/tasks"
)

// Tidier moves the files of one collection to one place.
type Tidier struct {
	indexes     *index.Library
	collection  string
	from, place storage.Bucket

	// journalled is what earlier runs set out to move from this source.
	journalled map[item]bool
}

// New checks that a collection's files may be moved to a place. It changes nothing.
func New(ctx context.Context, indexes *index.Library, collection, place string) (t *Tidier, err error) {
	t = &Tidier{indexes: indexes, collection: collection, journalled: map[item]bool{}}
	if t.from, err = t.sourceOf(ctx, collection); err != nil {
		return nil, err
	}
	if t.place, err = open(place); err != nil {
		return nil, err
	}
	if err := checkPlace(ctx, indexes.Store(), t.from, t.place); err != nil {
		return nil, err
	}
	journals, err := readJournals(ctx, t.place)
	for _, j := range journals {
		for _, moved := range slices.Concat(j.Images, j.Sidecars) {
			t.journalled[moved] = t.journalled[moved] || j.Source == t.from.Location().String()
		}
	}
	return t, err
}

func (t *Tidier) sourceOf(ctx context.Context, collection string) (storage.Bucket, error) {
	if err := tasks.CheckName(collection); err != nil {
		return nil, err
	}
	manifest, err := t.indexes.Of(collection).Latest(ctx)
	if err != nil {
		return nil, err
	}
	bucket, err := open(manifest.Source)
	if err != nil {
		return nil, err
	}
	return bucket, storage.Check(ctx, bucket)
}

// located is a member of a group, in its source.
type located struct {
	item
	bucket   storage.Bucket
	modified time.Time
}

// move is one removable image.
type move struct {
	image, keeper located
	sidecars      []sidecar
	refused       error
}

// Plan is the moves that a result allows.
type Plan struct {
	Report
	moves []*move // in the order of their keys
}

// Plan finds which of a result's removable files can be moved now. It changes nothing.
func (t *Tidier) Plan(ctx context.Context, result tasks.DuplicatesResult) (Plan, error) {
	moves, err := t.removable(ctx, result)
	if err != nil {
		return Plan{}, err
	}
	if err := each(ctx, moves, func(ctx context.Context, m *move) { m.refused = t.planMove(ctx, m) }); err != nil {
		return Plan{}, err
	}
	planned := map[string]bool{}
	for _, m := range moves {
		planned[m.image.Key] = m.refused == nil
	}

	var plan Plan
	var counted tally
	for _, m := range moves {
		if errors.Is(m.refused, errMovedAlready) {
			continue
		}
		if m.refused != nil {
			counted.skip(m.image.Key, m.refused)
			continue
		}
		m.sidecars = slices.DeleteFunc(m.sidecars, func(s sidecar) bool { return !s.leavesWith(m.image.Key, planned) })
		for _, s := range m.sidecars {
			counted.sidecar(s.Key)
		}
		counted.image(m.image.item)
		plan.moves = append(plan.moves, m)
	}
	plan.Report = counted.sorted()
	return plan, nil
}

func (t *Tidier) removable(ctx context.Context, result tasks.DuplicatesResult) (moves []*move, err error) {
	if result.Match == "" {
		return nil, problem.Conflict("that result does not say what is removable; run `nearset duplicates %s` again", t.collection)
	}
	sources := map[string]storage.Bucket{t.collection: t.from}
	if result.Against != "" {
		if sources[result.Against], err = t.sourceOf(ctx, result.Against); err != nil {
			return nil, err
		}
	}
	locate := func(d tasks.Duplicate) located {
		return located{item{Key: d.Key, Bytes: d.Size, Digest: d.Digest}, sources[d.Collection], d.Modified}
	}
	for _, group := range result.Groups {
		for _, member := range group.Members[1:] {
			if member.Removable && member.Collection == t.collection {
				moves = append(moves, &move{image: locate(member), keeper: locate(group.Members[0])})
			}
		}
	}
	slices.SortFunc(moves, func(a, b *move) int { return cmp.Compare(a.image.Key, b.image.Key) })
	return moves, nil
}

const errMovedAlready = refusal("an earlier run has moved it")

// planMove finds a move's sidecars, or why it cannot be made.
func (t *Tidier) planMove(ctx context.Context, m *move) (err error) {
	if err := m.image.verifyIfChanged(ctx, "it"); err != nil {
		if _, absent := t.from.Stat(ctx, m.image.Key); isGone(absent) && t.journalled[m.image.item] {
			return errMovedAlready
		}
		return err
	}
	if err := m.keeper.verifyIfChanged(ctx, m.keeperName()); err != nil {
		return err
	}
	if err := t.checkFree(ctx, m.image.item, errTaken); err != nil {
		return err
	}
	if m.sidecars, err = findSidecars(ctx, t.from, m.image.Key); err != nil {
		return err
	}
	for _, s := range m.sidecars {
		if err := t.checkFree(ctx, s.item, "another file has its sidecar's name there"); err != nil {
			return err
		}
	}
	return nil
}

func (m *move) keeperName() string { return "its keeper " + m.keeper.Key }

// verifyIfChanged is verify that reads only a file whose size or time has changed.
func (l located) verifyIfChanged(ctx context.Context, subject string) error {
	if object, err := l.bucket.Stat(ctx, l.Key); err == nil && object.Size == l.Bytes && object.Modified.Equal(l.modified) {
		return nil
	}
	return l.verify(ctx, l.bucket, subject)
}

// checkFree passes a name that is free in the place, or that an interrupted run gave this very file.
func (t *Tidier) checkFree(ctx context.Context, file item, taken refusal) error {
	_, err := t.place.Stat(ctx, file.Key)
	switch {
	case isGone(err):
		return nil
	case err != nil:
		return err
	case t.journalled[file] && file.verify(ctx, t.place, "it") == nil:
		return nil
	default:
		return taken
	}
}
