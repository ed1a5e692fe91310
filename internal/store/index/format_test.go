package index

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nearset-search/nearset/internal/base/cache"
	"github.com/nearset-search/nearset/storage"
)

// meteredStore counts the bytes that pass through it.
type meteredStore struct {
	storage.Bucket
	read, written atomic.Int64
}

func (m *meteredStore) Open(ctx context.Context, key string) (io.ReadCloser, storage.Object, error) {
	body, object, err := m.Bucket.Open(ctx, key)
	m.read.Add(object.Size)
	return body, object, err
}

func (m *meteredStore) OpenRange(ctx context.Context, key string, offset, length int64) (io.ReadCloser, error) {
	m.read.Add(length)
	return m.Bucket.OpenRange(ctx, key, offset, length)
}

func (m *meteredStore) Put(ctx context.Context, key string, content io.ReadSeeker, size int64) error {
	m.written.Add(size)
	return m.Bucket.Put(ctx, key, content, size)
}

func cold(x Index) (Index, *meteredStore) {
	store := &meteredStore{Bucket: x.store}
	return NewLibrary(store, cache.NewPool(64<<20)).Of("c"), store
}

func numbered(n int) string { return fmt.Sprintf("photos/%08d.jpg", n) }

// holders returns the files below a folder that hold some text.
func holders(t *testing.T, folder, text string) (paths []string) {
	check(t, filepath.Walk(folder, func(path string, info os.FileInfo, err error) error {
		if err == nil && !info.IsDir() && bytes.Contains(must(os.ReadFile(path)), []byte(text)) {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

func flip(t *testing.T, path string, at int) {
	data := must(os.ReadFile(path))
	data[at] ^= 1
	check(t, os.WriteFile(path, data, 0o600))
}

func TestALargeIndexIsReadAndWrittenInSmallParts(t *testing.T) {
	x, folder := newIndex(t)
	rows := make([]Row, fewImages+5000)
	for i := range rows {
		rows[i] = image(numbered(2*i), fmt.Sprintf("%032d", i))
	}
	w := must(x.Lock(t.Context(), func() {}))
	m := extend(t, w, Manifest{}, rows, segmentRows)
	w.Unlock(t.Context())

	x, store := cold(x)
	w = lock(t, x)
	extend(t, w, must(w.Current(t.Context())), []Row{image(numbered(1), "a longer or shorter one")}, 1)
	if written := store.written.Load(); written > 4<<10 {
		t.Errorf("adding an image wrote %d bytes", written)
	}

	x, store = cold(x)
	s := must(x.Snapshot(t.Context()))
	if read := store.read.Load(); read > 32<<10 || s.Len() != len(rows)+1 {
		t.Errorf("opening %d images read %d bytes", s.Len(), read)
	}
	wanted := []int{150_001, 0, segmentRows, segmentRows + 1, len(rows), 70_000}
	entries, signatures := must(s.EntriesAt(t.Context(), wanted)), must(s.SignaturesAt(t.Context(), column, wanted))
	for i, row := range wanted {
		if want := rows[max(0, row-1)]; entries[i] != want.Entry || string(signatures[i]) != want.Version {
			t.Errorf("row %d is %+v with %q, want %+v", row, entries[i], signatures[i], want.Entry)
		}
	}
	if read := store.read.Load(); read > 256<<10 {
		t.Errorf("%d rows of %d bytes of index cost %d", len(wanted), s.Size(), read)
	}

	// Damage shows in the page that has it, and in no other.
	block := m.Layers[0][0].Columns[column.ID]
	flip(t, filepath.Join(folder, x.key(dataFolder, block.SHA256)), int(block.Size)-100)
	x, _ = cold(x)
	s = must(x.Snapshot(t.Context()))
	if _, err := s.Signature(t.Context(), column, segmentRows); !IsDamage(err) {
		t.Errorf("a damaged page gave %v", err)
	}
	must(s.Signature(t.Context(), column, 0))
}

func TestPositionsLeadToTheirRows(t *testing.T) {
	x, _ := newIndex(t)
	w, random := lock(t, x), rand.New(rand.NewPCG(3, 4))
	var m Manifest
	for _, share := range []int{1, 6, 40, 300} {
		var rows []Row
		for i := range 3000 {
			if random.IntN(2*share) == 0 {
				row := image(numbered(i), fmt.Sprint(share, i))
				row.State = []State{Image, Image, Image, Skipped, Removed}[random.IntN(5)]
				rows = append(rows, row)
			}
		}
		m = extend(t, w, m, rows, 100)
	}
	s := must(x.Snapshot(t.Context()))
	keys, signatures := contents(t, s)
	seen := 0
	for l, layer := range s.Layers {
		position := 0
		for i := range layer {
			for _, stored := range must(x.wholeSegment(t.Context(), &layer[i], nil)) {
				if row, live := s.RowOf(l, position); live {
					seen++
					if keys[row] != stored.Key || signatures[row] != stored.Version {
						t.Fatalf("%s of layer %d leads to row %d, which is %s", stored.Key, l, row, keys[row])
					}
				}
				position++
			}
		}
	}
	if len(s.Layers) < 3 || seen != s.Len() {
		t.Fatalf("%d layers lead to %d of %d rows", len(s.Layers), seen, s.Len())
	}
	for range 50 {
		from := random.IntN(len(keys))
		to := from + random.IntN(len(keys)-from)
		x, _ := cold(x)
		if got := must(must(x.Snapshot(t.Context())).Keys(t.Context(), from, to)); !slices.Equal(got, keys[from:to]) {
			t.Fatalf("rows %d to %d gave other keys", from, to)
		}
	}
}

func TestDerivedObjectsLastAsLongAsTheirLayer(t *testing.T) {
	x, folder := newIndex(t)
	w := lock(t, x)
	var rows []Row
	for i := range 20 {
		rows = append(rows, image(numbered(i), "old"))
	}
	m := extend(t, w, Manifest{}, rows, 20)
	list := must(w.WritePaged(t.Context(), []byte("an inverted list")))
	m.Derived = []Derived{{Kind: "lists", Column: column.ID, Layer: m.Layers[0].ID(), Objects: []Ref{list}}}
	after := func(rows ...Row) []Derived {
		m = extend(t, w, m, rows, 20)
		age(t, folder, 2*orphanGrace)
		check(t, w.Collect(t.Context(), nil))
		return must(x.Latest(t.Context())).Derived
	}
	if kept := after(image("new", "new")); len(kept) != 1 || string(must(x.FetchRange(t.Context(), list, 3, 8))) != "inverted" {
		t.Fatalf("a small update left %v", kept)
	}
	flip(t, holders(t, folder, "an inverted list")[0], 0)
	if base, damaged, err := w.Base(t.Context()); err != nil || len(base.Derived) != 0 || len(damaged) != 1 || len(base.Layers) != 2 {
		t.Fatalf("a repair kept %v and found %v: %v", base.Derived, damaged, err)
	}
	if kept := after(rows...); len(kept) != 0 || len(holders(t, folder, "inverted list")) != 0 {
		t.Fatalf("a compaction left %v", kept)
	}
}

func TestASweepErasesWhatWasRemoved(t *testing.T) {
	x, folder := newIndex(t)
	w := must(x.Lock(t.Context(), func() {}))
	rows := []Row{image("removed.jpg", "its signature"), image("replaced.jpg", "the former signature")}
	for i := range 20 {
		rows = append(rows, image(fmt.Sprintf("z%02d", i), "stays"))
	}
	m := extend(t, w, Manifest{}, rows, 8)
	extend(t, w, m, []Row{{Entry: Entry{Key: "removed.jpg", State: Removed}}, image("replaced.jpg", "new")}, 8)
	w.Unlock(t.Context())
	keys, signatures := contents(t, must(x.Snapshot(t.Context())))

	traces := func(later time.Duration) []string {
		age(t, folder, 2*orphanGrace)
		check(t, x.Sweep(t.Context(), time.Now().Add(later)))
		return slices.Concat(holders(t, folder, "removed.jpg"), holders(t, folder, " signature"))
	}
	if len(traces(0)) == 0 {
		t.Fatal("the test's removal was compacted at once")
	}
	traces(eraseAfter + time.Minute)
	if left := traces(eraseAfter + time.Hour); len(left) > 0 {
		t.Errorf("it is still in %v", left)
	}
	if gotKeys, got := contents(t, must(x.Snapshot(t.Context()))); !slices.Equal(gotKeys, keys) || !slices.Equal(got, signatures) {
		t.Errorf("the index became %v with %v", gotKeys, got)
	}
}

func TestAMemoKeepsEveryWritersLastWord(t *testing.T) {
	x, folder := newIndex(t)
	const writers, rounds = 4, 12
	var group sync.WaitGroup
	for writer := range byte(writers) {
		group.Go(func() {
			x, _ := cold(x)
			for round := range byte(rounds) {
				values := map[Pair][]byte{{{writer}, {0}}: {round}, {{writer}, {1, round}}: {round}, {{writer}, {1, round - 1}}: nil}
				if err := x.Memo("decisions").Put(t.Context(), values); err != nil {
					t.Error(err)
				}
				if all, err := x.Memo("decisions").All(t.Context()); !bytes.Equal(all[Pair{{writer}, {0}}], []byte{round}) {
					t.Errorf("writer %d does not see its round %d: %v", writer, round, err)
				}
			}
		})
	}
	group.Wait()
	stored := must(filepath.Glob(filepath.Join(folder, x.key(memoFolder, "decisions/*"))))
	if len(stored) > 2*(memoBatches+writers) {
		t.Errorf("%d objects were never merged", len(stored))
	}
	for _, path := range stored {
		if !strings.HasSuffix(path, copySuffix) {
			flip(t, path, 40)
		}
	}
	last := Pair{{2}, {1, rounds - 1}}
	got := must(x.Memo("decisions").Get(t.Context(), []Pair{last, {{2}, {1, 0}}, {{9}}}))
	if all := must(x.Memo("decisions").All(t.Context())); len(all) != 2*writers || len(got) != 1 || got[last][0] != rounds-1 {
		t.Errorf("the memo holds %v, and Get gave %v", all, got)
	}
}

func FuzzParseTable(f *testing.F) {
	var p placement
	p.images.add(0, 2)
	p.own.add(3, 5)
	p.hidden.add(1, 2)
	f.Add(must(newPlacedLayer(Layer{{Rows: 2}}, p).encode()))
	f.Fuzz(func(t *testing.T, data []byte) {
		layer, err := parseTable(data)
		if err != nil {
			return
		}
		again, err := parseTable(must(layer.encode()))
		if err != nil || !slices.Equal(again.own.starts, layer.own.starts) || again.hidden.count != layer.hidden.count {
			t.Fatalf("%q does not read back: %v", data, err)
		}
	})
}
