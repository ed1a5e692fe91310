//go:build linux

package faults

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/nearset-search/nearset/internal/job/queue"
	"github.com/nearset-search/nearset/tasks"
)

func (tr *trial) configureRedis(name, value string) {
	check(tr.t, tr.redis.Client.ConfigSet(tr.t.Context(), name, value).Err())
}

func (tr *trial) flush() { check(tr.t, tr.redis.Client.FlushAll(tr.t.Context()).Err()) }

// restartRedis keeps it away for between half the time and all of it.
func restartRedis(away time.Duration) func(*trial) {
	return func(tr *trial) {
		tr.begin()
		tr.strike(tr.redis.Stop)
		time.Sleep(away - time.Duration(tr.random.Int64N(int64(away/2))))
		tr.redis.Start()
	}
}

func rollRedisBack(tr *trial) {
	tr.enqueue()
	check(tr.t, tr.redis.Client.Save(tr.t.Context()).Err())
	tr.configureRedis("save", "")
	tr.addWorker()
	tr.addWorker()
	tr.strike(tr.redis.Restart)
}

func flushRedis(tr *trial) {
	tr.begin()
	tr.strike(tr.flush)
}

func loseEverything(tr *trial) {
	tr.begin()
	tr.strike(func() {
		for _, worker := range tr.workers {
			worker.kill()
		}
		tr.flush()
	})
	tr.fails("the queue lost this job")
	tr.addWorker()
	tr.retry()
}

// fillRedis keeps it full until the job names the cause, and for longer after that.
func fillRedis(longer time.Duration) func(*trial) {
	return func(tr *trial) {
		tr.begin()
		tr.strike(func() {
			tr.configureRedis("maxmemory-policy", "noeviction")
			tr.configureRedis("maxmemory", "1")
		})
		until(tr.t, "the job waits for Redis", func() bool {
			job, _ := tr.client.Job(tr.t.Context(), tr.job)
			return job.State == tasks.Queued && strings.Contains(job.Phase, "OOM")
		})
		_, err := tr.client.Enqueue(tr.t.Context(), collection, tr.work.request)
		wantPhrases(tr.t, fmt.Sprint(err), "OOM")
		time.Sleep(longer)
		tr.configureRedis("maxmemory", "0")
	}
}

// asynqLease is long enough for asynq to give up on a task whose lease it cannot renew.
const asynqLease = 40 * time.Second

func cancelJob(tr *trial) {
	tr.begin()
	tr.strike(func() {
		_, err := tr.client.Cancel(tr.t.Context(), tr.job)
		check(tr.t, err)
		tr.fails("was cancelled")
	})
	tr.retry()
}

var noneAffected = regexp.MustCompile(`^\{"\w+":0\}`)

// meddleInAsynqmon removes the job's task and its first parts in both ways, and
// then interrupts whatever is running.
func meddleInAsynqmon(tr *trial) {
	const queues = "/monitor/api/queues/"
	api := tr.serve()
	remove := func(method, path string) {
		until(tr.t, "there is a task for "+path, func() bool {
			status, answer := api.ask(method, queues+path, "")
			return status == http.StatusOK && !noneAffected.MatchString(answer)
		})
	}
	for _, name := range []string{queue.Jobs, queue.Express} {
		api.grants(http.MethodPost, queues+name+":pause", "")
	}
	tr.addWorker()
	tr.enqueue()
	for _, name := range []string{queue.Jobs, queue.Express} {
		remove(http.MethodPost, name+"/pending_tasks:archive_all")
		remove(http.MethodDelete, name+"/pending_tasks:delete_all")
		api.grants(http.MethodPost, queues+name+":resume", "")
	}
	tr.strike(func() {
		for _, name := range []string{queue.Jobs, queue.Express, queue.Bulk} {
			api.grants(http.MethodPost, queues+name+"/active_tasks:cancel_all", "")
		}
	})
}
