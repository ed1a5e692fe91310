package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nearset-search/nearset/tasks"
)

// detachable is the flag of the commands that start a long job.
type detachable struct {
	Detach bool `help:"Print the job's ID and leave it to the workers. It needs --redis."`
}

func (d detachable) check(a *app) error {
	if d.Detach && a.embedded() {
		return errors.New("--detach needs workers that outlive this command; set NEARSET_REDIS, or leave it out")
	}
	return nil
}

// started opens the JSON of every command that runs a job.
type started struct {
	Job string `json:"job"`
}

// runJob enqueues a request and, unless it is detached, waits for it and hands its
// result to report.
func runJob[Result tasks.Result](a *app, flags detachable, collection string, request tasks.Request, report func(started, Result) error) error {
	if err := flags.check(a); err != nil {
		return err
	}
	if err := a.connect(); err != nil {
		return err
	}
	job, err := a.client.Enqueue(a.ctx, collection, request)
	if err != nil {
		return err
	}
	if flags.Detach {
		a.warnIfNoWorker()
		return show(a, started{job.ID}, func(t *table) { t.row(job.ID) })
	}
	if _, err := a.follow(job.ID); err != nil {
		return err
	}
	result, err := tasks.Await[Result](a.ctx, a.client, job.ID)
	if err != nil {
		return err
	}
	return report(started{job.ID}, result)
}

// follow shows a job's progress until it ends.
func (a *app) follow(id string) (job tasks.Job, err error) {
	var display progress
	defer display.clear()
	warned := false
	checked := time.Now()
	for job, err = range a.client.Follow(a.ctx, id) {
		if a.ctx.Err() != nil {
			return job, a.interrupted(id)
		}
		if err != nil {
			return job, err
		}
		display.show(job)
		if job.State == tasks.Running {
			warned = false
		} else if !warned && !job.Ended() && time.Since(checked) > time.Second {
			display.clear()
			warned = a.warnIfNoWorker()
			checked = time.Now()
		}
	}
	return job, job.Err()
}

func (a *app) warnIfNoWorker() bool {
	if workers, err := a.client.Workers(); a.embedded() || err != nil || workers > 0 {
		return false
	}
	note("No worker is alive, so the job is waiting. Start `nearset worker` with the same NEARSET_REDIS and NEARSET_STORE.")
	return true
}

// interrupted stops a job that cannot outlive this process.
func (a *app) interrupted(id string) error {
	if !a.embedded() {
		return fmt.Errorf("stopped waiting; the job goes on, unless you run `nearset jobs cancel %s`", id)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(a.ctx), 5*time.Second)
	defer cancel()
	if _, err := a.client.Cancel(ctx, id); err == nil {
		_, _ = a.client.Wait(ctx, id)
	}
	return fmt.Errorf("interrupted; `nearset jobs retry %s` goes on from the finished parts, and `nearset jobs result` then prints what it made", id)
}
