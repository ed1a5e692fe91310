package api_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/engine/catalog"
	"github.com/nearset-search/nearset/internal/server/api"
)

// No worker runs: what is saved here is saved by the API.
func TestSettingsAreSavedWhenGiven(t *testing.T) {
	s, folder := harness.Connect(t, harness.EmbeddedRedis(t), t.TempDir()), harness.Pictures(t, 1)
	handler := api.New(api.Config{Resources: s.Resources, Queue: s.Queue, Client: s.Client, AnySource: true})
	send := func(want int, method, path, body string, header ...string) *httptest.ResponseRecorder {
		t.Helper()
		request, answer := httptest.NewRequest(method, "http://localhost/v1/collections/c"+path, strings.NewReader(body)), httptest.NewRecorder()
		request.Header.Set("Content-Type", "application/json")
		if len(header) > 0 {
			request.Header.Set(header[0], header[1])
		}
		if handler.ServeHTTP(answer, request); answer.Code != want {
			t.Fatalf("%s %s answered %d: %s", method, body, answer.Code, answer.Body)
		}
		return answer
	}
	expect := func(want string) (etag string) {
		t.Helper()
		answer := send(http.StatusOK, "GET", "", "")
		var c catalog.Summary
		harness.Check(t, json.Unmarshal(answer.Body.Bytes(), &c))
		if got := fmt.Sprintln(c.Methods, c.Exclude, c.Schedule, !c.NextRun.IsZero()); got != want+"\n" {
			t.Fatalf("the settings are %s, want %s", got, want)
		}
		return answer.Header().Get("ETag")
	}

	send(http.StatusAccepted, "POST", "/index", fmt.Sprintf(`{"source": %q, "methods": ["cch"], "exclude": ["a"]}`, folder))
	repeated := func() {
		send(http.StatusAccepted, "POST", "/index", `{"schedule": "@hourly", "methods": ["tnm"]}`, "Idempotency-Key", "k")
	}
	repeated()
	stale := expect("[cch] [a] @hourly true")

	send(http.StatusOK, "PUT", "", `{"schedule": "@daily", "exclude": ["b"]}`, "If-Match", stale)
	send(http.StatusPreconditionFailed, "PUT", "", `{"schedule": "@weekly"}`, "If-Match", stale)
	send(http.StatusUnprocessableEntity, "POST", "/index", `{"schedule": "@every -5m"}`)
	repeated()
	expect("[cch] [b] @daily true")

	harness.Check(t, os.RemoveAll(folder))
	send(http.StatusOK, "PUT", "", fmt.Sprintf(`{"source": %q, "schedule": "off", "exclude": [], "methods": ["tnm"]}`, folder))
	expect("[tnm] []  false")
}
