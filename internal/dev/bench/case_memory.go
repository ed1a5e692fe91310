package main

import (
	"fmt"
	"time"

	"github.com/nearset-search/nearset/internal/dev/testenv"
)

func workerMemory(b *bench) {
	n, s := b.scaled(100_000, 1000), b.bucketSite(testenv.MinIO(b), "store")
	s.synthesize("c", n)
	s.onTwoWorkers("Top 20 of each of "+count(n)+" images", func(s site) cost { return s.top20(n) })
}

func (s site) onTwoWorkers(work string, job func(site) cost) {
	c := s.cluster(2)
	defer c.stop()
	wall := job(c.site).wall
	var cpu time.Duration
	var peak uint64
	for _, worker := range c.workers {
		cpu, peak = cpu+worker.cpu(), max(peak, worker.peak())
	}
	s.note(work+" on two workers", fmt.Sprintf("%s; wall %s", brief(cpu), brief(wall)))
	s.underGigabyte(work+": the larger worker's peak memory", peak)
}
