package index

import (
	"context"
	"fmt"
	"maps"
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
	"github.com/nearset-search/nearset/internal/store/collection"
	"github.com/nearset-search/nearset/internal/store/document"
)

var column = Column{ID: "test", Method: "test"}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newIndex(t *testing.T) (x Index, folder string) {
	folder = t.TempDir()
	store := must(document.OpenStore(t.Context(), folder))
	check(t, collection.Collection{Name: "c"}.Save(t.Context(), store))
	return NewLibrary(store, cache.NewPool(1<<20)).Of("c"), folder
}

func lock(t *testing.T, x Index) *Writer {
	w := must(x.Lock(t.Context(), func() {}))
	t.Cleanup(func() { w.Unlock(context.Background()) })
	return w
}

func image(key, signature string) Row {
	return Row{Entry: Entry{Key: key, Version: signature, Size: 7, Width: 3, Height: 2}, Signatures: [][]byte{[]byte(signature)}}
}

// extend publishes the generation that adds rows, in segments of some size, to m.
func extend(t *testing.T, w *Writer, m Manifest, rows []Row, size int) Manifest {
	var layer Layer
	for chunk := range slices.Chunk(rows, size) {
		layer = append(layer, must(w.WriteSegment(t.Context(), []string{column.ID}, chunk)))
	}
	keep, merges := PlanCompaction(append(slices.Clone(m.Layers), layer), []string{column.ID}, len(m.Layers))
	var merged Layer
	for _, merge := range merges {
		if merge.Needless() {
			merged = append(merged, merge.Layers[0]...)
		} else {
			merged = append(merged, must(w.Merge(t.Context(), merge))...)
		}
	}
	m.Generation, m.Columns, m.Layers = m.Generation+1, []Column{column}, append(m.Layers[:keep:keep], merged)
	check(t, w.Publish(t.Context(), m))
	return m
}

func contents(t *testing.T, s *Snapshot) (keys, signatures []string) {
	for span, err := range s.Signatures(t.Context(), column, 0, s.Len()) {
		check(t, err)
		for i := range span.Len() {
			signatures = append(signatures, string(span.At(i)))
		}
	}
	return must(s.Keys(t.Context(), 0, s.Len())), signatures
}

func TestLayersReadAsAMap(t *testing.T) {
	x, _ := newIndex(t)
	w, random := lock(t, x), rand.New(rand.NewPCG(1, 2))
	truth := map[string]string{}
	var m Manifest
	for step, changes := range []int{30_000, 1, 1, 1, 1, 1, 1, 900, 40, 3, 200, 2, 9000, 5, 1} {
		rows := map[string]Row{}
		for range changes {
			key := fmt.Sprintf("%c/%d", 'a'+random.IntN(3), random.IntN(15_000))
			row := image(key, fmt.Sprint(step, key))
			if truth[key] = row.Version; random.IntN(4) == 0 {
				row = Row{Entry: Entry{Key: key, State: []State{Skipped, Removed}[random.IntN(2)]}}
				delete(truth, key)
			}
			rows[key] = row
		}
		m = extend(t, w, m, slices.SortedFunc(maps.Values(rows), func(a, b Row) int { return strings.Compare(a.Key, b.Key) }), 1500)

		s := must(x.Snapshot(t.Context()))
		keys, signatures := contents(t, s)
		if !slices.Equal(keys, slices.Sorted(maps.Keys(truth))) {
			t.Fatalf("step %d: %d keys, want %d", step, len(keys), len(truth))
		}
		for row, key := range keys {
			if signatures[row] != truth[key] {
				t.Fatalf("step %d: %s has %q, want %q", step, key, signatures[row], truth[key])
			}
		}
		row := random.IntN(len(keys))
		clear(must(s.Signature(t.Context(), column, row))) // a copy, which keeps no block in memory
		if found := must(s.Find(t.Context(), keys[row])); found != row || string(must(s.Signature(t.Context(), column, row))) != signatures[row] {
			t.Fatalf("step %d: found %s at %d, want %d", step, keys[row], found, row)
		}
		if from, to, _ := s.RowsWithPrefix(t.Context(), "b/"); keys[from-1][0] != 'a' || keys[from][0] != 'b' || keys[to-1][0] != 'b' || keys[to][0] != 'c' {
			t.Fatalf("step %d: b/ is rows %d to %d", step, from, to)
		}
		if segments := len(slices.Concat(m.Layers...)); len(m.Layers) > 5 || segments > 10 {
			t.Fatalf("step %d left %d layers of %d segments", step, len(m.Layers), segments)
		}
	}
}

// age makes everything in the store look older.
func age(t *testing.T, folder string, by time.Duration) {
	check(t, filepath.Walk(folder, func(path string, info os.FileInfo, err error) error {
		if err != nil {
			return err
		}
		return os.Chtimes(path, time.Time{}, info.ModTime().Add(-by))
	}))
}

func TestCollectSparesWhatIsRead(t *testing.T) {
	x, folder := newIndex(t)
	w := lock(t, x)
	m := extend(t, w, Manifest{}, []Row{image("a", "pinned")}, 1)
	check(t, document.Write(t.Context(), x.store, "jobs/job.json", 0))
	pinned := must(x.Pin(t.Context(), "job"))
	m = extend(t, w, m, []Row{image("a", "old")}, 1)
	old := must(x.Snapshot(t.Context()))
	extend(t, w, m, []Row{image("a", "new")}, 1)

	generations := func() int { check(t, w.Collect(t.Context(), nil)); return len(must(x.manifests(t.Context()))) }
	if left := generations(); left != 3 {
		t.Fatalf("%d generations outlived the first minute, want 3", left)
	}
	age(t, folder, 2*orphanGrace)
	if left := generations(); left != 2 {
		t.Fatalf("%d generations are left, want the newest and the pinned", left)
	}
	if _, got := contents(t, pinned); got[0] != "pinned" {
		t.Fatalf("the pinned generation reads %q", got)
	}
	if _, err := old.Signature(t.Context(), column, 0); !IsDamage(err) {
		t.Fatalf("the old generation's data is still there: %v", err)
	}
	x.Unpin(t.Context(), "job")
	if left, data := generations(), must(x.list(t.Context(), dataFolder)); left != 1 || len(data) != 3 {
		t.Fatalf("%d generations and %d objects are left, want 1 and 3", left, len(data))
	}
}

func TestReadMovesOnFromACollectedGeneration(t *testing.T) {
	x, folder := newIndex(t)
	w := lock(t, x)
	m := extend(t, w, Manifest{}, []Row{image("a", "old")}, 1)
	got := must(Read(t.Context(), x, func(s *Snapshot) ([]byte, error) {
		if s.Generation == 1 {
			extend(t, w, m, []Row{image("a", "new")}, 1)
			age(t, folder, 2*readerGrace)
			check(t, w.Collect(t.Context(), nil))
		}
		return s.Signature(t.Context(), column, 0)
	}))
	if string(got) != "new" {
		t.Fatalf("read %q", got)
	}
}

func TestOneWriterAtATime(t *testing.T) {
	x, _ := newIndex(t)
	var inside, overlaps atomic.Int32
	var writers sync.WaitGroup
	for range 6 {
		writers.Go(func() {
			w := must(x.Lock(t.Context(), func() {}))
			if inside.Add(1) > 1 {
				overlaps.Add(1)
			}
			must(x.list(t.Context(), lockFolder))
			inside.Add(-1)
			w.Unlock(t.Context())
		})
	}
	writers.Wait()
	if overlaps.Load() > 0 {
		t.Fatalf("%d writers got the lock while another held it", overlaps.Load())
	}
}

func TestAStaleWriterIsFencedOut(t *testing.T) {
	x, folder := newIndex(t)
	stale := lock(t, x)
	stale.stop()
	age(t, folder, 2*staleAfter)
	successor := lock(t, x)
	if err := stale.Publish(t.Context(), Manifest{Generation: 1}); err == nil {
		t.Fatal("the stale writer published")
	}

	// Even one that stalls after its last check loses to its successor.
	check(t, successor.Publish(t.Context(), Manifest{Generation: 1, Job: "successor"}))
	late := x.key(manifestFolder, manifestName(1, stale.taken.Add(-2*staleAfter)))
	check(t, document.Write(t.Context(), x.store, late, Manifest{Generation: 1, Job: "stale"}))
	if m := must(x.Latest(t.Context())); m.Job != "successor" {
		t.Fatalf("the newest generation is the %s writer's", m.Job)
	}
}

func FuzzParseEntries(f *testing.F) {
	whole := encodeBlock([][]byte{Entry{Key: "a", Version: "1"}.encode(), Entry{Key: "b", State: Skipped, Reason: "text"}.encode()})
	f.Add(whole)
	f.Add(whole[:len(whole)-1])
	f.Add([]byte(blockMagic + "\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, data []byte) {
		block, err := parseEntries(data)
		if err != nil {
			return
		}
		values := make([][]byte, block.Len())
		for i := range values {
			values[i] = encodedEntry(block.At(i)).decode().encode()
		}
		if again := encodeBlock(values); !slices.Equal(again, data) {
			t.Fatalf("%q was written back as %q", data, again)
		}
	})
}
