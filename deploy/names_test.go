// Package deploy_test checks the deployment files against the running product.
package deploy_test

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/job/queue"
	"github.com/nearset-search/nearset/internal/server/api"
	"github.com/nearset-search/nearset/tasks"
)

func TestKEDAWatchesEveryPendingList(t *testing.T) {
	s := harness.Connect(t, harness.EmbeddedRedis(t), t.TempDir())
	harness.Check(t, s.Queue.Register(t.Context()))
	queues, err := queue.ClientsOf(s.Queue).Inspector.Queues()
	harness.Check(t, err)
	lists := regexp.MustCompile(`listName: "(.*?)"`).FindAllStringSubmatch(read(t, "kubernetes/keda/scaling.yaml"), -1)
	for i, name := range queues {
		harness.Check(t, s.Queue.Enqueue(t.Context(), queue.Task{Queue: name, ID: "id", Type: "type"}))
		waiting := 0
		for _, list := range lists {
			waiting += int(queue.ClientsOf(s.Queue).Redis.LLen(t.Context(), list[1]).Val())
		}
		if waiting != i+1 {
			t.Fatalf("no trigger sees a task in %s", name)
		}
	}
	if len(lists) != len(queues) {
		t.Errorf("%d triggers for %d queues", len(lists), len(queues))
	}
}

func TestAlertsUseRealMetrics(t *testing.T) {
	s := harness.Connect(t, testenv.Redis(t).URL, t.TempDir())
	s.AddWorker(t)
	s.Index(t, "c", tasks.IndexRequest{Source: harness.Pictures(t, 2), Methods: []string{"cch"}})
	harness.Check(t, s.Queue.Register(t.Context()))
	handler := api.New(api.Config{Resources: s.Resources, Queue: s.Queue, Client: s.Client})
	handler.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "http://localhost/v1/collections/c/search", nil))
	metrics := httptest.NewRecorder()
	handler.ServeHTTP(metrics, httptest.NewRequest(http.MethodGet, "http://localhost/metrics", nil))

	selectors := regexp.MustCompile(`((?:nearset|asynq)_\w+)(?:\{(.*?)\})?`).FindAllStringSubmatch(read(t, "prometheus/alerts.yaml"), -1)
	if len(selectors) == 0 {
		t.Fatal("the alerts name no metric")
	}
	for _, selector := range selectors {
		for matcher := range strings.SplitSeq(selector[2], ",") {
			// No request has failed, so a status can only be checked by its label's name.
			matcher = strings.NewReplacer(`=~"5.."`, "=", "=~", "=").Replace(matcher)
			if !regexp.MustCompile(`(?m)^` + selector[1] + `\b.*` + matcher).Match(metrics.Body.Bytes()) {
				t.Errorf("/metrics has no %s with %s", selector[1], matcher)
			}
		}
	}
}

func TestEachKEDATriggerCanReachAManagedRedis(t *testing.T) {
	scaling := read(t, "kubernetes/keda/scaling.yaml")
	for _, setting := range []string{"enableTLS:", "databaseIndex:", "authenticationRef:"} {
		if got, want := strings.Count(scaling, setting), strings.Count(scaling, "listName:"); got != want {
			t.Errorf("%d of %d triggers have %s", got, want, setting)
		}
	}
}

func TestTheImageIsBasedOnASupportedDebian(t *testing.T) {
	bases := regexp.MustCompile(`(?m)^FROM .*debian(\d+)`).FindAllStringSubmatch(read(t, "Dockerfile"), -1)
	if len(bases) != 1 || bases[0][1] < "13" {
		t.Errorf("the image is based on %q", bases)
	}
}
