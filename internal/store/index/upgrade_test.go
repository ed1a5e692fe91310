package index_test

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/method/registry"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/storage"
	"github.com/nearset-search/nearset/tasks"
)

// recordingStore copies its folder before each change to an index: to what a kill would leave.
type recordingStore struct {
	storage.Bucket
	t      *testing.T
	mu     sync.Mutex
	states []string
}

func (r *recordingStore) change(key string, change func() error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if strings.HasPrefix(key, "indexes/") && !strings.Contains(key, "/locks/") {
		state := copyOf(r.t, r.Location().Path)
		if err := os.RemoveAll(filepath.Join(state, "indexes", "c", "locks")); err != nil { // as if they had gone stale
			return err
		}
		r.states = append(r.states, state)
	}
	return change()
}

func (r *recordingStore) Put(ctx context.Context, key string, content io.ReadSeeker, size int64) error {
	return r.change(key, func() error { return r.Bucket.Put(ctx, key, content, size) })
}

func (r *recordingStore) Delete(ctx context.Context, key string) error {
	return r.change(key, func() error { return r.Bucket.Delete(ctx, key) })
}

func copyOf(t *testing.T, folder string) string {
	clone := t.TempDir()
	if err := os.CopyFS(clone, os.DirFS(folder)); err != nil {
		t.Error(err)
	}
	return clone
}

// signatures returns every value of an index, by column and key.
func signatures(t *testing.T, store string) (*index.Snapshot, map[[2]string][]byte) {
	resources, err := process.Open(t.Context(), store, 1, process.DefaultMemory)
	harness.Check(t, err)
	snapshot, err := resources.Indexes.Of("c").Snapshot(t.Context())
	harness.Check(t, err)
	keys, err := snapshot.Keys(t.Context(), 0, snapshot.Len())
	harness.Check(t, err)
	values := map[[2]string][]byte{}
	for _, column := range snapshot.Columns {
		for span, err := range snapshot.Signatures(t.Context(), column, 0, len(keys)) {
			harness.Check(t, err)
			for i := range span.Len() {
				values[[2]string{column.ID, keys[span.First+i]}] = span.At(i)
			}
		}
	}
	return snapshot, values
}

func TestAnUpgradeKeepsEverySignatureWhereverItIsKilled(t *testing.T) {
	source, store := fixtureSource(t), copyOf(t, filepath.Join(fixtureOf(1), "store"))
	changeFixtureSource(t, source)
	old, before := signatures(t, store)

	// A method whose revision has gone up since is signed again, as after any update of nearset.
	lasting := map[string]bool{}
	for _, column := range old.Columns {
		definition, err := registry.Find(column.Method)
		lasting[column.ID] = err == nil && definition.Revision == column.Revision
	}
	oldFusion, _ := old.Column("fusion") // whose fit has been mended
	wantKept := func(store string) *index.Snapshot {
		t.Helper()
		snapshot, after := signatures(t, store)
		for cell, value := range before {
			if fusion, _ := snapshot.Column("fusion"); cell[0] == oldFusion.ID && fusion.ID != oldFusion.ID {
				if len(after[[2]string{fusion.ID, cell[1]}]) != len(value) {
					t.Fatalf("generation %d has a new model, and no signature by it for %s", snapshot.Generation, cell[1])
				}
			} else if lasting[cell[0]] && !bytes.Equal(after[cell], value) {
				t.Fatalf("generation %d has lost the signature %v", snapshot.Generation, cell)
			}
		}
		return snapshot
	}

	s := harness.Connect(t, harness.EmbeddedRedis(t), store)
	recorder := &recordingStore{Bucket: s.Resources.Store, t: t}
	s.Resources.Store = recorder
	stop := s.AddWorker(t)
	result := s.Index(t, "c", tasks.IndexRequest{Source: source})
	stop()
	if !slices.Equal(result.Fitted, []string{"fusion"}) || result.Generation != old.Generation+1 {
		t.Errorf("got %+v, want a new model for fusion alone, in one generation", result)
	}
	_, upgraded := signatures(t, store)

	const resumed = 4
	for i, state := range append(recorder.states, store) {
		wantKept(state)
		if i%(len(recorder.states)/resumed) != 0 {
			continue
		}
		s := harness.Connect(t, harness.EmbeddedRedis(t), state)
		stop := s.AddWorker(t)
		s.Index(t, "c", tasks.IndexRequest{Source: source})
		stop()
		snapshot := wantKept(state)
		if _, got := signatures(t, state); snapshot.Format != 2 || !maps.EqualFunc(got, upgraded, bytes.Equal) {
			t.Fatalf("an upgrade that was killed before write %d ended otherwise", i)
		}
	}

	snapshot, ids := wantKept(store), map[index.ID]bool{0: true}
	for entry, err := range snapshot.Entries(t.Context(), 0, snapshot.Len()) {
		harness.Check(t, err)
		facts, _ := measure.ReadFacts(upgraded[[2]string{measure.Facts.ID, entry.Key}])
		if ids[entry.ID] || entry.Modified.IsZero() || facts.Frames != 1 {
			t.Errorf("the upgrade gave %+v with %+v", entry, facts)
		}
		ids[entry.ID] = true
	}
}

func TestAnUpgradeRefitsOnlyOnceEveryImageCanBeRead(t *testing.T) {
	proxy := testenv.MinIO(t).Proxy(t)
	proxy.Setenv(t)
	bucket, folder := proxy.Bucket(t, "photos"), fixtureSource(t)
	changeFixtureSource(t, folder)
	store := copyOf(t, filepath.Join(fixtureOf(1), "store"))
	_, before := signatures(t, store)
	for cell := range before {
		harness.Check(t, storage.WriteAll(t.Context(), bucket, cell[1], testenv.Read(t, filepath.Join(folder, cell[1]))))
	}
	proxy.Inject(func(r *http.Request) testenv.Fault {
		if !strings.HasSuffix(r.URL.Path, harness.Key(1)) {
			return func(w http.ResponseWriter, r *http.Request, server http.Handler) { server.ServeHTTP(w, r) }
		}
		return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			http.Error(w, "<Error><Code>AccessDenied</Code></Error>", http.StatusForbidden)
		}
	})
	s := harness.Connect(t, harness.EmbeddedRedis(t), store)
	s.AddWorker(t)
	for range 2 {
		result := s.Index(t, "c", tasks.IndexRequest{Source: "s3://photos"})
		_, after := signatures(t, store)
		for cell, value := range before {
			if strings.HasPrefix(cell[0], "fusion") && !bytes.Equal(after[cell], value) {
				t.Fatalf("%+v has lost the signature %v", result, cell)
			}
		}
	}
	proxy.Inject(nil)
	for _, want := range [][]string{{"fusion"}, nil} {
		if result := s.Index(t, "c", tasks.IndexRequest{}); !slices.Equal(result.Fitted, want) {
			t.Errorf("got %+v, want %v fitted", result, want)
		}
	}
}
