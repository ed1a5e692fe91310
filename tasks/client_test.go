package tasks_test

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/tasks"
)

func TestRequestsPastALimitAreRefused(t *testing.T) {
	s := harness.Connect(t, harness.EmbeddedRedis(t), t.TempDir())
	key := tasks.Example{Key: "a"}
	for cause, request := range map[string]tasks.Request{
		"keys are over":  tasks.IndexRequest{Keys: make([]string, tasks.MaxKeys+1)},
		"1 to 10000":     tasks.QueryRequest{Queries: make([]tasks.Query, tasks.MaxQueries+1)},
		"k must be":      tasks.QueryRequest{Queries: []tasks.Query{{Example: key, K: tasks.MaxK + 1}}},
		"at most 32":     tasks.QueryRequest{Queries: []tasks.Query{{Example: key, Like: make([]tasks.Example, tasks.MaxExamples)}}},
		"needs an image": tasks.QueryRequest{Queries: []tasks.Query{{Unlike: []tasks.Example{key}}}},
	} {
		if _, err := s.Client.Enqueue(t.Context(), "c", request); !errors.Is(err, tasks.ErrInvalid) || !strings.Contains(err.Error(), cause) {
			t.Errorf("want %q, got %v", cause, err)
		}
	}
	if jobs, err := s.Client.Jobs(t.Context(), "", 10); err != nil || len(jobs) > 0 {
		t.Fatalf("refused requests left %v, %v", jobs, err)
	}
}

func TestAJobsLifeWithoutAWorker(t *testing.T) {
	s := harness.Connect(t, harness.EmbeddedRedis(t), t.TempDir())
	job, err := s.Client.Enqueue(t.Context(), "c", tasks.IndexRequest{Source: harness.Pictures(t, 2), Methods: []string{"cch"}})
	harness.Check(t, err)
	if workers, err := s.Client.Workers(); workers != 0 || err != nil {
		t.Fatalf("%d workers, %v", workers, err)
	}
	if err := s.Client.Delete(t.Context(), job.ID); !errors.Is(err, tasks.ErrConflict) {
		t.Fatalf("deleting a queued job gave %v", err)
	}
	if job, err := s.Client.Cancel(t.Context(), job.ID); err != nil || job.State != tasks.Cancelled {
		t.Fatalf("cancelling gave %v, %v", job, err)
	}
	_, err = s.Client.Retry(t.Context(), job.ID)
	harness.Check(t, err)
	s.AddWorker(t)
	if result, err := tasks.Await[tasks.IndexResult](t.Context(), s.Client, job.ID); err != nil || result.Indexed != 2 {
		t.Fatalf("the retried job gave %+v, %v", result, err)
	}
}

func TestAWrongRedisURLIsNamedWithoutItsPassword(t *testing.T) {
	server := testenv.Redis(t)
	wrongPassword := strings.Replace(server.URL, "://", "://someone:hunter2@", 1)
	check := func(url string) {
		if _, err := tasks.Dial(t.Context(), url, t.TempDir()); err == nil || !strings.Contains(err.Error(), "NEARSET_REDIS") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave %v", url, err)
		}
	}
	check(wrongPassword)
	check(wrongPassword + "/not-a-number")
	check("redis://:hunter2@[::1")
	server.Stop()
	check(wrongPassword)
}

func TestProducersLinkNoImageCode(t *testing.T) {
	packages, err := exec.Command("go", "list", "-deps", ".").Output()
	harness.Check(t, err)
	for name := range strings.FieldsSeq(string(packages)) {
		if name == "image" || strings.Contains(name, "gonum") {
			t.Errorf("tasks imports %s", name)
		}
	}
}

func TestAnAnsweredQueryIsListedBeforeItIsStored(t *testing.T) {
	s := harness.Connect(t, harness.EmbeddedRedis(t), t.TempDir())
	job, err := s.Client.Enqueue(t.Context(), "c", tasks.QueryRequest{Queries: []tasks.Query{{Example: tasks.Example{Key: "a"}}}})
	harness.Check(t, err)
	job.State = tasks.Succeeded
	record, err := json.Marshal(job)
	harness.Check(t, err)
	harness.Check(t, s.Queue.JobLease(job.ID).Finish(t.Context(), record))
	if jobs, err := s.Client.Jobs(t.Context(), "", 10); err != nil || len(jobs) != 1 || jobs[0].State != tasks.Succeeded {
		t.Fatalf("got %v, %v", jobs, err)
	}
}

func TestTheHostProgramsRedisLoggerIsLeftAlone(t *testing.T) {
	files, err := exec.Command("go", "list", "-deps", "-f", `{{if and .Module .Module.Main}}{{range .GoFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}{{end}}`, ".", "../worker").Output()
	harness.Check(t, err)
	mentions := 0
	for file := range strings.Lines(string(files)) {
		source, err := os.ReadFile(strings.TrimSpace(file))
		harness.Check(t, err)
		mentions += strings.Count(string(source), "redis.SetLogger(") + strings.Count(string(source), "LogAtDebugLevel()")
	}
	if mentions != 2 {
		t.Errorf("%d mentions; only the declaration of LogAtDebugLevel may set the logger, and only main may call it", mentions)
	}
}
