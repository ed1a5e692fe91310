package storage_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nearset-search/nearset/storage"
)

// serveOnly serves the bucket photos, with one object that holds its own key.
func serveOnly(key string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("list-type") {
			contents := ""
			if strings.HasPrefix(key, r.URL.Query().Get("prefix")) {
				contents = "<Contents><Key>" + key + "</Key></Contents>"
			}
			fmt.Fprint(w, "<ListBucketResult>"+contents+"</ListBucketResult>")
			return
		}
		if r.URL.Path != "/photos/"+key {
			http.Error(w, "wrong path", http.StatusTeapot)
			return
		}
		w.Header().Set("ETag", `"1"`)
		http.ServeContent(w, r, "", time.Unix(1e9, 0), strings.NewReader(key))
	}
}

func wantReadable(t *testing.T, b storage.Bucket, key string) {
	t.Helper()
	wantKeys(t, b, "", "", key)
	wantContent(t, b, key, key)
	_, err := b.Stat(t.Context(), key)
	check(t, err)
	_, err = storage.ReadRange(t.Context(), b, key, 0, 1)
	check(t, err)
}

func TestAnObjectsOwnHeadersDoNotMatter(t *testing.T) {
	for name, value := range map[string]string{"Expires": "0", "X-Amz-Tagging": "=%", "X-Amz-Tagging-Count": "x", "X-Amz-Restore": "soon", "X-Minio-Source-Mtime": "-1"} {
		mockS3(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set(name, value)
			serveOnly("a")(w, r)
		})
		wantReadable(t, open(t, "s3://photos"), "a")
	}
}

func TestKeysAreLiteral(t *testing.T) {
	for _, key := range []string{"./x.jpg", "a/./x.jpg", `.\x.jpg`, "/x.jpg", "a//x.jpg"} {
		mockS3(t, serveOnly(key))
		wantReadable(t, open(t, "s3://photos"), key)
	}
	_, err := open(t, "s3://photos").Stat(t.Context(), "a/../x.jpg")
	wantError(t, err, storage.ErrUnsafeKey)
}

func TestSlowDownOutlastsTheRetries(t *testing.T) {
	if testing.Short() {
		t.Skip("waits out ten refusals")
	}
	var requests atomic.Int32
	mockS3(t, func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) > 10 {
			serveOnly("a")(w, r)
			return
		}
		w.WriteHeader(http.StatusServiceUnavailable)
		fmt.Fprint(w, "<Error><Code>SlowDown</Code></Error>")
	})
	wantContent(t, open(t, "s3://photos"), "a", "a")
}

func TestDirectoryBucketsAreRefusedByName(t *testing.T) {
	_, err := storage.ParseLocation("s3://photos--usw2-az1--x-s3/a")
	wantError(t, err, nil, "directory bucket")
}
