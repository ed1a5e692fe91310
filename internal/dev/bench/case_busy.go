package main

import (
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/tasks"
)

func busyWorkers(b *bench) {
	n, workers, s := b.scaled(100_000, 1000), runtime.NumCPU(), b.bucketSite(testenv.MinIO(b), "store")
	s.synthesize("c", n)
	files := b.wang(200)
	backlog, uploads := b.album(files, workers*b.scaled(60_000, 10_000)), readAll(files)
	c := s.cluster(workers)
	for turn := range 10 * workers { // so that each has read the index
		must(c.client.Search(b.ctx, "c", keyQuery(turn, n)))
	}

	job := must(c.client.Enqueue(b.ctx, "backlog", tasks.IndexRequest{Source: backlog.folder}))
	indexing := func() bool {
		now := must(c.client.Job(b.ctx, job.ID))
		check(now.Err())
		return now.Phase == "indexing" && now.Done > 0 && now.Total-now.Done > int64(workers)*1024
	}
	b.await("the indexing to begin", indexing)

	for _, kind := range []struct {
		name  string
		query func(turn int) tasks.Query
	}{
		{"key", func(turn int) tasks.Query { return keyQuery(turn, n) }},
		{"upload", func(turn int) tasks.Query {
			return tasks.Query{Example: tasks.Example{Image: uploads[turn%len(uploads)]}}
		}},
	} {
		waits := make([]time.Duration, b.scaled(400, 30))
		for turn := range waits {
			began := time.Now()
			full(must(c.client.Search(b.ctx, "c", kind.query(turn))))
			waits[turn] = time.Since(began)
			b.sleep(10 * time.Millisecond)
		}
		require(indexing(), "the workers ran out of images to index")
		slices.Sort(waits)
		work := fmt.Sprintf("Queued query of %s images by %s, while all %d workers index", count(n), kind.name, workers)
		b.note(work+": median, wall", brief(waits[len(waits)/2]))
		b.sooner(work+": p99, wall", waits[len(waits)*99/100], 100*time.Millisecond)
	}
}
