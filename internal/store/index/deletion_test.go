package index

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/nearset-search/nearset/internal/base/cache"
	"github.com/nearset-search/nearset/storage"
)

// stalledDeletions would retry a deletion for as long as it is allowed to.
type stalledDeletions struct{ storage.Bucket }

func (stalledDeletions) Delete(ctx context.Context, _ string) error {
	<-ctx.Done()
	return ctx.Err()
}

func TestADeletionEndsWithTheLock(t *testing.T) {
	x, _ := newIndex(t)
	x.store = stalledDeletions{x.store}
	w := &Writer{Index: x, renewed: wallClock().Add(50*time.Millisecond - lapseAfter)}
	if err := w.deleteKeys(t.Context(), []string{"garbage"}); !errors.Is(err, errLockLost) {
		t.Errorf("got %v", err)
	}
}

// lateDeletions leaves the deletions of data unanswered, and lands them when it is told to.
type lateDeletions struct {
	storage.Bucket
	sent chan string
}

func (l lateDeletions) Delete(ctx context.Context, key string) error {
	if !strings.Contains(key, dataFolder) {
		return l.Bucket.Delete(ctx, key)
	}
	l.sent <- key
	return errors.New("no answer")
}

func (l lateDeletions) land(t *testing.T) {
	if len(l.sent) == 0 {
		t.Fatal("nothing was deleted")
	}
	for len(l.sent) > 0 {
		check(t, l.Bucket.Delete(t.Context(), <-l.sent))
	}
}

func TestALateDeletionTakesNothingThatWasPublishedSince(t *testing.T) {
	x, _ := newIndex(t)
	ctx, store := t.Context(), x.store
	generation := int64(0)
	publish := func(value string) {
		w := lock(t, x)
		defer w.Unlock(ctx)
		generation++
		segment := must(w.WriteSegment(ctx, []string{column.ID}, []Row{image("a", value)}))
		check(t, w.Publish(ctx, Manifest{Generation: generation, Images: 1, Columns: []Column{column}, Layers: []Layer{{segment}}}))
	}
	collect := func(through storage.Bucket) error {
		w := lock(t, NewLibrary(through, cache.NewPool(1<<20)).Of(x.collection))
		defer w.Unlock(ctx)
		return w.collect(ctx, retention{}, nil)
	}

	// In the second round, the first one's spares are announced too.
	for range 2 {
		late := lateDeletions{store, make(chan string, 100)}
		publish("oldest")
		publish("newer")
		if collect(late) == nil {
			t.Fatal("the deletions were answered")
		}
		publish("oldest")
		late.land(t)
		check(t, collect(store))

		reader := NewLibrary(store, cache.NewPool(1<<20)).Of(x.collection)
		snapshot := must(reader.Snapshot(ctx))
		if got := must(snapshot.Signature(ctx, column, 0)); string(got) != "oldest" {
			t.Fatalf("the value is %q", got)
		}
		must(reader.FetchRange(ctx, snapshot.Layers[0][0].Columns[column.ID].Ref, 0, 1))
		w := lock(t, reader)
		if _, damaged, err := w.Base(ctx); err != nil || len(damaged) > 0 {
			t.Fatalf("%q are damaged: %v", damaged, err)
		}
		w.Unlock(ctx)
	}

	publish("newer")
	check(t, collect(store))
	for _, object := range must(x.list(ctx, dataFolder)) {
		if data, _, _ := storage.ReadAll(ctx, store, x.key(dataFolder, object.Key), 1<<20); bytes.Contains(data, []byte("oldest")) {
			t.Errorf("%s outlives its generation", object.Key)
		}
	}
}

// stalledManifests runs meanwhile while a manifest is on its way.
type stalledManifests struct {
	storage.Bucket
	meanwhile func()
}

func (s stalledManifests) Put(ctx context.Context, key string, content io.ReadSeeker, size int64) error {
	if strings.Contains(key, manifestFolder) {
		s.meanwhile()
	}
	return s.Bucket.Put(ctx, key, content, size)
}

func TestALateManifestLosesToASuccessorThatOnlyCollected(t *testing.T) {
	x, folder := newIndex(t)
	first := lock(t, x)
	m := extend(t, first, Manifest{Columns: []Column{column}}, []Row{image("a", "old")}, 1)
	first.Unlock(t.Context())

	var stale *Writer
	stale = lock(t, NewLibrary(stalledManifests{x.store, func() {
		stale.stop()
		stale.renewed = stale.renewed.Add(-2 * staleAfter)
		age(t, folder, 2*staleAfter)
		successor := lock(t, x)
		defer successor.Unlock(t.Context())
		check(t, successor.collect(t.Context(), retention{}, nil))
	}}, cache.NewPool(1<<20)).Of(x.collection))
	stale.taken = stale.taken.Add(-2 * staleAfter)
	next := m.Next("")
	next.Layers = []Layer{{must(stale.WriteSegment(t.Context(), []string{column.ID}, []Row{image("a", "new")}))}}
	if err := stale.Publish(t.Context(), next); !errors.Is(err, errLockLost) {
		t.Errorf("the stale writer was told %v", err)
	}
	if got := must(must(x.Snapshot(t.Context())).Signature(t.Context(), column, 0)); string(got) != "old" {
		t.Errorf("the value is %q", got)
	}
	if base, damaged, err := lock(t, x).Base(t.Context()); err != nil || len(damaged) > 0 || base.Generation != m.Generation {
		t.Errorf("generation %d, damaged %q, %v", base.Generation, damaged, err)
	}
}
