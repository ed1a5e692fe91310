package reindex_test

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/engine/catalog"
	"github.com/nearset-search/nearset/internal/feature/search"
	"github.com/nearset-search/nearset/storage"
	"github.com/nearset-search/nearset/tasks"
)

var cch = []string{"cch"}

func wantCounts(t *testing.T, got tasks.IndexResult, indexed, unchanged, removed, skipped int) {
	t.Helper()
	if got.Indexed != indexed || got.Unchanged != unchanged || got.Removed != removed || got.Skipped != skipped {
		t.Fatalf("got %+v, want %d indexed, %d unchanged, %d removed, %d skipped", got, indexed, unchanged, removed, skipped)
	}
}

func ranking(t *testing.T, s *harness.Service, collection, method string) []tasks.Match {
	t.Helper()
	answer, err := search.Search(t.Context(), s.Resources, collection, tasks.Query{Example: tasks.Example{Image: harness.Picture(1)}, Method: method, K: 1000})
	harness.Check(t, err)
	return answer.Matches
}

func wantSameRanking(t *testing.T, s *harness.Service, a, b, method string) {
	t.Helper()
	if got, want := ranking(t, s, a, method), ranking(t, s, b, method); !slices.Equal(got, want) {
		t.Fatalf("%s answers\n%v\nand %s\n%v", a, got, b, want)
	}
}

func TestAReindexDownloadsOnlyWhatChanged(t *testing.T) {
	for name, start := range map[string]func(testing.TB) *testenv.S3{"MinIO": testenv.MinIO, "SeaweedFS": testenv.SeaweedFS} {
		t.Run(name, func(t *testing.T) {
			if testing.Short() {
				t.Skip("it starts a server")
			}
			server := start(t)
			photos, proxy := server.Bucket(t, "photos"), server.Proxy(t)
			proxy.Setenv(t)
			put := func(key string, seed int) {
				harness.Check(t, storage.WriteAll(t.Context(), photos, key, harness.Picture(seed)))
			}
			// Some servers list these out of byte order.
			keys := []string{"a.jpg", "a/b.jpg", "a-b/c.jpg", "a b/c.jpg", "a0.jpg", "A/+%#'\"é😀.JPG", "z/line\nbreak"}
			for seed := len(keys); seed < 40; seed++ {
				keys = append(keys, harness.Key(seed))
			}
			for seed, key := range keys {
				put(key, seed)
			}
			s := harness.Connect(t, testenv.Redis(t).URL, "s3://photos/store")
			s.AddWorker(t)
			s.AddWorker(t)
			var fetched atomic.Int32
			proxy.Inject(func(r *http.Request) testenv.Fault {
				if key := strings.TrimPrefix(r.URL.Path, "/photos/"); r.Method == http.MethodGet && key != "" && !strings.HasPrefix(key, "store/") {
					fetched.Add(1)
				}
				return testenv.Pass
			})
			downloads := func() int32 { return fetched.Swap(0) }

			request := tasks.IndexRequest{Source: "s3://photos", Methods: cch}
			wantCounts(t, s.Index(t, "c", request), 40, 0, 0, 0)
			downloads()
			wantCounts(t, s.Index(t, "c", request), 0, 40, 0, 0)
			if got := downloads(); got != 0 {
				t.Fatalf("an unchanged source cost %d downloads", got)
			}

			put("a/new.jpg", 100)
			put("a.jpg", 101)
			harness.Check(t, photos.Delete(t.Context(), "a-b/c.jpg"))
			wantCounts(t, s.Index(t, "c", request), 2, 38, 1, 0)
			if got := downloads(); got != 2 {
				t.Fatalf("two changed images cost %d downloads", got)
			}
			s.Index(t, "fresh", request)
			wantSameRanking(t, s, "c", "fresh", "cch")
		})
	}
}

func TestKeysLimitTheWork(t *testing.T) {
	s, folder := harness.Start(t), harness.Pictures(t, 10)
	s.Index(t, "c", tasks.IndexRequest{Source: folder, Methods: cch})
	harness.Write(t, folder, "new.jpg", harness.Picture(50))
	harness.Write(t, folder, "later.jpg", harness.Picture(51))
	harness.Write(t, folder, harness.Key(2), []byte("no longer an image"))
	harness.Check(t, os.Remove(filepath.Join(folder, harness.Key(3))))

	keys := []string{"new.jpg", "new.jpg", "never.jpg", "../outside.jpg", harness.Key(2), harness.Key(3), harness.Key(4)}
	wantCounts(t, s.Index(t, "c", tasks.IndexRequest{Keys: keys}), 1, 1, 1, 1)
	if summary, _ := catalog.Summarise(t.Context(), s.Resources.Indexes.Of("c")); summary.Images != 9 || summary.Skipped != 1 {
		t.Fatalf("the collection is %+v", summary)
	}
	wantCounts(t, s.Index(t, "c", tasks.IndexRequest{}), 1, 9, 0, 1)
}

func TestMethodsComeAndGo(t *testing.T) {
	testenv.Long(t)
	s, folder := harness.Start(t), harness.Pictures(t, 40)
	s.Index(t, "c", tasks.IndexRequest{Source: folder})
	before := ranking(t, s, "c", "fusion")

	added := s.Index(t, "c", tasks.IndexRequest{Methods: []string{"circts"}})
	if len(added.Fitted) != 0 || !slices.Equal(before, ranking(t, s, "c", "")) {
		t.Fatalf("adding a method disturbed the default one: %+v", added)
	}
	s.Index(t, "fresh", tasks.IndexRequest{Source: folder, Methods: []string{"circts"}})
	wantSameRanking(t, s, "c", "fresh", "circts")

	wantCounts(t, s.Index(t, "c", tasks.IndexRequest{DropMethods: []string{"circts"}}), 0, 40, 0, 0)
	if _, err := search.Search(t.Context(), s.Resources, "c", tasks.Query{Example: tasks.Example{Key: harness.Key(0)}, Method: "circts"}); !errors.Is(err, problem.ErrConflict) {
		t.Fatalf("a dropped method gave %v", err)
	}
}

func TestEveryMethodWorksOnTinyCollections(t *testing.T) {
	testenv.Long(t)
	s := harness.Start(t)
	for name, count := range map[string]int{"empty": 0, "one": 1, "five": 5} {
		wantCounts(t, s.Index(t, name, tasks.IndexRequest{Source: harness.Pictures(t, count), Methods: []string{"all"}}), count, 0, 0, 0)
		summary, err := catalog.Summarise(t.Context(), s.Resources.Indexes.Of(name))
		harness.Check(t, err)
		for _, method := range summary.Methods {
			matches := ranking(t, s, name, method)
			if len(matches) != count || (count > 1 && matches[0] != tasks.Match{Key: harness.Key(1), Score: 1}) {
				t.Errorf("%s on %d images gave %v", method, count, matches)
			}
		}
	}
}

func TestAModelIsRefittedWhenOutgrown(t *testing.T) {
	testenv.Long(t)
	s, folder := harness.Start(t), harness.Pictures(t, 30)
	s.Index(t, "c", tasks.IndexRequest{Source: folder})
	for i, want := range [][]string{nil, nil, {"fusion"}} {
		for seed := 30 + 10*i; seed < 40+10*i; seed++ {
			harness.Write(t, folder, harness.Key(seed), harness.Picture(seed))
		}
		if got := s.Index(t, "c", tasks.IndexRequest{}).Fitted; !reflect.DeepEqual(got, want) {
			t.Fatalf("at %d images it fitted %v, want %v", 40+10*i, got, want)
		}
	}
	s.Index(t, "fresh", tasks.IndexRequest{Source: folder})
	wantSameRanking(t, s, "c", "fresh", "fusion")
}

func TestWhatIsNoImageIsSkippedWithAReason(t *testing.T) {
	s, folder := harness.Start(t), harness.Pictures(t, 3)
	whole := harness.Picture(9)
	for key, data := range map[string][]byte{
		"cut.jpg": whole[:len(whole)/2], "empty.png": nil, "notes.txt": []byte("hello"), "no-extension": whole,
		".DS_Store": {0}, "sub/._photo.jpg": {0}, "Thumbs.db": {0},
	} {
		harness.Write(t, folder, key, data)
	}
	wantCounts(t, s.Index(t, "c", tasks.IndexRequest{Source: folder, Methods: []string{"pfg"}}), 4, 0, 0, 3)
	skips, err := s.Resources.Indexes.Of("c").Skips(t.Context(), "cut.jpg", 10)
	if err != nil || len(skips) != 2 || skips[0].Key != "empty.png" || !strings.Contains(skips[0].Reason, "empty") {
		t.Fatalf("the skips after the first are %v, %v", skips, err)
	}
	again := s.Index(t, "c", tasks.IndexRequest{})
	if wantCounts(t, again, 0, 4, 0, 3); again.Generation != 1 {
		t.Fatalf("a run that changed nothing published generation %d", again.Generation)
	}
}

func TestAMissingSourceRemovesNothing(t *testing.T) {
	s, folder := harness.Start(t), harness.Pictures(t, 3)
	s.Index(t, "c", tasks.IndexRequest{Source: folder, Methods: cch})
	harness.Check(t, os.RemoveAll(folder))
	for _, request := range []tasks.IndexRequest{{}, {Keys: []string{harness.Key(0)}}} {
		if _, err := harness.Try[tasks.IndexResult](t, s, "c", request); err == nil || !strings.Contains(err.Error(), folder) {
			t.Fatalf("indexing a missing folder gave %v", err)
		}
	}
	if got := ranking(t, s, "c", ""); len(got) != 3 {
		t.Fatalf("%d images are left", len(got))
	}
}

func TestAnotherSourceNeedsFull(t *testing.T) {
	s := harness.Start(t)
	s.Index(t, "c", tasks.IndexRequest{Source: harness.Pictures(t, 3), Methods: cch})
	request := tasks.IndexRequest{Source: harness.Pictures(t, 1)}
	if _, err := harness.Try[tasks.IndexResult](t, s, "c", request); err == nil || !strings.Contains(err.Error(), "--full") {
		t.Fatalf("another source gave %v", err)
	}
	request.Full = true
	wantCounts(t, s.Index(t, "c", request), 1, 0, 2, 0)
}

func TestEveryDamagedObjectIsNamedAndRepaired(t *testing.T) {
	testenv.Long(t)
	s, folder := harness.Start(t), harness.Pictures(t, 6)
	s.Index(t, "sound", tasks.IndexRequest{Source: folder})
	for victim := 0; ; victim++ {
		s.Index(t, "c", tasks.IndexRequest{Source: folder})
		paths, _ := filepath.Glob(filepath.Join(s.Store, "indexes", "c", "*", "*"))
		if paths = append(paths, filepath.Join(s.Store, "collections", "c.json")); victim == len(paths) {
			return
		}
		data, err := os.ReadFile(paths[victim])
		harness.Check(t, err)
		data[len(data)/2] ^= 1
		harness.Check(t, os.WriteFile(paths[victim], data, 0o644))

		repaired := strings.Join(s.Index(t, "c", tasks.IndexRequest{}).Repaired, " ")
		if name := filepath.Base(paths[victim]); name != "c.json" && name != "copy.json" && !strings.Contains(repaired, name) {
			t.Fatalf("damaged %s, and it repaired %q", name, repaired)
		}
		cold := harness.Connect(t, s.Redis, s.Store)
		wantSameRanking(t, cold, "c", "sound", "")
		harness.Check(t, cold.Resources.Indexes.Of("c").Destroy(t.Context()))
	}
}
