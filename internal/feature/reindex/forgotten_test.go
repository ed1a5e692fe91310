package reindex_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/storage"
	"github.com/nearset-search/nearset/tasks"
)

func TestAForgottenObjectIsNotDownloadedAgain(t *testing.T) {
	server := testenv.MinIO(t)
	photos, proxy := server.Bucket(t, "photos"), server.Proxy(t)
	proxy.Setenv(t)
	var downloads atomic.Int32
	proxy.Inject(func(r *http.Request) testenv.Fault {
		if r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, ".jpg") {
			downloads.Add(1)
		}
		return testenv.Pass
	})
	s := harness.Start(t)
	put := func(key string, seed int) {
		harness.Check(t, storage.WriteAll(t.Context(), photos, key, harness.Picture(seed)))
	}
	want := func(excluded int, downloaded int32) {
		t.Helper()
		downloads.Store(0)
		if result := s.Index(t, "c", tasks.IndexRequest{}); result.Excluded != excluded || downloads.Load() != downloaded {
			t.Errorf("%+v cost %d downloads; want %d excluded for %d", result, downloads.Load(), excluded, downloaded)
		}
	}
	put("a.jpg", 0)
	put("secret.jpg", 1)
	s.Index(t, "c", tasks.IndexRequest{Source: "s3://photos", Methods: cch})
	_, err := s.Client.Forget(t.Context(), "c", "secret.jpg")
	harness.Check(t, err)
	want(1, 0)
	put("again.jpg", 1)
	want(2, 1)
	want(2, 0)
	put("secret.jpg", 2)
	want(1, 1)
}

func TestNoModelIsFittedOnForgottenContent(t *testing.T) {
	s, folder := harness.Start(t), harness.Pictures(t, 3)
	s.Index(t, "c", tasks.IndexRequest{Source: folder, Methods: cch})
	_, err := s.Client.Forget(t.Context(), "c", harness.Key(0))
	harness.Check(t, err)
	s.Index(t, "c", tasks.IndexRequest{Methods: []string{"fusion"}, Full: true})
	snapshot, err := s.Resources.Indexes.Of("c").Snapshot(t.Context())
	harness.Check(t, err)
	if column, _ := snapshot.Column("fusion"); column.Model.FittedOn != 2 {
		t.Errorf("the model is %+v", column.Model)
	}
}
