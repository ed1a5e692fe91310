package reindex_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/storage"
	"github.com/nearset-search/nearset/tasks"
)

func s3Error(status int, code string) testenv.Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.WriteHeader(status)
		fmt.Fprintf(w, "<Error><Code>%s</Code></Error>", code)
	}
}

func TestASlowBucketWithOddObjectsIsReadOnce(t *testing.T) {
	const images = 24
	proxy := testenv.MinIO(t).Proxy(t)
	proxy.Setenv(t)
	bucket := proxy.Bucket(t, "photos")
	for seed := range images {
		harness.Check(t, storage.WriteAll(t.Context(), bucket, harness.Key(seed), harness.Picture(seed)))
	}
	harness.Check(t, storage.WriteAll(t.Context(), bucket, "sealed.jpg", harness.Picture(images)))

	requests, downloads := 0, 0
	proxy.Inject(func(r *http.Request) testenv.Fault {
		requests++
		switch {
		case requests%3 == 0:
			return s3Error(http.StatusServiceUnavailable, "SlowDown")
		case strings.HasSuffix(r.URL.Path, "/sealed.jpg"):
			return s3Error(http.StatusBadRequest, "InvalidRequest")
		case strings.HasSuffix(r.URL.Path, ".jpg"):
			downloads++
		}
		return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			w.Header().Set("Expires", "0")
			server.ServeHTTP(w, r)
		}
	})
	s := harness.Start(t)
	result := s.Index(t, "c", tasks.IndexRequest{Source: "s3://photos", Methods: []string{"cch"}})
	proxy.Inject(nil)
	skips, err := s.Resources.Indexes.Of("c").Skips(t.Context(), "", 10)
	if err != nil || result.Indexed != images || downloads != images || len(skips) != 1 || !strings.Contains(skips[0].Reason, "InvalidRequest") {
		t.Errorf("%+v after %d downloads; skipped %+v, error %v", result, downloads, skips, err)
	}
}
