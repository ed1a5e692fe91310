package reindex_test

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/job/queue"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/internal/store/layout"
	"github.com/nearset-search/nearset/storage"
	"github.com/nearset-search/nearset/tasks"
)

var vectors = index.ImportedColumn("mine", nil)

// image is what an index has for a key.
type image struct {
	id                 index.ID
	attributes, vector string
}

func images(t *testing.T, s *harness.Service) map[string]image {
	t.Helper()
	snapshot, err := harness.Connect(t, s.Redis, s.Store).Resources.Indexes.Of("c").Snapshot(t.Context())
	harness.Check(t, err)
	found, row := map[string]image{}, 0
	for entry, err := range snapshot.Entries(t.Context(), 0, snapshot.Len()) {
		harness.Check(t, err)
		attributes, err := snapshot.Signature(t.Context(), index.Attributes, row)
		harness.Check(t, err)
		vector, err := snapshot.Signature(t.Context(), vectors, row)
		harness.Check(t, err)
		found[entry.Key] = image{entry.ID, string(attributes), string(vector)}
		row++
	}
	return found
}

// giveAll gives each image attributes and a vector that name its key.
func giveAll(t *testing.T, s *harness.Service) map[string]image {
	writer, err := s.Resources.Indexes.Of("c").Lock(t.Context(), func() {})
	harness.Check(t, err)
	defer writer.Unlock(t.Context())
	for _, column := range []index.Column{index.Attributes, vectors} {
		values := []index.Value{{Key: "unknown.jpg", Data: []byte("?")}}
		for key := range images(t, s) {
			values = append(values, index.Value{Key: key, Data: []byte(column.Method + " of " + key)})
		}
		if unknown, err := writer.Give(t.Context(), "", column, values); err != nil || len(unknown) != 1 {
			t.Fatalf("giving values left out %v: %v", unknown, err)
		}
	}
	return images(t, s)
}

func wantImages(t *testing.T, s *harness.Service, want map[string]image) {
	t.Helper()
	if got := images(t, s); !maps.Equal(got, want) {
		t.Fatalf("the index has\n%v\nwant\n%v", got, want)
	}
}

// overwrite changes a byte in the middle of a file, and leaves its size, inode and time alone.
func overwrite(t *testing.T, path string) {
	info, err := os.Stat(path)
	harness.Check(t, err)
	data, err := os.ReadFile(path)
	harness.Check(t, err)
	data[bytes.Index(data, []byte{0xff, 0xdb})+10]++                                // a quantisation step
	for before := objectAt(t, path); objectAt(t, path).Version == before.Version; { // until the clock has ticked
		harness.Check(t, os.WriteFile(path, data, 0o644))
		harness.Check(t, os.Chtimes(path, time.Time{}, info.ModTime()))
	}
}

func objectAt(t *testing.T, path string) storage.Object {
	bucket, err := storage.Open(storage.Location{Path: filepath.Dir(path)})
	harness.Check(t, err)
	object, err := bucket.Stat(t.Context(), filepath.Base(path))
	harness.Check(t, err)
	return object
}

func TestMovedFilesKeepWhatTheyHad(t *testing.T) {
	s, folder := harness.Start(t), harness.Pictures(t, 0)
	at := func(key string) string { return filepath.Join(folder, key) }
	for seed, key := range []string{"old/a.jpg", "old/b.jpg", "c.jpg", "d.jpg", "e.jpg", "f.jpg"} {
		harness.Write(t, folder, key, harness.Picture(seed))
	}
	harness.Write(t, folder, "old/notes.txt", []byte("no image"))
	s.Index(t, "c", tasks.IndexRequest{Source: folder, Methods: cch})
	want := giveAll(t, s)
	move := func(from, to string) {
		want[to] = want[from]
		delete(want, from)
	}

	harness.Check(t, os.Rename(at("old"), at("new")))
	move("old/a.jpg", "new/a.jpg")
	move("old/b.jpg", "new/b.jpg")
	harness.Check(t, os.Rename(at("c.jpg"), at("renamed.jpg")))
	move("c.jpg", "renamed.jpg")
	harness.Check(t, os.Chmod(at("d.jpg"), 0o600))
	result := s.Index(t, "c", tasks.IndexRequest{})
	if wantCounts(t, result, 0, 3, 0, 1); result.Moved != 3 {
		t.Fatalf("got %+v, want 3 moved", result)
	}
	wantImages(t, s, want)

	// Neither of these has the content that it had, though its size, time and inode are the same.
	overwrite(t, at("e.jpg"))
	overwrite(t, at("f.jpg"))
	harness.Check(t, os.Rename(at("f.jpg"), at("g.jpg")))
	wantCounts(t, s.Index(t, "c", tasks.IndexRequest{}), 2, 4, 0, 1)
	got := images(t, s)
	if e, g := got["e.jpg"], got["g.jpg"]; e != (image{e.id, "attributes of e.jpg", ""}) || g != (image{g.id, "attributes of f.jpg", ""}) || e.id <= want["renamed.jpg"].id+6 {
		t.Fatalf("changed files have %+v and %+v", e, g)
	}

	s.Index(t, "c", tasks.IndexRequest{Full: true})
	wantImages(t, s, got)

	// A copy that keeps the times is a moved source. That the last file's change is seen only when it is named shows that none was read.
	elsewhere := harness.Pictures(t, 0)
	harness.Check(t, os.CopyFS(elsewhere, os.DirFS(folder)))
	for key := range got {
		harness.Check(t, os.Chtimes(filepath.Join(elsewhere, key), time.Time{}, objectAt(t, at(key)).Modified))
	}
	overwrite(t, filepath.Join(elsewhere, "g.jpg"))
	wantCounts(t, s.Index(t, "c", tasks.IndexRequest{Source: elsewhere}), 0, 6, 0, 1)
	wantImages(t, s, got)
	wantCounts(t, s.Index(t, "c", tasks.IndexRequest{}), 0, 6, 0, 1)
	wantCounts(t, s.Index(t, "c", tasks.IndexRequest{Keys: []string{"g.jpg"}}), 1, 0, 0, 0)
}

func TestWhatUsersGaveSurvivesTheLossOfAnyObject(t *testing.T) {
	s, folder := harness.Start(t), harness.Pictures(t, 6)
	s.Index(t, "c", tasks.IndexRequest{Source: folder, Methods: cch})
	harness.Write(t, folder, "later.jpg", harness.Picture(7))
	s.Index(t, "c", tasks.IndexRequest{})
	want := giveAll(t, s)

	victims, _ := filepath.Glob(filepath.Join(s.Store, "indexes", "c", "[dg]*", "*"))
	for _, victim := range append(victims, filepath.Join(s.Store, "indexes", "c", "manifests")) {
		harness.Check(t, os.RemoveAll(victim))
		s.Index(t, "c", tasks.IndexRequest{})
		for key, got := range images(t, s) {
			if got.attributes != want[key].attributes || got.vector != want[key].vector {
				t.Fatalf("without %s, %s has %+v", victim, key, got)
			}
		}
	}
}

func TestTooManyRemovalsAreRefused(t *testing.T) {
	s, folder := harness.Start(t), harness.Pictures(t, 0)
	for seed := range 20 {
		harness.Write(t, folder, fmt.Sprintf("%t/%d.jpg", seed < 11, seed), harness.Picture(seed))
	}
	s.Index(t, "c", tasks.IndexRequest{Source: folder, Methods: cch})
	harness.Check(t, os.Rename(filepath.Join(folder, "true"), filepath.Join(folder, "disk")))
	if result := s.Index(t, "c", tasks.IndexRequest{}); result.Moved != 11 {
		t.Fatalf("a renamed folder gave %+v", result)
	}
	harness.Check(t, os.RemoveAll(filepath.Join(folder, "disk")))
	for _, request := range []tasks.IndexRequest{{}, {Keys: slices.Collect(maps.Keys(images(t, s)))}} {
		if _, err := harness.Try[tasks.IndexResult](t, s, "c", request); err == nil || !strings.Contains(err.Error(), "--allow-removals") {
			t.Fatalf("losing 11 of 20 gave %v", err)
		}
	}
	wantCounts(t, s.Index(t, "c", tasks.IndexRequest{AllowRemovals: true}), 0, 9, 11, 0)
}

// A signature that no method would make shows that it was carried over, and not made again.
func TestAnAddedColumnLeavesTheOthersAlone(t *testing.T) {
	s, folder := harness.Start(t), harness.Pictures(t, 1)
	s.Index(t, "c", tasks.IndexRequest{Source: folder, Methods: cch})
	x := s.Resources.Indexes.Of("c")
	writer, err := x.Lock(t.Context(), func() {})
	harness.Check(t, err)
	m, err := writer.Current(t.Context())
	harness.Check(t, err)
	m.Columns = m.Columns[:1]
	rows, err := x.ReadRows(t.Context(), []index.Location{{Segment: &m.Layers[0][0]}}, nil)
	harness.Check(t, err)
	rows[0].Signatures = [][]byte{[]byte("carried over")}
	m.Layers[0][0], err = x.WriteSegment(t.Context(), index.IDs(m.Columns), rows)
	harness.Check(t, err)
	harness.Check(t, writer.Publish(t.Context(), m.Next("")))
	writer.Unlock(t.Context())

	wantCounts(t, s.Index(t, "c", tasks.IndexRequest{}), 1, 0, 0, 0)
	snapshot, err := x.Snapshot(t.Context())
	harness.Check(t, err)
	if got, err := snapshot.Signature(t.Context(), m.Columns[0], 0); string(got) != "carried over" {
		t.Fatalf("the signature is %q: %v", got, err)
	}
}

func TestArchivedImagesStaySearchable(t *testing.T) {
	testenv.Long(t)
	server := testenv.MinIO(t)
	photos, proxy := server.Bucket(t, "photos"), server.Proxy(t)
	proxy.Setenv(t)
	put := func(folder string, from, to int) {
		for seed := from; seed < to; seed++ {
			harness.Check(t, storage.WriteAll(t.Context(), photos, fmt.Sprintf("%s/%d.jpg", folder, seed), harness.Picture(seed)))
		}
	}
	var archived atomic.Bool
	var downloads atomic.Int32
	proxy.Inject(func(r *http.Request) testenv.Fault {
		if r.Method != http.MethodGet || !strings.HasSuffix(r.URL.Path, ".jpg") {
			return testenv.Pass
		}
		if r.Header.Get("Range") == "" {
			downloads.Add(1)
		}
		if archived.Load() && strings.Contains(r.URL.Path, "/old/") {
			return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
				w.Header().Set("Content-Type", "application/xml")
				w.WriteHeader(http.StatusForbidden)
				_, _ = io.WriteString(w, "<Error><Code>InvalidObjectState</Code></Error>")
			}
		}
		return testenv.Pass
	})
	s := harness.Start(t)
	put("old", 0, 5)
	put("new", 5, 8)
	s.Index(t, "c", tasks.IndexRequest{Source: "s3://photos"})

	archived.Store(true)
	put("new", 8, 30)
	downloads.Store(0)
	wantCounts(t, s.Index(t, "c", tasks.IndexRequest{}), 22, 8, 0, 0)
	if downloads.Load() != 22 {
		t.Errorf("22 new images, and a refit that was given up, cost %d downloads", downloads.Load())
	}
	added := s.Index(t, "c", tasks.IndexRequest{Methods: cch})
	byDefault, byAdded := ranking(t, s, "c", "fusion"), ranking(t, s, "c", "cch")
	if added.Unread != 5 || len(byDefault) != 30 || byDefault[0].Key != "old/1.jpg" || len(byAdded) != 25 {
		t.Fatalf("after %+v the methods find %d and %d images, and first %v", added, len(byDefault), len(byAdded), byDefault[0])
	}

	archived.Store(false)
	wantCounts(t, s.Index(t, "c", tasks.IndexRequest{}), 5, 25, 0, 0)
	put("moved", 0, 1)
	harness.Check(t, photos.Delete(t.Context(), "old/0.jpg"))
	downloads.Store(0)
	if result := s.Index(t, "c", tasks.IndexRequest{}); result.Moved != 1 || downloads.Load() != 0 || len(ranking(t, s, "c", "cch")) != 30 {
		t.Fatalf("a move gave %+v, and cost %d downloads", result, downloads.Load())
	}
}

func TestForgetLeavesNoTrace(t *testing.T) {
	s, folder := harness.Start(t), harness.Pictures(t, 6)
	secret := harness.Picture(9)
	harness.Write(t, folder, "secret.jpg", secret)
	harness.Write(t, folder, "z/secret twin.jpg", secret)
	labels := &tasks.Labels{ByKey: map[string]string{"secret.jpg": "a", harness.Key(0): "b"}}
	s.Index(t, "c", tasks.IndexRequest{Source: folder, Methods: cch, Labels: labels})
	want := giveAll(t, s)
	harness.Do[tasks.MatrixResult](t, s, "c", tasks.MatrixRequest{})
	harness.Do[tasks.IndexResult](t, s, "c", tasks.IndexRequest{})
	snapshot, err := s.Resources.Indexes.Of("c").Snapshot(t.Context())
	harness.Check(t, err)
	row, err := snapshot.Find(t.Context(), "secret.jpg")
	harness.Check(t, err)
	stored, err := snapshot.Signature(t.Context(), measure.Fingerprints, row)
	harness.Check(t, err)

	// A job that waits to resume has a part with that value, and no name.
	harness.Check(t, queue.ClientsOf(s.Queue).Inspector.PauseQueue(queue.Jobs))
	reader, err := s.Client.Enqueue(t.Context(), "c", tasks.MatrixRequest{})
	harness.Check(t, err)
	_, err = s.Resources.Indexes.Of("c").Pin(t.Context(), reader.ID)
	harness.Check(t, err)
	harness.Check(t, storage.WriteAll(t.Context(), s.Resources.Store, layout.WorkPrefix(reader.ID)+"part", stored))

	result, err := s.Client.Forget(t.Context(), "c", "secret.jpg", "typo.jpg")
	harness.Check(t, queue.ClientsOf(s.Queue).Inspector.UnpauseQueue(queue.Jobs))
	if err != nil || !slices.Equal(result.Forgotten, []string{"secret.jpg", "z/secret twin.jpg"}) || !slices.Equal(result.UnknownKeys, []string{"typo.jpg"}) {
		t.Fatalf("got %+v, %v", result, err)
	}
	delete(want, "secret.jpg")
	delete(want, "z/secret twin.jpg")
	wantNoTrace := func() {
		t.Helper()
		wantImages(t, s, want)
		for object, err := range s.Resources.Store.List(t.Context(), "", "") {
			harness.Check(t, err)
			data, _ := os.ReadFile(filepath.Join(s.Store, object.Key))
			// A value may be cut by the end of a page.
			if bytes.Contains(data, []byte("secret")) || bytes.Contains(data, stored[:len(stored)/2]) || bytes.Contains(data, stored[len(stored)/2:]) {
				t.Errorf("%s holds a trace", object.Key)
			}
		}
	}
	wantNoTrace()
	if jobs, _ := s.Client.Jobs(t.Context(), "", 10); len(jobs) == 0 {
		t.Error("a job that did not name it was deleted too")
	}
	harness.Write(t, folder, "another secret.jpg", secret)
	for _, request := range []tasks.IndexRequest{{}, {Full: true}} {
		if result := s.Index(t, "c", request); result.Excluded != 3 {
			t.Errorf("a reindex gave %+v", result)
		}
		wantNoTrace()
	}
}
