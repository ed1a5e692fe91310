package refresh_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/feature/refresh"
	"github.com/nearset-search/nearset/storage"
	"github.com/nearset-search/nearset/tasks"
)

// site is a service that watches one bucket, and whose rounds the test runs.
type site struct {
	*harness.Service

	t         *testing.T
	refresher refresh.Refresher
	bucket    storage.Bucket
	proxy     *testenv.Proxy
}

// newSite keeps the store in the watched bucket.
func newSite(t *testing.T, bucket storage.Bucket) *site {
	service := harness.Connect(t, harness.EmbeddedRedis(t), bucket.Location().String()+"/store")
	service.AddWorker(t)
	return &site{Service: service, refresher: refresh.Refresher{Resources: service.Resources, Queue: service.Queue, Client: service.Client}, t: t, bucket: bucket}
}

func (s *site) create(name, prefix, schedule string) {
	s.Index(s.t, name, tasks.IndexRequest{Source: s.bucket.Location().String() + "/" + prefix, Methods: []string{"cch"}, Schedule: schedule})
}

func (s *site) put(key string, seed int) {
	harness.Check(s.t, storage.WriteAll(s.t.Context(), s.bucket, key, harness.Picture(seed)))
}

func (s *site) remove(key string) { harness.Check(s.t, s.bucket.Delete(s.t.Context(), key)) }

func (s *site) notice(keys ...string) {
	var n refresh.Notification
	for _, key := range keys {
		n.Objects = append(n.Objects, s.bucket.Location().Bucket+"/"+key)
	}
	harness.Check(s.t, s.refresher.Notice(s.t.Context(), n))
}

func (s *site) jobs() []tasks.Job {
	jobs, err := s.Client.Jobs(s.t.Context(), "", 100)
	harness.Check(s.t, err)
	return jobs
}

// round runs a round, that far in the future, and returns the jobs that it started.
func (s *site) round(ahead time.Duration) []tasks.Job {
	before := s.jobs()
	harness.Check(s.t, s.refresher.Round(s.t.Context(), time.Now().Add(ahead)))
	return slices.DeleteFunc(s.jobs(), func(job tasks.Job) bool {
		return slices.ContainsFunc(before, func(old tasks.Job) bool { return old.ID == job.ID })
	})
}

// expect runs a round, which must start jobs that end in the given states.
func (s *site) expect(ahead time.Duration, want ...tasks.State) []tasks.Job {
	s.t.Helper()
	jobs := s.round(ahead)
	var got []tasks.State
	for i, job := range jobs {
		jobs[i], _ = s.Client.Wait(s.t.Context(), job.ID)
		got = append(got, jobs[i].State)
	}
	if !slices.Equal(got, want) {
		s.t.Fatalf("the round's jobs are %v, want %v: %+v", got, want, jobs)
	}
	return jobs
}

func (s *site) keys(name string) (keys []string) {
	snapshot, err := s.Resources.Indexes.Of(name).Snapshot(s.t.Context())
	harness.Check(s.t, err)
	keys, err = snapshot.Keys(s.t.Context(), 0, snapshot.Len())
	harness.Check(s.t, err)
	return keys
}

func (s *site) holds(name string, want ...string) {
	s.t.Helper()
	if got := s.keys(name); !slices.Equal(got, want) {
		s.t.Errorf("%s holds %q, want %q", name, got, want)
	}
}

// intercept gives the requests for paths that end in suffix to fault.
func (s *site) intercept(suffix string, fault testenv.Fault) {
	s.proxy.Inject(func(r *http.Request) testenv.Fault {
		if strings.HasSuffix(r.URL.Path, suffix) {
			return fault
		}
		return testenv.Pass
	})
}

// hold keeps the first request for such a path waiting until release.
func (s *site) hold(suffix string) (reached <-chan struct{}, release func()) {
	arrived, gate := make(chan struct{}), make(chan struct{})
	first := make(chan bool, 1)
	first <- true
	close(first)
	s.intercept(suffix, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if <-first {
			close(arrived)
			<-gate
		}
		server.ServeHTTP(w, r)
	})
	release = sync.OnceFunc(func() { close(gate) })
	s.t.Cleanup(release)
	return arrived, release
}

// Answers that fail a job at once.
var (
	refuse = s3Error(http.StatusNotFound, "NoSuchBucket")
	deny   = s3Error(http.StatusForbidden, "AccessDenied")
)

func s3Error(status int, code string) testenv.Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Content-Type", "application/xml")
		w.WriteHeader(status)
		_, _ = fmt.Fprintf(w, "<Error><Code>%s</Code></Error>", code)
	}
}
