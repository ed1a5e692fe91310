package tasks_test

import (
	"context"
	"errors"
	"log"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/job/embedded"
	"github.com/nearset-search/nearset/worker"
)

// source is the examples' folder of images.
var source string

// TestMain gives the examples a queue, a store and a worker.
func TestMain(m *testing.M) {
	root, err := os.MkdirTemp("", "tasks")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(root)
	source = filepath.Join(root, "photos")
	redis, stop, err := embedded.Start()
	store := filepath.Join(root, "store")
	err = errors.Join(err, os.Setenv("NEARSET_REDIS", redis), os.Setenv("NEARSET_STORE", store), os.Mkdir(source, 0o755))
	for name, seed := range map[string]int{"beach.jpg": 1, "copy of beach.jpg": 1, "city.jpg": 3} {
		err = errors.Join(err, os.WriteFile(filepath.Join(source, name), harness.Picture(seed), 0o644))
	}
	if err != nil {
		log.Fatal(err)
	}
	defer stop()

	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { _ = worker.Run(ctx, worker.Config{Redis: redis, Store: store}) })
	defer running.Wait()
	defer cancel()
	m.Run()
}
