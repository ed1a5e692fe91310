//go:build linux

package faults

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"reflect"
	"sync"
	"testing"
	"time"

	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/storage"
	"github.com/nearset-search/nearset/tasks"
)

// trial is one job, with a Redis, a store and processes of its own.
type trial struct {
	t        *testing.T
	world    *world
	work     *workload
	random   *rand.Rand
	makeRoom func() // for the next trial, once this one mostly waits

	redis  *testenv.RedisServer
	store  storage.Bucket
	client *tasks.Client
	wire   *wire

	workers []*subprocess
	job     string
	killed  time.Time // when a worker was
}

func (w *world) newTrial(t *testing.T, work *workload, run uint64) *trial {
	// All at once, the trials would starve the server of its processor.
	w.busy <- struct{}{}
	makeRoom := sync.OnceFunc(func() { <-w.busy })
	t.Cleanup(makeRoom)
	tr := &trial{
		makeRoom: makeRoom,
		t:        t, world: w, work: work, random: rand.New(rand.NewPCG(*seed, run)), wire: newWire(),
		redis: testenv.Redis(t), store: w.s3.Bucket(t, fmt.Sprint("stores/", w.stores.Add(1))),
	}
	if work.base != nil {
		for _, folder := range []string{"collections/", "indexes/"} {
			for name, data := range readAll(t, work.base, folder) {
				check(t, storage.WriteAll(t.Context(), tr.store, folder+name, data))
			}
		}
	}
	var err error
	tr.client, err = tasks.Dial(t.Context(), tr.redis.URL, tr.store.Location().String())
	check(t, err)
	t.Cleanup(func() { _ = tr.client.Close() })
	return tr
}

// run starts a command behind a proxy of its own, which tells the wire who is asking.
// Without --redis, it uses the embedded queue.
func (tr *trial) run(args ...string) *subprocess {
	proxy := tr.world.s3.Proxy(tr.t)
	p := prepare(tr.t, append(proxy.Env(), "NEARSET_STORE="+tr.store.Location().String()), args...)
	proxy.Inject(func(r *http.Request) testenv.Fault { return tr.wire.pick(p, r) })
	return p.start()
}

func (tr *trial) addWorker() {
	tr.workers = append(tr.workers, tr.run("worker", "--redis", tr.redis.URL))
}

func (tr *trial) serve() server {
	return tr.run("serve", "--redis", tr.redis.URL, "--listen", "127.0.0.1:0", "--sources", photos).serving()
}

func (tr *trial) enqueue() {
	job, err := tr.client.Enqueue(tr.t.Context(), collection, tr.work.request)
	check(tr.t, err)
	tr.job = job.ID
}

// begin runs the job on two workers.
func (tr *trial) begin() {
	tr.addWorker()
	tr.addWorker()
	until(tr.t, "both workers are up", func() bool {
		workers, _ := tr.client.Workers()
		return workers == 2
	})
	tr.enqueue()
}

// reach waits for the trial's moment. The job then stands still until goOn.
func (tr *trial) reach() {
	await(tr.t, "the job reaches its moment", tr.wire.reached)
	tr.makeRoom()
}

func (tr *trial) goOn() {
	close(tr.wire.thawed)
	close(tr.wire.landed)
}

// strike does something at the moment.
func (tr *trial) strike(fault func()) {
	tr.reach()
	fault()
	tr.goOn()
}

// end waits for the job to end.
func (tr *trial) end() tasks.Job {
	tr.t.Helper()
	var job tasks.Job
	until(tr.t, "the job ends", func() bool {
		job, _ = tr.client.Job(tr.t.Context(), tr.job)
		return job.ID != "" && job.Ended()
	})
	return job
}

func (tr *trial) succeeds() tasks.Job {
	tr.t.Helper()
	job := tr.end()
	check(tr.t, job.Err())
	return job
}

// fails waits for the job to end for a cause, and leave the old index.
func (tr *trial) fails(cause string) {
	tr.t.Helper()
	wantPhrases(tr.t, fmt.Sprint(tr.end().Err()), cause)
	if answer, _ := ask(tr.t.Context(), tr.coldHost()); !reflect.DeepEqual(answer, tr.work.before) {
		tr.t.Fatalf("a job that failed changed the answer to %v", answer)
	}
}

func (tr *trial) retry() {
	_, err := tr.client.Retry(tr.t.Context(), tr.job)
	check(tr.t, err)
}

func (tr *trial) coldHost() *process.Resources {
	return process.New(tr.store, 1, process.DefaultMemory)
}

// watch searches until stop is called, and with empty caches each time the index
// may have changed. It must get the old answer, and from some time on the new one.
func (tr *trial) watch() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var searcher sync.WaitGroup
	searcher.Go(func() {
		for h, changed := tr.coldHost(), false; ; {
			answer, err := ask(ctx, h)
			switch unindexed := errors.Is(err, tasks.ErrNotFound) || errors.Is(err, index.ErrUnpublished); {
			case ctx.Err() != nil:
				return
			case reflect.DeepEqual(answer, tr.work.after):
				changed = true
			case changed || !reflect.DeepEqual(answer, tr.work.before) || (err != nil && !unindexed):
				tr.t.Errorf("a search got %v, %v (it had seen the new index: %t)", answer, err, changed)
				return
			}
			select {
			case <-tr.wire.published:
				h = tr.coldHost()
			case <-time.After(time.Second):
			case <-ctx.Done():
			}
		}
	})
	return func() { cancel(); searcher.Wait() }
}

// verify requires the outcome of an undisturbed run, and that no part which had
// finished before the fault was done again.
func (tr *trial) verify() {
	job := tr.succeeds()
	if !tr.killed.IsZero() && job.Finished.After(tr.killed) {
		tr.t.Logf("the job ended %.1f s after the kill", job.Finished.Sub(tr.killed).Seconds())
	}
	if got := tr.outcome(); !maps.Equal(got, tr.work.outcome) {
		tr.t.Errorf("the job left\n%v\nand an undisturbed one\n%v", got, tr.work.outcome)
	}
	tr.wire.locked(func() {
		if len(tr.wire.redone) > 0 {
			tr.t.Errorf("finished parts were done again: %v", tr.wire.redone)
		}
	})
}
