package api_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image/jpeg"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/feature/browse"
	"github.com/nearset-search/nearset/internal/imaging/scene"
	"github.com/nearset-search/nearset/internal/server/api"
	"github.com/nearset-search/nearset/tasks"
)

// gallery is an indexed folder behind the API.
type gallery struct {
	*harness.Service
	folder  string
	handler http.Handler
}

func newGallery(t *testing.T, files map[string][]byte) gallery {
	g := gallery{Service: harness.Start(t), folder: harness.Pictures(t, 0)}
	for key, data := range files {
		harness.Write(t, g.folder, key, data)
	}
	g.Index(t, "c", tasks.IndexRequest{Source: g.folder, Methods: []string{"cch"}})
	g.handler = api.New(api.Config{Resources: g.Resources, Queue: g.Queue, Client: g.Client})
	return g
}

func (g gallery) get(route string, query url.Values, etag string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodGet, "http://localhost/v1/collections/c/"+route+"?"+query.Encode(), nil)
	request.Header.Set("If-None-Match", etag)
	response := httptest.NewRecorder()
	g.handler.ServeHTTP(response, request)
	return response
}

func TestImagesArePagedWithinAPrefix(t *testing.T) {
	files := map[string][]byte{"b/broken.jpg": []byte("no image")}
	for _, key := range []string{"a.jpg", "b/1.jpg", "b/2 +.jpg", "b/x/3.jpg", "b/x/y/4.jpg", "b/z/5.jpg", "c/6.jpg"} {
		files[key] = harness.Picture(0)
	}
	g := newGallery(t, files)
	for _, c := range []struct {
		prefix, after  string
		keys           []string
		total, offset  int
		previous, next string
		folders        []browse.Folder
	}{
		{"", "", []string{"a.jpg", "b/1.jpg"}, 7, 0, "", "b/1.jpg", []browse.Folder{{Prefix: "b/", Images: 5, First: "b/1.jpg"}, {Prefix: "c/", Images: 1, First: "c/6.jpg"}}},
		{"b/", "", []string{"b/1.jpg", "b/2 +.jpg"}, 5, 0, "", "b/2 +.jpg", []browse.Folder{{Prefix: "b/x/", Images: 2, First: "b/x/3.jpg"}, {Prefix: "b/z/", Images: 1, First: "b/z/5.jpg"}}},
		{"b/", "b/2 +.jpg", []string{"b/x/3.jpg", "b/x/y/4.jpg"}, 5, 2, "", "b/x/y/4.jpg", nil},
		{"b/", "b/x/y/4.jpg", []string{"b/z/5.jpg"}, 5, 4, "b/2 +.jpg", "", nil},
		{"b/", "z", nil, 5, 5, "b/x/3.jpg", "", nil},
		{"d", "", nil, 0, 0, "", "", nil},
	} {
		var page browse.ImagePage
		response := g.get("images", url.Values{"prefix": {c.prefix}, "after": {c.after}, "limit": {"2"}}, "")
		harness.Check(t, json.Unmarshal(response.Body.Bytes(), &page))
		sameKeys := slices.EqualFunc(page.Images, c.keys, func(image browse.Image, key string) bool {
			return image == browse.Image{Key: key, Width: 192, Height: 128, Bytes: int64(len(files[key]))}
		})
		if !sameKeys || page.Images == nil || !slices.Equal(page.Folders, c.folders) ||
			page.Total != c.total || page.Offset != c.offset || page.Previous != c.previous || page.Next != c.next {
			t.Errorf("prefix %q after %q: %+v", c.prefix, c.after, page)
		}
	}
}

func TestImagesAreFoundByNameAndAttribute(t *testing.T) {
	files := map[string][]byte{"z/cre\u0300me.jpg": scene.JPEG(1, 300, 200), "z/CRÈME 2.jpg": harness.Picture(0), "z/other.jpg": scene.JPEG(2, 300, 200)}
	for i := range 120 {
		files[fmt.Sprintf("%03d/a.jpg", i)] = files["z/CRÈME 2.jpg"]
	}
	g := newGallery(t, files)
	list := func(query string) (page browse.ImagePage, keys []string) {
		values, err := url.ParseQuery(query)
		harness.Check(t, err)
		harness.Check(t, json.Unmarshal(g.get("images", values, "").Body.Bytes(), &page))
		for _, image := range page.Images {
			keys = append(keys, image.Key)
		}
		return page, keys
	}
	for query, want := range map[string][]string{
		"contains=crème":                     {"z/CRÈME 2.jpg", "z/cre\u0300me.jpg"},
		"contains=crème&where=width>200":     {"z/cre\u0300me.jpg"},
		"where=width>200&offset=1":           {"z/other.jpg"},
		"contains=7/a&offset=7&limit=2":      {"077/a.jpg", "087/a.jpg"},
		"contains=7/a&after=100&prefix=1":    {"107/a.jpg", "117/a.jpg"},
		"offset=119&limit=2":                 {"119/a.jpg", "z/CRÈME 2.jpg"},
		"offset=9223372036854775807&after=1": nil,
	} {
		if _, keys := list(query); !slices.Equal(keys, want) {
			t.Errorf("%s lists %q, want %q", query, keys, want)
		}
	}

	first, _ := list("limit=1")
	rest, _ := list("limit=1&folders_after=" + first.NextFolders)
	if len(first.Folders) != 100 || len(rest.Folders) != 21 || rest.Folders[0].Prefix != "100/" || rest.NextFolders != "" {
		t.Errorf("%d folders up to %q, and then %+v", len(first.Folders), first.NextFolders, rest)
	}
}

func TestThumbnails(t *testing.T) {
	const hidden = "<script>alert(1)</script>"
	g := newGallery(t, map[string][]byte{
		"large.jpg": scene.JPEG(1, 900, 600), "small.jpg": append(harness.Picture(2), hidden...), "notes.jpg": []byte(hidden),
		"changed.jpg": harness.Picture(3), "twin.jpg": harness.Picture(3), "gone.jpg": harness.Picture(4),
	})
	get := func(key, side, etag string) *httptest.ResponseRecorder {
		return g.get("thumbnail", url.Values{"key": {key}, "side": {side}}, etag)
	}

	for _, c := range []struct {
		key, side     string
		width, height int
	}{{"large.jpg", "400", 400, 267}, {"large.jpg", "1200", 900, 600}, {"small.jpg", "400", 192, 128}} {
		response := get(c.key, c.side, "")
		size, err := jpeg.DecodeConfig(bytes.NewReader(response.Body.Bytes()))
		if err != nil || size.Width != c.width || size.Height != c.height || response.Header().Get("Content-Type") != "image/jpeg" {
			t.Errorf("%s at %s is %d×%d, %v, %v", c.key, c.side, size.Width, size.Height, response.Header(), err)
		}
		if bytes.Contains(response.Body.Bytes(), []byte(hidden)) {
			t.Errorf("%s has bytes of its file", c.key)
		}
	}

	etag := get("large.jpg", "400", "").Header().Get("ETag")
	harness.Write(t, g.folder, "new.jpg", harness.Picture(5))
	harness.Write(t, g.folder, "changed.jpg", harness.Picture(6))
	harness.Check(t, os.Remove(filepath.Join(g.folder, "gone.jpg")))
	harness.Check(t, os.Remove(filepath.Join(g.folder, "small.jpg")))
	for _, c := range []struct {
		key, side, etag string
		status          int
	}{
		{"large.jpg", "400", "W/" + etag, http.StatusNotModified},
		{"large.jpg", "1200", etag, http.StatusOK},
		{"large.jpg", "4000", "", http.StatusUnprocessableEntity},
		{"small.jpg", "400", "", http.StatusOK}, // from memory
		{"changed.jpg", "400", "", http.StatusConflict},
		{"twin.jpg", "400", "", http.StatusOK},
		{"gone.jpg", "400", "", http.StatusNotFound},
		{"new.jpg", "400", "", http.StatusNotFound},
		{"notes.jpg", "400", "", http.StatusNotFound},
		{"./large.jpg", "400", "", http.StatusNotFound},
	} {
		if response := get(c.key, c.side, c.etag); response.Code != c.status {
			t.Errorf("%s at %s: status %d, want %d", c.key, c.side, response.Code, c.status)
		}
	}

	harness.Write(t, g.folder, "large.jpg", harness.Picture(7))
	g.Index(t, "c", tasks.IndexRequest{})
	if response := get("large.jpg", "400", etag); response.Code != http.StatusOK {
		t.Errorf("a reindexed image has status %d under its old tag", response.Code)
	}
}
