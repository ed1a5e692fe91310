package api_test

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/imaging/scene"
	"github.com/nearset-search/nearset/internal/server/api"
	"github.com/nearset-search/nearset/internal/server/guard"
	"github.com/nearset-search/nearset/tasks"
)

func siteWithTokens(t *testing.T) site {
	s := site{Service: harness.Start(t), t: t}
	tokens := guard.Tokens{Administrator: "all", Reader: "read", Notifier: "events"}
	s.handler = api.New(api.Config{Resources: s.Resources, Queue: s.Queue, Client: s.Client, Tokens: tokens})
	return s
}

func TestLimitedTokensAdmitOnlyTheirRoutes(t *testing.T) {
	s := siteWithTokens(t)
	admitted := func(token, method, path string) bool {
		return !strings.Contains(s.call(method, path, "", "Authorization", "Bearer "+token).Body.String(), "does not admit")
	}
	spec := want[struct{ Paths map[string]map[string]any }](t, 200, s.call("GET", "/openapi.json", "", "Authorization", "Bearer read"))
	searches := []string{"search", "explain", "check", "preview"}
	for template, methods := range spec.Paths {
		path := regexp.MustCompile(`\{\w+\}`).ReplaceAllString(template, "x")
		for method := range methods {
			method = strings.ToUpper(method)
			reads := method == http.MethodGet || slices.Contains(searches, path[strings.LastIndex(path, "/")+1:])
			if admitted("read", method, path) && !reads {
				t.Errorf("the read token admits %s %s", method, template)
			}
			if admitted("events", method, path) != (path == "/v1/events") || !admitted("all", method, path) {
				t.Errorf("%s %s is wrongly admitted or refused", method, template)
			}
		}
	}
	for path, readable := range map[string]bool{
		"/": true, "/assets/main.js": true, "/metrics": true, "/v1/jobs": true, "/v1/collections/x/thumbnail": true,
		"/monitor/": false, "/monitor/api/queues": false,
	} {
		if admitted("read", "GET", path) != readable || admitted("events", "GET", path) {
			t.Errorf("%s is wrongly admitted or refused", path)
		}
	}
	wantProblem(t, 401, "token", s.call("GET", "/v1/jobs", ""))
	if page := s.call("GET", "/", "", "Accept", "text/html"); page.Code != 401 || !strings.Contains(page.Body.String(), "<p>Sign in") {
		t.Errorf("a browser that has not signed in gets %d: %s", page.Code, page.Body)
	}
}

func TestAnExhaustiveSearchGoesToTheWorkers(t *testing.T) {
	testenv.Long(t)
	s, folder := siteWithTokens(t), t.TempDir()
	for seed := range 2100 { // more than a shortlist
		harness.Write(t, folder, harness.Key(seed), scene.JPEG(uint64(seed), 96, 12))
	}
	s.Index(t, "c", tasks.IndexRequest{Source: folder, Methods: []string{"it2fnm1"}})
	const path = "/v1/collections/c/search?method=it2fnm1&k=3&exhaustive="
	upload := string(scene.JPEG(7, 96, 12))

	if quick := want[tasks.Answer](t, 200, s.call("POST", path+"false", upload, "Authorization", "Bearer read")); quick.Shortlist == nil {
		t.Fatalf("a quick search had no shortlist: %+v", quick)
	}
	wantProblem(t, 403, "NEARSET_TOKEN", s.call("POST", path+"true", upload, "Authorization", "Bearer read"))
	full := want[tasks.Answer](t, 200, s.call("POST", path+"true", upload, "Authorization", "Bearer all"))
	if full.Shortlist != nil || len(full.Matches) != 3 || full.Matches[0].Key != harness.Key(7) {
		t.Errorf("an exhaustive search gave %+v", full)
	}
	page := want[api.JobPage](t, 200, s.call("GET", "/v1/jobs?kind=query", "", "Authorization", "Bearer read"))
	if len(page.Jobs) != 1 || page.Jobs[0].Total != 2100 || page.Jobs[0].Request != nil {
		t.Errorf("the jobs are %+v", page.Jobs)
	}
}
