package api

import (
	"cmp"
	"context"
	"io"
	"mime"
	"net/http"
	"path"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/internal/store/layout"
	"github.com/nearset-search/nearset/tasks"
)

const jobPath = "/v1/jobs/{id}"

// JobID is the path of a job's routes.
type JobID struct {
	ID string `path:"id"`
}

type accepted struct {
	Location string `header:"Location"`
	Body     tasks.Job
}

func accept(job tasks.Job, err error) (*accepted, error) {
	return &accepted{Location: "/v1/jobs/" + job.ID, Body: job}, err
}

// Idempotent is the header of the routes that start jobs.
type Idempotent struct {
	IdempotencyKey string `header:"Idempotency-Key" maxLength:"256" doc:"For a day, the same key returns the same job."`
}

// jobOperation completes the description of a route that starts a job.
func jobOperation[Result tasks.Result](s *server, op huma.Operation) huma.Operation {
	op.Method, op.DefaultStatus = http.MethodPost, http.StatusAccepted
	op.MaxBodyBytes = maxRequest
	op.Tags = []string{"jobs"}
	op.Extensions = describeResult[Result](s)
	return op
}

// enqueueRoute registers the POST that starts one kind of job. check refuses at
// once what the job could only fail on.
func enqueueRoute[Result tasks.Result, Request tasks.Request](s *server, op huma.Operation, check func(context.Context, *index.Library, string, Request) error) {
	route(s, jobOperation[Result](s, op), func(ctx context.Context, in *struct {
		Named
		Idempotent
		Body *Request
	}) (*accepted, error) {
		request := *cmp.Or(in.Body, new(Request))
		if err := check(ctx, s.Resources.Indexes, in.Name, request); err != nil {
			return nil, err
		}
		return accept(s.Client.EnqueueOnce(ctx, in.IdempotencyKey, in.Name, request))
	})
}

func (s *server) jobRoutes() {
	tags := []string{"jobs"}
	route(s, huma.Operation{
		OperationID: "list-jobs", Method: http.MethodGet, Path: "/v1/jobs", Tags: tags, Summary: "List the jobs, newest first",
	}, s.listJobs)
	route(s, huma.Operation{
		OperationID: "delete-jobs", Method: http.MethodDelete, Path: "/v1/jobs", Tags: tags,
		Summary: "Delete the jobs that ended some time ago, with their results",
	}, s.deleteJobs)
	route(s, huma.Operation{
		OperationID: "get-job", Method: http.MethodGet, Path: jobPath, Tags: tags, Summary: "Show a job and its progress",
	}, s.getJob)
	route(s, huma.Operation{
		OperationID: "get-result", Method: http.MethodGet, Path: jobPath + "/result", Tags: tags,
		Summary: "Download a job's result, or a file that the result names", Responses: s.resultResponses(),
	}, s.getResult)
	route(s, huma.Operation{
		OperationID: "cancel-job", Method: http.MethodPost, Path: jobPath + "/cancel", Tags: tags, Summary: "Ask a job to stop",
	}, func(ctx context.Context, in *JobID) (*reply[tasks.Job], error) {
		return replyWith(s.Client.Cancel(ctx, in.ID))
	})
	route(s, huma.Operation{
		OperationID: "retry-job", Method: http.MethodPost, Path: jobPath + "/retry", Tags: tags, DefaultStatus: http.StatusAccepted,
		Summary: "Run a failed or cancelled job again, from its finished parts",
	}, func(ctx context.Context, in *JobID) (*accepted, error) { return accept(s.Client.Retry(ctx, in.ID)) })
	route(s, huma.Operation{
		OperationID: "delete-job", Method: http.MethodDelete, Path: jobPath, Tags: tags, Summary: "Delete a job that has ended, with its results",
	}, func(ctx context.Context, in *JobID) (*struct{}, error) { return nil, s.Client.Delete(ctx, in.ID) })
}

// JobPage is one page of the jobs.
type JobPage struct {
	Jobs    []tasks.Job `json:"jobs"`
	Workers int         `json:"workers" doc:"How many are alive. With none, jobs wait."`
	Page
}

// JobFiltering chooses jobs.
type JobFiltering struct {
	Collection string `query:"collection"`
	Kind       string `query:"kind"`
	State      string `query:"state" enum:"queued,running,succeeded,failed,cancelled"`
}

func (f JobFiltering) filter() tasks.JobFilter {
	return tasks.JobFilter{Collection: f.Collection, Kind: tasks.Kind(f.Kind), State: tasks.State(f.State)}
}

func (s *server) listJobs(ctx context.Context, in *struct {
	JobFiltering
	Paging
}) (*reply[JobPage], error) {
	jobs, err := s.Client.FindJobs(ctx, in.filter(), in.After, in.Limit+1)
	if err != nil {
		return nil, err
	}
	var page JobPage
	page.Jobs, page.Page = cut(jobs, in.Paging, func(job tasks.Job) string { return job.ID })
	page.Workers, err = s.Client.Workers()
	return replyWith(page, err)
}

// DeletedJobs counts the jobs that were deleted.
type DeletedJobs struct {
	Deleted int `json:"deleted"`
}

func (s *server) deleteJobs(ctx context.Context, in *struct {
	JobFiltering
	OlderThan string `query:"older_than" required:"true" doc:"The least time since they ended, such as 12h or 30d."`
}) (*reply[DeletedJobs], error) {
	age, err := tasks.ParseDuration(in.OlderThan)
	if err != nil {
		return nil, err
	}
	deleted, err := s.Client.DeleteJobs(ctx, in.filter(), age)
	return replyWith(DeletedJobs{deleted}, err)
}

func (s *server) getJob(ctx context.Context, in *struct {
	JobID
	Wait string `query:"wait" doc:"Answer only when the job has ended or this much time has passed, such as 30s."`
}) (*reply[tasks.Job], error) {
	if in.Wait != "" {
		wait, err := tasks.ParseDuration(in.Wait)
		if err != nil {
			return nil, err
		}
		waiting, cancel := context.WithTimeout(ctx, wait)
		defer cancel()
		if job, _ := s.Client.Wait(waiting, in.ID); job.ID != "" && job.Ended() {
			return replyWith(job, nil)
		}
	}
	return replyWith(s.Client.Job(ctx, in.ID))
}

func (s *server) getResult(ctx context.Context, in *struct {
	JobID
	File string `query:"file" default:"result.json"`
}) (*huma.StreamResponse, error) {
	job, err := s.Client.Job(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	body, size, err := s.Client.OpenResult(ctx, in.ID, in.File)
	if err != nil {
		return nil, err
	}
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		defer body.Close()
		ctx.SetHeader("Content-Type", cmp.Or(mime.TypeByExtension(path.Ext(in.File)), "application/octet-stream"))
		ctx.SetHeader("Content-Length", strconv.FormatInt(size, 10))
		ctx.SetHeader("Content-Disposition", disposition(job, in.File))
		ctx.SetStatus(http.StatusOK)
		_, _ = io.Copy(ctx.BodyWriter(), body) // the caller sees a short body
	}}, nil
}

// disposition names a download after its job, so that no two share a name.
func disposition(job tasks.Job, file string) string {
	kind := "attachment"
	if file == layout.ResultFile {
		kind = "inline"
	}
	return mime.FormatMediaType(kind, map[string]string{"filename": job.Collection + "-" + job.ID + "-" + file})
}
