package api_test

import (
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/server/api"
	"github.com/nearset-search/nearset/tasks"
)

func TestADecisionMakesASearchStale(t *testing.T) {
	s := newSite(t, "")
	harness.Write(t, s.folder, "twin.jpg", harness.Picture(1))
	s.Index(t, "c", tasks.IndexRequest{Source: s.folder, Methods: []string{"cch"}})
	const path = "/v1/collections/c/duplicates"
	wantProblem(t, 404, "has not been searched", s.call("GET", path, ""))
	wantProblem(t, 422, "match", s.call("POST", path, `{"match":"same"}`))

	result := finish[tasks.DuplicatesResult](s, s.call("POST", path, `{"prefer":["twin"]}`))
	first := want[api.DuplicatesStatus](t, 200, s.call("GET", path, ""))
	if result.Copies != 1 || result.Groups[0].Keys[0] != "twin.jpg" || first.Stale {
		t.Fatalf("got %+v and %+v", result, first)
	}

	wantProblem(t, 404, "absent", s.call("POST", "/v1/collections/c/decisions", `{"as":"keep-all","keys":["absent"]}`))
	if response := s.call("POST", "/v1/collections/c/decisions", `{"as":"keep-all","keys":["twin.jpg",`+quote(harness.Key(1))+`]}`); response.Code != 204 {
		t.Fatalf("got %d: %s", response.Code, response.Body)
	}
	if result = finish[tasks.DuplicatesResult](s, s.call("POST", path, "")); len(result.Groups) != 0 || result.Reviewed != 1 {
		t.Errorf("got %+v", result)
	}
	if status := want[api.DuplicatesStatus](t, 200, s.call("GET", path+"?job="+first.Job, "")); !status.Stale {
		t.Errorf("got %+v", status)
	}
}
