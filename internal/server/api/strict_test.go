package api_test

import (
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/server/api"
	"github.com/nearset-search/nearset/tasks"
)

func siteWithoutAWorker(t *testing.T) site {
	s := site{Service: harness.Connect(t, harness.EmbeddedRedis(t), t.TempDir()), t: t}
	s.handler = api.New(api.Config{Resources: s.Resources, Queue: s.Queue, Client: s.Client})
	return s
}

func TestNoParameterIsDropped(t *testing.T) {
	s := siteWithoutAWorker(t)
	wantProblem(t, 422, "query.limit: it takes one value", s.call("GET", "/v1/jobs?limit=1&limit=2", ""))
	wantProblem(t, 400, "percent-encode", s.call("GET", "/v1/collections/c/images?prefix=100%", ""))
	for query, cause := range map[string]string{
		"k=1&k=2": "query.k: it takes one value", "param=&param=a=1": "is empty", "param=a=1&param=a=2": "given twice",
	} {
		wantProblem(t, 422, cause, s.call("POST", "/v1/collections/c/search?"+query, `{"key":"a"}`))
	}
	wantProblem(t, 404, "no collection", s.call("POST", "/v1/collections/c/search?param=a=1&param=b=2", `{"key":"a"}`))
}

func TestNoMemberOfABodyIsDropped(t *testing.T) {
	s := siteWithoutAWorker(t)
	for _, c := range []struct {
		status             int
		route, body, cause string
	}{
		{422, "search", `{"key":"a","where":["a=1"],"where":["b=2"]}`, `duplicate object member name \"where`},
		{422, "search", `{"key":"a","where":["a=1"],"Where":["b=2"]}`, `duplicate object member name \"Where`},
		{422, "search", `{"key":"a","params":{"pool":"1","p\u006fol":"2"}}`, `duplicate object member name \"pool`},
		{422, "search", `{"key":"a"} {"k":2}`, "after top-level value"},
		{422, "search?k=1", `{"key":"a","k":2}`, "give k different values"},
		{422, "search?param=pool=1", `{"key":"a","params":{"pool":"2"}}`, "give pool different values"},
		{422, "search?region=0,0,1,1", `{"key":"a","region":{"x":0,"y":0,"width":0.5,"height":1}}`, "give region different values"},
		{400, "duplicates", `{"against":"a","against":"b"}`, `duplicate object member name \"against`},
		{422, "forget", `{"keys":["a"],"Keys":["b"]}`, `duplicate object member name \"Keys`},
	} {
		wantProblem(t, c.status, c.cause, s.call("POST", "/v1/collections/c/"+c.route, c.body))
	}
	wantProblem(t, 404, "no collection", s.call("POST", "/v1/collections/c/search?k=2", `{"key":"a","K":2}`))
	wantProblem(t, 404, "no collection", s.call("POST", "/v1/collections/c/search", `{"key":"a","unlike":[{"key":"b"},{"key":"c"}]}`))
}

func TestAWrongVerbGets405(t *testing.T) {
	s := siteWithoutAWorker(t)
	for _, c := range [][3]string{{"GET", "/v1/collections/c/search", "POST"}, {"PUT", "/v1/jobs/x", "GET, DELETE"}, {"POST", "/metrics", "GET"}} {
		response := s.call(c[0], c[1], "")
		if wantProblem(t, 405, "takes "+c[2], response); response.Header().Get("Allow") != c[2] {
			t.Errorf("%s allows %q", c[1], response.Header().Get("Allow"))
		}
	}
}

func TestWaitingForAJob(t *testing.T) {
	s := siteWithoutAWorker(t)
	job, err := s.Client.Enqueue(t.Context(), "c", tasks.IndexRequest{Source: harness.Pictures(t, 2), Methods: []string{"cch"}})
	harness.Check(t, err)
	path := "/v1/jobs/" + job.ID + "?wait="
	wantProblem(t, 422, "length of time", s.call("GET", path+"30", ""))
	wantProblem(t, 404, "no job", s.call("GET", "/v1/jobs/absent?wait=1h", ""))
	if job := want[tasks.Job](t, 200, s.call("GET", path+"20ms", "")); job.State != tasks.Queued {
		t.Errorf("with no worker, the job is %s", job.State)
	}
	s.AddWorker(t)
	if job := want[tasks.Job](t, 200, s.call("GET", path+"1h", "")); job.State != tasks.Succeeded {
		t.Errorf("the job is %s", job.State)
	}
	if page := want[api.JobPage](t, 200, s.call("GET", "/v1/jobs?collection=c&kind=index&state=failed", "")); len(page.Jobs) != 0 {
		t.Errorf("the failed jobs are %v", page.Jobs)
	}
	wantProblem(t, 422, "older_than", s.call("DELETE", "/v1/jobs", ""))
	if deleted := want[api.DeletedJobs](t, 200, s.call("DELETE", "/v1/jobs?older_than=0s", "")); deleted.Deleted != 1 {
		t.Errorf("%d jobs were deleted", deleted.Deleted)
	}
}
