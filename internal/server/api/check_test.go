package api_test

import (
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/tasks"
)

func TestACheckTakesAFileOrAKey(t *testing.T) {
	s := newSite(t, "")
	s.Index(t, "c", tasks.IndexRequest{Source: s.folder, Methods: []string{"cch"}})
	const path = "/v1/collections/c/check"
	upload, byKey := string(harness.Picture(1)), `{"key":`+quote(harness.Key(1))+`}`
	if result := want[tasks.CheckResult](t, 200, s.call("POST", path, upload)); !result.Seen || result.Matches[0].Key != harness.Key(1) {
		t.Errorf("got %+v", result)
	}
	for _, result := range []tasks.CheckResult{
		want[tasks.CheckResult](t, 200, s.call("POST", path+"?where=width>1000", upload)),
		want[tasks.CheckResult](t, 200, s.call("POST", path, byKey)),
		finish[tasks.CheckResult](s, s.call("POST", path+"s", byKey)),
	} {
		if result.Seen {
			t.Errorf("got %+v", result)
		}
	}
	wantProblem(t, 404, "absent", s.call("POST", path, `{"key":"absent"}`))
	wantProblem(t, 404, "other", s.call("POST", "/v1/collections/other/check", upload))
}
