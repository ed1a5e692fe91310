package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/nearset-search/nearset/internal/server/api"
	"github.com/nearset-search/nearset/tasks"
)

type jobsCommand struct {
	List   listJobs  `cmd:"" default:"withargs" help:"List the jobs, newest first."`
	Show   showJob   `cmd:"" help:"Show a job."`
	Result jobResult `cmd:"" help:"Print a job's result, or a file that the result names."`
	Cancel cancelJob `cmd:"" help:"Ask a job to stop."`
	Retry  retryJob  `cmd:"" help:"Run a failed or cancelled job again, from its finished parts."`
	Delete deleteJob `cmd:"" help:"Delete a job that has ended, or all old ones, with their results."`
}

type jobFilterFlags struct {
	Collection string `placeholder:"C" help:"Only this collection's jobs."`
	Kind       string `placeholder:"KIND" help:"Only the jobs of this kind, such as index or query."`
	State      string `enum:",queued,running,succeeded,failed,cancelled" default:"" placeholder:"STATE" help:"Only the jobs that are queued, running, succeeded, failed or cancelled."`
}

func (f jobFilterFlags) filter() tasks.JobFilter {
	return tasks.JobFilter{Collection: f.Collection, Kind: tasks.Kind(f.Kind), State: tasks.State(f.State)}
}

type listJobs struct {
	jobFilterFlags
	Limit int    `default:"20" help:"How many."`
	After string `placeholder:"ID" help:"Start after this job."`
}

func (c listJobs) Run(a *app) error {
	if c.Limit < 1 {
		return errors.New("--limit must be at least 1")
	}
	if err := a.connect(); err != nil {
		return err
	}
	jobs, err := a.client.FindJobs(a.ctx, c.filter(), c.After, c.Limit)
	if err != nil {
		return err
	}
	return show(a, struct {
		Jobs []tasks.Job `json:"jobs"`
	}{jobs}, func(t *table) {
		t.row("ID", "KIND", "COLLECTION", "STATE", "DONE", "CREATED")
		for _, job := range jobs {
			t.row(job.ID, job.Kind, job.Collection, job.State, fmt.Sprintf("%d/%d", job.Done, job.Total), humanize.Time(job.Created))
		}
	})
}

type jobArgument struct {
	ID string `arg:""`
}

// act does something to the job, and shows it as it then is.
func (j jobArgument) act(a *app, action func() (tasks.Job, error)) error {
	if err := a.connect(); err != nil {
		return err
	}
	job, err := action()
	if err != nil {
		return err
	}
	return show(a, job, func(t *table) {
		for _, field := range [][2]string{
			{"id", job.ID}, {"kind", string(job.Kind)}, {"collection", job.Collection}, {"state", string(job.State)},
			{"phase", job.Phase}, {"done", fmt.Sprintf("%d/%d", job.Done, job.Total)},
			{"created", humanize.Time(job.Created)}, {"error", job.Error}, {"result", job.Result},
		} {
			if field[1] != "" {
				t.row(field[0], field[1])
			}
		}
	})
}

type showJob struct {
	jobArgument
	Wait bool `help:"Follow the job until it ends."`
}

func (c showJob) Run(a *app) error {
	return c.act(a, func() (tasks.Job, error) {
		if c.Wait {
			return a.follow(c.ID)
		}
		return a.client.Job(a.ctx, c.ID)
	})
}

type jobResult struct {
	jobArgument
	File string `arg:"" default:"result.json"`
}

func (c jobResult) Run(a *app) error {
	if err := a.connect(); err != nil {
		return err
	}
	if err := a.copyResult(os.Stdout, c.ID, c.File); err != nil {
		return err
	}
	return a.noteIfOutdated(c.ID)
}

type cancelJob struct{ jobArgument }

func (c cancelJob) Run(a *app) error {
	return c.act(a, func() (tasks.Job, error) { return a.client.Cancel(a.ctx, c.ID) })
}

type retryJob struct {
	jobArgument
	detachable
}

func (c retryJob) Run(a *app) error {
	if err := c.check(a); err != nil {
		return err
	}
	return c.act(a, func() (tasks.Job, error) {
		job, err := a.client.Retry(a.ctx, c.ID)
		if err != nil || c.Detach {
			return job, err
		}
		return a.follow(c.ID)
	})
}

type deleteJob struct {
	ID        string `arg:"" optional:""`
	OlderThan string `placeholder:"AGE" help:"Delete every job that ended this long ago or more, such as 12h or 30d."`
	jobFilterFlags
}

func (c deleteJob) Run(a *app) error {
	if (c.ID == "") == (c.OlderThan == "") || (c.ID != "" && c.filter() != tasks.JobFilter{}) {
		return errors.New("give either a job's ID, or --older-than and any filters")
	}
	if err := a.connect(); err != nil {
		return err
	}
	if c.ID == "" {
		return c.deleteOld(a)
	}
	if err := a.client.Delete(a.ctx, c.ID); err != nil {
		return err
	}
	return show(a, deleted{c.ID}, func(t *table) { t.row("deleted " + c.ID) })
}

func (c deleteJob) deleteOld(a *app) error {
	age, err := tasks.ParseDuration(c.OlderThan)
	if err != nil {
		return err
	}
	count, err := a.client.DeleteJobs(a.ctx, c.filter(), age)
	if err != nil {
		return err
	}
	return show(a, api.DeletedJobs{Deleted: count}, func(t *table) { t.row("deleted " + english.Plural(count, "job", "")) })
}
