package job_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/job"
	"github.com/nearset-search/nearset/internal/job/queue"
	"github.com/nearset-search/nearset/internal/store/layout"
	"github.com/nearset-search/nearset/storage"
	"github.com/nearset-search/nearset/tasks"
)

func enqueue(t *testing.T, s *harness.Service, collection string, request tasks.Request) job.Job {
	t.Helper()
	started, err := s.Client.Enqueue(t.Context(), collection, request)
	harness.Check(t, err)
	return started
}

// awaitPhase follows a job until its phase has a phrase.
func awaitPhase(t *testing.T, s *harness.Service, id, phrase string) {
	t.Helper()
	began := time.Now()
	for now, err := range s.Client.Follow(t.Context(), id) {
		if strings.Contains(now.Phase, phrase) {
			return
		}
		if err != nil || now.Ended() || time.Since(began) > time.Minute {
			t.Fatalf("want %q, got %+v, %v", phrase, now, err)
		}
	}
}

func TestAPausedQueueIsNamed(t *testing.T) {
	t.Parallel()
	s := harness.Connect(t, harness.EmbeddedRedis(t), t.TempDir())
	queues := []string{queue.Jobs, queue.Express}
	for _, name := range queues {
		harness.Check(t, queue.ClientsOf(s.Queue).Inspector.PauseQueue(name))
	}
	s.AddWorker(t)
	id := enqueue(t, s, "c", tasks.IndexRequest{Source: harness.Pictures(t, 2), Methods: []string{"cch"}}).ID
	for _, name := range queues {
		awaitPhase(t, s, id, name+" is paused")
		harness.Check(t, queue.ClientsOf(s.Queue).Inspector.UnpauseQueue(name))
	}
	_, err := s.Client.Wait(t.Context(), id)
	harness.Check(t, err)
}

func TestADeadRedisIsNamed(t *testing.T) {
	t.Parallel()
	redis := testenv.Redis(t)
	s := harness.Connect(t, redis.URL, t.TempDir())
	id := enqueue(t, s, "c", tasks.IndexRequest{}).ID
	redis.Stop()
	awaitPhase(t, s, id, "waiting for Redis, which does not answer")
	if _, err := s.Client.Jobs(t.Context(), "", 1); !strings.HasPrefix(fmt.Sprint(err), "Redis does not answer") {
		t.Errorf("the list gave %v", err)
	}
}

func TestAnUploadGoesWhenItsJobEnds(t *testing.T) {
	t.Parallel()
	s := harness.Connect(t, harness.EmbeddedRedis(t), t.TempDir())
	upload := harness.Picture(9)
	trace := base64.StdEncoding.EncodeToString(upload)[1000:1100]
	query := func(count int) tasks.QueryRequest {
		return tasks.QueryRequest{Queries: slices.Repeat([]tasks.Query{{Like: []tasks.Example{{Image: upload}}}}, count)}
	}
	files := os.DirFS(s.Store)
	wantNoTrace := func(when string) {
		t.Helper()
		harness.Check(t, fs.WalkDir(files, ".", func(path string, _ fs.DirEntry, err error) error {
			if data, _ := fs.ReadFile(files, path); strings.Contains(string(data), trace) {
				t.Errorf("%s, the upload is in %s", when, path)
			}
			return err
		}))
	}

	cancelled := enqueue(t, s, "c", query(1))
	for _, key := range queue.ClientsOf(s.Queue).Redis.Keys(t.Context(), "*").Val() {
		if strings.Contains(fmt.Sprint(queue.ClientsOf(s.Queue).Redis.HGetAll(t.Context(), key).Val()), trace) {
			t.Errorf("the upload is in Redis, in %s", key)
		}
	}
	_, err := s.Client.Cancel(t.Context(), cancelled.ID)
	harness.Check(t, err)
	wantNoTrace("once cancelled")
	if _, err := s.Client.Retry(t.Context(), cancelled.ID); !errors.Is(err, tasks.ErrConflict) || cancelled.Request != nil {
		t.Errorf("the job is %+v, and a retry gave %v", cancelled, err)
	}

	enqueue(t, s, "c", query(1))
	harness.Check(t, queue.ClientsOf(s.Queue).Redis.FlushAll(t.Context()).Err())
	harness.Check(t, job.NewTracker(s.Queue, s.Resources.Store).SweepUploads(t.Context(), 0))
	wantNoTrace("once lost")

	stop := s.AddWorker(t)
	s.Index(t, "c", tasks.IndexRequest{Source: harness.Pictures(t, 2), Methods: []string{"cch"}})
	for _, count := range []int{1, 65} {
		harness.Do[tasks.QueryResult](t, s, "c", query(count))
		if _, err := harness.Try[tasks.QueryResult](t, s, "absent", query(count)); !errors.Is(err, tasks.ErrNotFound) {
			t.Errorf("a query of no collection gave %v", err)
		}
	}
	stop()
	wantNoTrace("once ended")
}

func store(t *testing.T, s *harness.Service, ended time.Time, collection, kind, state, request string) string {
	id, when := layout.NewJobID(ended), ended.Format(time.RFC3339)
	record := fmt.Sprintf(`{"id":%q,"collection":%q,"kind":%q,"state":%q,"updated":%q,"finished":%q,"request":%s}`, id, collection, kind, state, when, when, request)
	harness.Check(t, storage.WriteAll(t.Context(), s.Resources.Store, layout.RecordKey(id), []byte(record)))
	return id
}

func TestAnUploadInAnOldRecordIsNotReturned(t *testing.T) {
	s := harness.Connect(t, harness.EmbeddedRedis(t), t.TempDir())
	id := store(t, s, time.Now(), "c", "query", "succeeded", `{"queries":[{"image":"AAAA"}]}`)
	if old, err := s.Client.Job(t.Context(), id); err != nil || old.Request != nil {
		t.Fatalf("got %s, %v", old.Request, err)
	}
}

func TestJobsAreFoundAndDeletedByFilterAndAge(t *testing.T) {
	s := harness.Connect(t, harness.EmbeddedRedis(t), t.TempDir())
	waiting := enqueue(t, s, "a", tasks.MatrixRequest{}).ID
	var ids []string // the one at i ended i days and an hour ago
	for i := range 12 {
		ended := time.Now().Add(-time.Duration(24*i+1) * time.Hour)
		ids = append(ids, store(t, s, ended, []string{"a", "b"}[i%2], []string{"index", "query", "matrix"}[i%3], "succeeded", "{}"))
	}
	wantJobs := func(filter job.Filter, after string, limit int, want ...string) {
		t.Helper()
		jobs, err := s.Client.FindJobs(t.Context(), filter, after, limit)
		if err != nil || !slices.EqualFunc(jobs, want, func(found job.Job, id string) bool { return found.ID == id }) {
			t.Errorf("%+v gave %v, %v; want %v", filter, jobs, err, want)
		}
	}
	wantJobs(job.Filter{Collection: "a", Kind: "matrix"}, "", 2, waiting, ids[2])
	wantJobs(job.Filter{Collection: "a", Kind: "matrix"}, ids[2], 2, ids[8])
	wantJobs(job.Filter{State: job.Queued}, "", 5, waiting)

	for _, step := range []struct {
		filter        job.Filter
		days, deleted int
	}{{job.Filter{Collection: "b"}, 5, 4}, {job.Filter{}, 2, 6}} {
		if deleted, err := s.Client.DeleteJobs(t.Context(), step.filter, time.Duration(step.days)*24*time.Hour); err != nil || deleted != step.deleted {
			t.Errorf("%+v deleted %d, %v", step, deleted, err)
		}
	}
	wantJobs(job.Filter{}, "", 100, waiting, ids[0], ids[1])
}

// countedReads counts the records that are read.
type countedReads struct {
	storage.Bucket
	count *atomic.Int32
}

func (c countedReads) Open(ctx context.Context, key string) (io.ReadCloser, storage.Object, error) {
	c.count.Add(1)
	return c.Bucket.Open(ctx, key)
}

func TestJobsOfAKindAreFoundWithoutReadingTheOthers(t *testing.T) {
	s := harness.Connect(t, harness.EmbeddedRedis(t), t.TempDir())
	var reads atomic.Int32
	tracker := job.NewTracker(s.Queue, countedReads{s.Resources.Store, &reads})
	var want []string
	for i, kind := range append([]job.Kind{"index", "index"}, slices.Repeat([]job.Kind{"query"}, 20)...) {
		old := job.Job{ID: layout.NewJobID(time.Unix(int64(i), 0)), Kind: kind, Collection: "c", State: job.Succeeded}
		record, _ := json.Marshal(old) // as format 1 has it
		harness.Check(t, storage.WriteAll(t.Context(), s.Resources.Store, layout.RecordKey(old.ID), record))
		if kind == "index" {
			want = slices.Insert(want, 0, old.ID)
		}
	}
	for _, collection := range []string{"c", "d"} {
		started, err := s.Client.Enqueue(t.Context(), collection, tasks.IndexRequest{})
		harness.Check(t, err)
		if collection == "c" {
			want = slices.Insert(want, 0, started.ID)
		}
	}
	wantAll := func() {
		t.Helper()
		var got []string
		for after := ""; ; after = got[len(got)-1] {
			jobs, err := tracker.List(t.Context(), job.Filter{Collection: "c", Kind: "index"}, after, 1)
			harness.Check(t, err)
			if len(jobs) == 0 {
				break
			}
			got = append(got, jobs[0].ID)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
	wantAll()
	harness.Check(t, tracker.CompleteKindLists(t.Context()))
	reads.Store(0)
	wantAll()
	if reads.Load() != 2 {
		t.Errorf("%d records were read for two stored jobs", reads.Load())
	}
}
