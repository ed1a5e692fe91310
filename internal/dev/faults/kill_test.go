//go:build linux

package faults

import (
	"encoding/json"
	"net/http"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/store/layout"
	"github.com/nearset-search/nearset/storage"
	"github.com/nearset-search/nearset/tasks"
)

func (tr *trial) kill(workers ...*subprocess) {
	tr.killed = time.Now()
	for _, worker := range workers {
		worker.kill()
	}
}

func killCoordinator(tr *trial) {
	tr.begin()
	tr.strike(func() { tr.kill(tr.wire.coordinator) })
}

func killWriter(tr *trial) {
	tr.begin()
	tr.strike(func() { tr.kill(tr.wire.writer) })
}

func killAll(tr *trial) {
	tr.begin()
	tr.strike(func() { tr.kill(tr.workers...) })
	until(tr.t, "the job no longer claims to run", func() bool {
		job, err := tr.client.Job(tr.t.Context(), tr.job)
		return err == nil && job.State != tasks.Running
	})
	tr.addWorker()
}

// submit sends the trial's request to an API, with an idempotency key.
func (tr *trial) submit(api server) (id string) {
	body, err := json.Marshal(tr.work.request)
	check(tr.t, err)
	answer := api.grants(http.MethodPost, "/v1/collections/c/"+tr.work.route, string(body), "Idempotency-Key", "once")
	var job tasks.Job
	check(tr.t, json.Unmarshal([]byte(answer), &job))
	return job.ID
}

// killAPI has a caller repeat its request to the next API, as it would for want of an answer.
func killAPI(tr *trial) {
	tr.addWorker()
	api := tr.serve()
	if tr.work.base == nil {
		api.grants(http.MethodPut, "/v1/collections/c", `{"source": "`+photos+`", "methods": ["fusion", "tnm"]}`)
	}
	tr.job = tr.submit(api)
	tr.strike(api.kill)
	if again := tr.submit(tr.serve()); again != tr.job {
		tr.t.Errorf("the repeated request made job %s beside %s", again, tr.job)
	}
}

// onlyJob finds the job that a command has started.
func (tr *trial) onlyJob() string {
	jobs, err := tr.client.Jobs(tr.t.Context(), "", 2)
	if err != nil || len(jobs) != 1 {
		tr.t.Fatalf("the jobs are %v, %v", jobs, err)
	}
	return jobs[0].ID
}

func killEmbedded(tr *trial) {
	if tr.work.command != nil {
		tr.strike(tr.run(tr.work.command...).kill)
	} else {
		api := tr.run("serve", "--listen", "127.0.0.1:0").serving()
		tr.submit(api)
		tr.strike(api.kill)
	}
	tr.job = tr.onlyJob()
	if job := tr.end(); job.State != tasks.Succeeded {
		wantPhrases(tr.t, job.Error, "the queue lost this job")
		tr.run("jobs", "retry", tr.job).succeeds()
	}
}

// pauseCoordinator wakes it once its successor has ended the job, and lets the
// write that it had begun land only then.
func pauseCoordinator(tr *trial) {
	ctx := tr.t.Context()
	tr.begin()
	tr.reach()
	sleeper := tr.wire.coordinator
	sleeper.signal(syscall.SIGSTOP)
	close(tr.wire.thawed)
	ended := tr.succeeds()

	close(tr.wire.landed)
	sleeper.signal(syscall.SIGCONT)
	sleeper.signal(syscall.SIGTERM)
	sleeper.succeeds()

	// What counts is the store's record, which is all there is once Redis forgets the job.
	var stored tasks.Job
	record, _, err := storage.ReadAll(ctx, tr.store, layout.RecordKey(tr.job), 1<<20)
	check(tr.t, err)
	check(tr.t, json.Unmarshal(record, &stored))
	stored.Updated = ended.Updated
	if !reflect.DeepEqual(stored, ended) {
		tr.t.Errorf("the sleeper changed the job's record from\n%+v\nto\n%+v", ended, stored)
	}
}

func drainCoordinator(tr *trial) {
	tr.begin()
	tr.strike(func() { tr.wire.coordinator.signal(syscall.SIGTERM) })
	wantPhrases(tr.t, tr.wire.coordinator.succeeds(), "worker stopped")
	if tr.work.indexes() {
		tr.succeeds()
		if locks := readAll(tr.t, tr.store, "indexes/c/locks/"); len(locks) > 0 {
			tr.t.Errorf("locks were left: %v", locks)
		}
	}
}

// poisonJob kills each worker that takes the job, and stands in for the time that its lease lasts.
func poisonJob(t *testing.T, w *world) {
	tr := w.newTrial(t, w.matrix, 0)
	touched := make(chan struct{}, 1)
	tr.wire.setWeather(func(r *http.Request) testenv.Fault {
		if !strings.Contains(r.URL.Path, "/pins/") {
			return nil
		}
		select {
		case touched <- struct{}{}:
		default:
		}
		return testenv.Stall
	})
	tr.enqueue()
	tr.addWorker()
	tr.makeRoom()
	until(t, "the job is given up", func() bool {
		select {
		case <-touched:
			tr.kill(tr.workers...)
			check(t, tr.redis.Client.Del(t.Context(), "nearset:lease:"+tr.job).Err())
			tr.addWorker()
		default:
		}
		job, err := tr.client.Job(t.Context(), tr.job)
		return err == nil && job.Ended()
	})
	tr.fails("crashed each worker")
}
