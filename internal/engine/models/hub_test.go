package models

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/nearset-search/nearset/internal/store/document"
)

var weights = bytes.Repeat([]byte("weights "), 100_000)

// fakeHub sends one large file from a second server, as the hub does.
type fakeHub struct {
	damage    atomic.Pointer[func([]byte) []byte]
	downloads atomic.Int32
}

func startHub(t *testing.T) *fakeHub {
	h := &fakeHub{}
	files := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		h.downloads.Add(1)
		data := bytes.Clone(weights)
		if damage := h.damage.Load(); damage != nil {
			data = (*damage)(data)
		}
		_, _ = w.Write(data)
	}))
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer secret" || !strings.HasPrefix(r.URL.Path, "/owner/model/resolve/"):
			w.WriteHeader(http.StatusUnauthorized)
		case !strings.HasSuffix(r.URL.Path, "/onnx/model.onnx"):
			w.WriteHeader(http.StatusNotFound)
		default:
			w.Header().Set("X-Repo-Commit", strings.Repeat("a", 40))
			w.Header().Set("X-Linked-Etag", `"`+document.Sum(weights)+`"`)
			w.Header().Set("X-Linked-Size", fmt.Sprint(len(weights)))
			http.Redirect(w, r, files.URL, http.StatusFound)
		}
	}))
	t.Cleanup(files.Close)
	t.Cleanup(hub.Close)
	for name, value := range map[string]string{"HF_ENDPOINT": hub.URL, "HF_HOME": t.TempDir(), "HF_HUB_CACHE": "", "HF_TOKEN": "secret", "HF_HUB_OFFLINE": ""} {
		t.Setenv(name, value)
	}
	return h
}

func download(t *testing.T, model, file string) ([]byte, error) {
	d := &downloader{capacity: 1 << 20, progress: func(string, int64, int64) {}, repositories: map[string]*repository{}}
	return d.Download(t.Context(), model, file)
}

func wantWeights(t *testing.T) {
	t.Helper()
	if data, err := download(t, "owner/model", "onnx/model.onnx"); err != nil || !bytes.Equal(data, weights) {
		t.Fatalf("got %d bytes, %v", len(data), err)
	}
}

func wantRefusal(t *testing.T, model, cause string) {
	t.Helper()
	if _, err := download(t, model, "onnx/model.onnx"); err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("%s: got %v, want %q", model, err, cause)
	}
}

func TestAFileIsDownloadedOnceAndNeverUsedBroken(t *testing.T) {
	h := startHub(t)
	h.damage.Store(new(func(data []byte) []byte { return data[:len(data)/2] }))
	wantRefusal(t, "owner/model", "cannot download")
	h.damage.Store(new(func(data []byte) []byte { return bytes.ToUpper(data) }))
	wantRefusal(t, "owner/model", "wrong checksum")

	h.damage.Store(nil)
	h.downloads.Store(0)
	wantWeights(t)
	wantWeights(t)
	t.Setenv("HF_HUB_OFFLINE", "1")
	wantWeights(t)
	if h.downloads.Load() != 1 {
		t.Errorf("it was downloaded %d times", h.downloads.Load())
	}

	if err := os.WriteFile(cacheOf("owner/model").path("blobs", document.Sum(weights)), []byte("rot"), 0o644); err != nil {
		t.Fatal(err)
	}
	wantRefusal(t, "owner/model", "damaged")
	wantRefusal(t, "owner/other", "not in the cache")
	t.Setenv("HF_HUB_OFFLINE", "")
	wantWeights(t)
}

func TestWhatTheHubLacksIsNamed(t *testing.T) {
	startHub(t)
	wantRefusal(t, "owner/other", "HF_TOKEN")
	wantRefusal(t, "../model", "neither a name")
	wantRefusal(t, t.TempDir()+"/absent", "not a folder")
	if _, err := download(t, "owner/model", "config.json"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gives %v", err)
	}
}
