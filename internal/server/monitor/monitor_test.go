package monitor_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/job/queue"
	"github.com/nearset-search/nearset/internal/server/monitor"
)

func start(t *testing.T) (s *harness.Service, get func(path string) []byte) {
	s = harness.Connect(t, harness.EmbeddedRedis(t), t.TempDir())
	handler := monitor.Handler(s.Queue)
	return s, func(path string) []byte {
		response := httptest.NewRecorder()
		if handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, path, nil)); response.Code != http.StatusOK {
			t.Fatalf("%s gave %d %s", path, response.Code, response.Body)
		}
		return response.Body.Bytes()
	}
}

func TestThePageAndScriptsAreThoseOfTheModule(t *testing.T) {
	module, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/hibiken/asynqmon").Output()
	harness.Check(t, err)
	same := func(name string, copied []byte) {
		original, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(module)), "ui", "build", name))
		if err != nil || !bytes.Equal(copied, original) {
			t.Errorf("copy %s from asynqmon's ui/build again, a script through gzip (%v)", name, err)
		}
	}
	template, err := os.ReadFile("asynqmon/index.html")
	harness.Check(t, err)
	same("index.html", template)

	_, get := start(t)
	page := string(get("/monitor/queues/nearset-bulk"))
	sources := regexp.MustCompile(`src="/monitor/([^"]+)"`).FindAllStringSubmatch(page, -1)
	if len(sources) != 2 || strings.Contains(page, "/[[") || strings.Contains(page, "https:") || !strings.Contains(page, `<a href="/"`) {
		t.Fatalf("the page is %s", page)
	}
	for _, source := range sources {
		reader, err := gzip.NewReader(bytes.NewReader(get("/monitor/" + source[1])))
		harness.Check(t, err)
		script, err := io.ReadAll(reader)
		harness.Check(t, err)
		same(source[1], script)
	}
}

func TestALongPayloadIsShownInBrief(t *testing.T) {
	s, get := start(t)
	payload := `{"job":"j","input":{"objects":[` + strings.Repeat(`{"key":"a.jpg"},`, 999) + `{"key":"z.jpg"}]}}`
	harness.Check(t, s.Queue.Enqueue(t.Context(), queue.Task{Queue: queue.Bulk, ID: "id", Type: "type", Payload: []byte(payload)}))
	var task struct{ Payload, Result string }
	harness.Check(t, json.Unmarshal(get("/monitor/api/queues/"+queue.Bulk+"/tasks/id"), &task))
	if task.Payload != `{"input":{"objects":[{"key":"a.jpg"},"and 999 more"]},"job":"j"}` || task.Result != "" {
		t.Fatalf("got %+v", task)
	}
}

func TestTheEmbeddedQueueHasEachFigureOfTheRedisPage(t *testing.T) {
	_, get := start(t)
	var answer struct{ Info map[string]string }
	harness.Check(t, json.Unmarshal(get("/monitor/api/redis_info"), &answer))
	for _, field := range []string{"redis_version", "uptime_in_days", "used_memory_human", "connected_clients", "rdb_last_save_time"} {
		if answer.Info[field] == "" {
			t.Errorf("%s is not in %v", field, answer.Info)
		}
	}
}
