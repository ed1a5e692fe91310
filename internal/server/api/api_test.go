package api_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/engine/catalog"
	"github.com/nearset-search/nearset/internal/feature/search"
	"github.com/nearset-search/nearset/internal/server/api"
	"github.com/nearset-search/nearset/internal/server/guard"
	"github.com/nearset-search/nearset/storage"
	"github.com/nearset-search/nearset/tasks"
)

// site is an API that may make collections from one folder.
type site struct {
	*harness.Service
	t       *testing.T
	handler http.Handler
	folder  string
}

func newSite(t *testing.T, token string) site {
	s := site{Service: harness.Start(t), t: t, folder: harness.Pictures(t, 12)}
	sources := []storage.Location{{Path: s.folder}, {Bucket: "photos", Path: "public"}}
	s.handler = api.New(api.Config{Resources: s.Resources, Queue: s.Queue, Client: s.Client, Sources: sources, Tokens: guard.Tokens{Administrator: token}})
	return s
}

// call sends a request, with headers given as name and value in turn.
func (s site) call(method, path, body string, headers ...string) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(s.t.Context(), method, "http://localhost:8080"+path, strings.NewReader(body))
	for pair := range slices.Chunk(headers, 2) {
		if request.Header.Set(pair[0], pair[1]); pair[0] == "Host" {
			request.Host = pair[1]
		}
	}
	response := httptest.NewRecorder()
	s.handler.ServeHTTP(response, request)
	return response
}

func want[T any](t *testing.T, status int, response *httptest.ResponseRecorder) (body T) {
	t.Helper()
	if response.Code != status {
		t.Fatalf("got %d, want %d: %s", response.Code, status, response.Body)
	}
	harness.Check(t, json.Unmarshal(response.Body.Bytes(), &body))
	return body
}

func wantProblem(t *testing.T, status int, cause string, response *httptest.ResponseRecorder) {
	t.Helper()
	if response.Code != status || response.Header().Get("Content-Type") != "application/problem+json" || !strings.Contains(response.Body.String(), cause) {
		t.Errorf("want %d and %q, got %d %s %s", status, cause, response.Code, response.Header().Get("Content-Type"), response.Body)
	}
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

// finish waits for the job that a response accepted, and returns its result.
func finish[Result any](s site, response *httptest.ResponseRecorder) Result {
	s.t.Helper()
	_, err := s.Client.Wait(s.t.Context(), want[tasks.Job](s.t, http.StatusAccepted, response).ID)
	harness.Check(s.t, err)
	return want[Result](s.t, http.StatusOK, s.call("GET", response.Header().Get("Location")+"/result", ""))
}

func TestFromCollectionToAnswer(t *testing.T) {
	s := newSite(t, "")
	const odd = "odd/a b+c%20#?\"'\né😀.JPG"
	harness.Write(t, s.folder, odd, harness.Picture(50))
	for _, name := range []string{"x.txt", "y.txt", "z.txt"} {
		harness.Write(t, s.folder, name, []byte("text"))
	}
	want[catalog.Summary](t, 200, s.call("PUT", "/v1/collections/c", `{"source":`+quote(s.folder)+`,"methods":["cch","tnm"]}`))
	wantProblem(t, 409, "no index yet", s.call("POST", "/v1/collections/c/search", `{"key":"a"}`))
	if result := finish[tasks.IndexResult](s, s.call("POST", "/v1/collections/c/index", "")); result.Indexed != 13 || result.Skipped != 3 {
		t.Fatalf("got %+v", result)
	}

	upload := want[tasks.Answer](t, 200, s.call("POST", "/v1/collections/c/search?method=tnm&k=3", string(harness.Picture(50)), "Content-Type", "image/jpeg"))
	byKey := want[tasks.Answer](t, 200, s.call("POST", "/v1/collections/c/search?method=tnm&k=2", `{"key":`+quote(odd)+`}`))
	queued := finish[tasks.QueryResult](s, s.call("POST", "/v1/collections/c/queries", `{"queries":[{"key":`+quote(odd)+`,"method":"tnm","k":2}]}`,
		"Content-Type", "application/x-www-form-urlencoded"))
	if upload.Matches[0] != (tasks.Match{Key: odd, Score: 1}) || !slices.Equal(upload.Matches[1:], byKey.Matches) || !slices.Equal(queued.Answers[0].Matches, byKey.Matches) {
		t.Fatalf("by upload %v, by key %v, queued %v", upload, byKey, queued)
	}
	why := want[search.ExplainedMatch](t, 200, s.call("POST", "/v1/collections/c/explain?method=tnm&match="+url.QueryEscape(byKey.Matches[0].Key), `{"key":`+quote(odd)+`}`))
	if why.Score != byKey.Matches[0].Score || len(why.Overlays) == 0 {
		t.Fatalf("got %+v", why)
	}

	first := want[api.SkippedPage](t, 200, s.call("GET", "/v1/collections/c/skipped?limit=2", ""))
	rest := want[api.SkippedPage](t, 200, s.call("GET", "/v1/collections/c/skipped?limit=2&after="+first.Next, ""))
	if len(first.Skipped) != 2 || len(rest.Skipped) != 1 || rest.Skipped[0].Key != "z.txt" || rest.Next != "" {
		t.Fatalf("the pages are %v and %v", first, rest)
	}
	newest := want[api.JobPage](t, 200, s.call("GET", "/v1/jobs?limit=1", ""))
	older := want[api.JobPage](t, 200, s.call("GET", "/v1/jobs?after="+newest.Next, ""))
	if newest.Jobs[0].Kind != tasks.KindQuery || len(older.Jobs) != 1 || older.Jobs[0].Kind != tasks.KindIndex {
		t.Fatalf("the pages are %v and %v", newest, older)
	}
	for path, content := range map[string]string{"/metrics": "nearset_objects_total", "/monitor/api/queues": "nearset-jobs", "/openapi.json": "/v1/jobs/{id}/cancel"} {
		if response := s.call("GET", path, ""); !strings.Contains(response.Body.String(), content) {
			t.Errorf("%s lacks %s", path, content)
		}
	}

	if response := s.call("DELETE", "/v1/collections/c", ""); response.Code != http.StatusNoContent {
		t.Fatalf("got %d %s", response.Code, response.Body)
	}
	wantProblem(t, 404, "no collection", s.call("GET", "/v1/collections/c", ""))
	if _, err := os.Stat(filepath.Join(s.folder, harness.Key(0))); err != nil {
		t.Fatalf("deleting touched the source: %v", err)
	}
}

func TestIdempotencyKey(t *testing.T) {
	s := newSite(t, "")
	s.Index(t, "c", tasks.IndexRequest{Source: s.folder, Methods: []string{"cch"}})
	enqueue := func(body string) *httptest.ResponseRecorder {
		return s.call("POST", "/v1/collections/c/index", body, "Idempotency-Key", "once")
	}
	if first, second := want[tasks.Job](t, 202, enqueue("{}")), want[tasks.Job](t, 202, enqueue("{}")); first.ID != second.ID {
		t.Fatalf("one key made jobs %s and %s", first.ID, second.ID)
	}
	wantProblem(t, 409, "idempotency", enqueue(`{"full":true}`))
}

func TestBadRequestsNameTheirCause(t *testing.T) {
	s := newSite(t, "")
	s.Index(t, "c", tasks.IndexRequest{Source: s.folder, Methods: []string{"cch"}})
	source := `{"source":` + quote(s.folder)
	for _, c := range []struct {
		method, path, body string
		status             int
		cause              string
	}{
		{"PUT", "/v1/collections/No", source + "}", 422, "lower-case"},
		{"PUT", "/v1/collections/d", source + `,"methods":["best"]}`, 422, "no method"},
		{"PUT", "/v1/collections/d", source + `,"params":{"speed":"1"}}`, 422, "speed"},
		{"PUT", "/v1/collections/d", source + `,"schedule":"TZ=x"}`, 422, "not a schedule"},
		{"PUT", "/v1/collections/d", `{"source":` + quote(s.folder+"/absent") + "}", 422, "absent"},
		{"PUT", "/v1/collections/c", `{"source":` + quote(filepath.Dir(filepath.Join(s.folder, harness.Key(0)))) + "}", 409, "another name"},
		{"POST", "/v1/collections/d/index", "", 404, "no collection"},
		{"POST", "/v1/collections/c/queries", "", 422, "1 to 10000 queries"},
		{"POST", "/v1/collections/c/search", `{"url":"http://localhost/a.jpg"}`, 422, "unknown object member"},
		{"POST", "/v1/collections/c/search?param=distance=euclidean", `{"key":"a","params":{"speed":"1"}}`, 422, "speed"},
		{"POST", "/v1/collections/c/search", "plain text", 422, "cannot use the image"},
		{"POST", "/v1/collections/c/search?k=10001", `{"key":"a"}`, 422, "10000"},
		{"POST", "/v1/collections/c/search", `{"key":"../../etc/passwd"}`, 404, "no image"},
		{"POST", "/v1/collections/c/search?metod=tnm", `{"key":"a"}`, 422, `"detail":"query.metod: unknown`},
		{"POST", "/v1/collections/c/search", "--boundary\r\n", 422, "--data-binary"},
		{"GET", "/v1/jobs/absent", "", 404, "no job"},
		{"GET", "/v1/absent", "", 404, "no route"},
	} {
		wantProblem(t, c.status, c.cause, s.call(c.method, c.path, c.body))
	}
}

// untouchable is a body that must not be read.
type untouchable struct{ t *testing.T }

func (u untouchable) Read([]byte) (int, error) {
	u.t.Error("the body was read")
	return 0, io.EOF
}

func TestAnOversizedBodyIsRefusedUnread(t *testing.T) {
	s := newSite(t, "")
	for _, route := range []string{"search", "queries"} {
		request, response := httptest.NewRequest("POST", "http://localhost/v1/collections/c/"+route, untouchable{t}), httptest.NewRecorder()
		request.Header.Set("Content-Length", "300000000")
		s.handler.ServeHTTP(response, request)
		wantProblem(t, 413, "limit", response)
	}
}

func TestOnlyAllowedSourcesAreReached(t *testing.T) {
	s := newSite(t, "")
	outside := s.folder + "-private"
	harness.Write(t, outside, "secret.jpg", harness.Picture(99))
	harness.Check(t, os.Symlink(outside, filepath.Join(s.folder, "door")))
	harness.Check(t, os.Symlink(filepath.Join(outside, "secret.jpg"), filepath.Join(s.folder, "window.jpg")))
	s.Index(t, "c", tasks.IndexRequest{Source: s.folder, Methods: []string{"cch"}})
	for _, source := range []string{
		outside, s.folder + "/../" + filepath.Base(outside), s.folder + "/door", s.Store, "/", ".", "file://" + s.folder, "http://localhost/",
		"s3://photos", "s3://photos/public-not", "s3://photos/public/../private", "s3://photos-public",
	} {
		wantProblem(t, 403, "allowed source", s.call("PUT", "/v1/collections/d", `{"source":`+quote(source)+"}"))
		wantProblem(t, 403, "allowed source", s.call("POST", "/v1/collections/c/index", `{"full":true,"source":`+quote(source)+"}"))
	}
	keys := `{"keys":["door/secret.jpg","window.jpg",` + quote("../"+filepath.Base(outside)+"/secret.jpg") + "," + quote(outside+"/secret.jpg") + "]}"
	if result := finish[tasks.IndexResult](s, s.call("POST", "/v1/collections/c/index", keys)); result.Indexed+result.Unchanged != 0 || result.Skipped != 1 {
		t.Fatalf("keys led outside the source: %+v", result)
	}

	// An allowed folder that is later replaced by a link leads nowhere either.
	inner := filepath.Join(s.folder, "inner")
	harness.Write(t, inner, "a.jpg", harness.Picture(1))
	s.Index(t, "inner", tasks.IndexRequest{Source: inner, Methods: []string{"cch"}})
	harness.Check(t, os.RemoveAll(inner))
	harness.Check(t, os.Symlink(outside, inner))
	if _, err := harness.Try[tasks.IndexResult](t, s.Service, "inner", tasks.IndexRequest{}); err == nil || !strings.Contains(err.Error(), "now leads to") {
		t.Fatalf("a swapped folder gave %v", err)
	}
}

var guardedPaths = []string{"/", "/v1/collections", "/monitor/", "/monitor/api/queues", "/metrics", "/openapi.json"}

func TestTheTokenGuardsAllButHealth(t *testing.T) {
	s := newSite(t, "secret")
	for _, path := range guardedPaths {
		for _, wrong := range []string{"", "Bearer ", "Bearer secre", "secret", "Basic c2VjcmV0Og=="} {
			wantProblem(t, 401, "token", s.call("GET", path+"?token=secret", "", "Authorization", wrong))
		}
		for _, right := range []string{"Bearer secret", "Basic YW55OnNlY3JldA=="} {
			if response := s.call("GET", path, "", "Authorization", right, "Host", "search.example"); response.Code != http.StatusOK {
				t.Errorf("%s with %s gave %d", path, right, response.Code)
			}
		}
	}
	wantProblem(t, 401, "token", s.call("GET", "/healthz/../metrics", ""))
	for _, path := range []string{"/healthz", "/readyz"} {
		if response := s.call("GET", path, ""); !bytes.Equal(response.Body.Bytes(), []byte("ok\n")) {
			t.Errorf("%s gave %d %s", path, response.Code, response.Body)
		}
	}
}

func TestOtherSitesAreKeptOut(t *testing.T) {
	s := newSite(t, "")
	for _, path := range guardedPaths {
		for _, host := range []string{"rebound.example", "localhost.example:8080", "127.0.0.1.example"} {
			wantProblem(t, 403, "loopback", s.call("GET", path, "", "Host", host))
		}
		for _, host := range []string{"127.0.0.1:1", "[::1]:8080", "LocalHost"} {
			if response := s.call("GET", path, "", "Host", host); response.Code != http.StatusOK {
				t.Errorf("%s on %s gave %d", path, host, response.Code)
			}
		}
	}
	for _, path := range []string{"/v1/collections/c/index", "/v1/events", "/monitor/api/queues/nearset-bulk:pause"} {
		wantProblem(t, 403, "origin", s.call("POST", path, "", "Origin", "http://localhost:9999"))
		wantProblem(t, 403, "origin", s.call("POST", path, "", "Sec-Fetch-Site", "cross-site"))
	}
}
