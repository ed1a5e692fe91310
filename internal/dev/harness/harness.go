// Package harness runs a whole nearset inside a test: a store, the embedded queue,
// a worker and a client.
package harness

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/imaging/scene"
	"github.com/nearset-search/nearset/internal/job"
	"github.com/nearset-search/nearset/internal/job/embedded"
	"github.com/nearset-search/nearset/internal/job/queue"
	"github.com/nearset-search/nearset/internal/server/taskserver"
	"github.com/nearset-search/nearset/tasks"
)

func init() {
	slog.SetLogLoggerLevel(slog.LevelWarn)
	queue.LogAtDebugLevel()
}

// Service lasts as long as its test.
type Service struct {
	Redis, Store string

	Resources *process.Resources
	Queue     *queue.Queue
	Client    *tasks.Client
}

// Start runs one worker on a new folder and a new embedded queue.
func Start(t testing.TB) *Service {
	t.Helper()
	s := Connect(t, EmbeddedRedis(t), t.TempDir())
	s.AddWorker(t)
	return s
}

// EmbeddedRedis starts an embedded queue and returns its URL.
func EmbeddedRedis(t testing.TB) string {
	t.Helper()
	url, stop, err := embedded.Start()
	Check(t, err)
	t.Cleanup(stop)
	return url
}

// Connect joins a Redis and a store, and starts no worker.
func Connect(t testing.TB, redis, store string) *Service {
	t.Helper()
	s := &Service{Redis: redis, Store: store}
	var err error
	s.Resources, err = process.Open(t.Context(), store, 2, process.DefaultMemory)
	Check(t, err)
	s.Queue, err = queue.Connect(t.Context(), redis)
	Check(t, err)
	t.Cleanup(func() { _ = s.Queue.Close() })
	s.Client = (*tasks.Client)(job.NewTracker(s.Queue, s.Resources.Store))
	return s
}

// AddWorker starts a worker with caches of its own. stop drains it.
func (s *Service) AddWorker(t testing.TB) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		if err := taskserver.Run(ctx, s.Queue, process.New(s.Resources.Store, 2, process.DefaultMemory)); err != nil && ctx.Err() == nil {
			t.Error(err)
		}
	})
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	return stop
}

// Try runs a job to its end.
func Try[Result tasks.Result](t testing.TB, s *Service, collection string, request tasks.Request) (result Result, err error) {
	started, err := s.Client.Enqueue(t.Context(), collection, request)
	if err != nil {
		return result, err
	}
	return tasks.Await[Result](t.Context(), s.Client, started.ID)
}

// Do runs a job that must succeed.
func Do[Result tasks.Result](t testing.TB, s *Service, collection string, request tasks.Request) Result {
	t.Helper()
	result, err := Try[Result](t, s, collection, request)
	Check(t, err)
	return result
}

// Index runs an index job that must succeed.
func (s *Service) Index(t testing.TB, collection string, request tasks.IndexRequest) tasks.IndexResult {
	t.Helper()
	return Do[tasks.IndexResult](t, s, collection, request)
}

// Key is where Pictures puts the picture of a seed: in a folder named after its theme.
func Key(seed int) string { return fmt.Sprintf("%s/%03d.jpg", scene.Theme(uint64(seed)), seed) }

// Picture returns the small JPEG of a seed.
func Picture(seed int) []byte { return scene.JPEG(uint64(seed), 192, 128) }

// Pictures returns a new folder with the pictures of the seeds below count.
func Pictures(t testing.TB, count int) string {
	t.Helper()
	folder, err := filepath.EvalSymlinks(t.TempDir())
	Check(t, err)
	for seed := range count {
		Write(t, folder, Key(seed), Picture(seed))
	}
	return folder
}

// Write puts a file below a folder.
func Write(t testing.TB, folder, key string, data []byte) {
	t.Helper()
	path := filepath.Join(folder, filepath.FromSlash(key))
	Check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	Check(t, os.WriteFile(path, data, 0o644))
}

// Check ends the test at an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
