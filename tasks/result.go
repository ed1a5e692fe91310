package tasks

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/internal/store/layout"
	"github.com/nearset-search/nearset/storage"
)

// Result is what a job of some kind leaves in the store as result.json.
type Result interface{ kind() Kind }

// Await waits for a job and returns its result.
func Await[R Result](ctx context.Context, c *Client, id string) (R, error) {
	var result R
	job, err := c.Wait(ctx, id)
	if err != nil {
		return result, err
	}
	if job.Kind != result.kind() {
		return result, problem.Invalid("job %s is of kind %s, not %s", id, job.Kind, result.kind())
	}
	body, _, err := c.open(ctx, job, layout.ResultFile)
	if err != nil {
		return result, err
	}
	defer body.Close()
	if err := json.NewDecoder(body).Decode(&result); err != nil {
		return result, fmt.Errorf("read %s: %w", job.Result, err)
	}
	return result, nil
}

// Search enqueues one query and waits for its answer. If ctx ends first, the query
// is cancelled.
func (c *Client) Search(ctx context.Context, collection string, query Query) (Answer, error) {
	result, err := ask[QueryResult](ctx, c, collection, QueryRequest{Queries: []Query{query}})
	if err != nil {
		return Answer{}, err
	}
	return result.Answers[0], nil
}

// ask enqueues a job and waits for its result. If ctx ends first, it cancels the job.
func ask[R Result](ctx context.Context, c *Client, collection string, request Request) (result R, err error) {
	job, err := c.Enqueue(ctx, collection, request)
	if err != nil {
		return result, err
	}
	result, err = Await[R](ctx, c, job.ID)
	if ctx.Err() != nil {
		_, _ = c.Cancel(context.WithoutCancel(ctx), job.ID)
	}
	return result, err
}

// OpenResult streams one of a successful job's files, and gives its size: either
// result.json, or a file that result.json names.
func (c *Client) OpenResult(ctx context.Context, id, file string) (io.ReadCloser, int64, error) {
	job, err := c.Job(ctx, id)
	if err != nil {
		return nil, 0, err
	}
	if job.State != Succeeded {
		return nil, 0, problem.Conflict("job %s is %s, so it has no result", id, job.State)
	}
	return c.open(ctx, job, file)
}

func (c *Client) open(ctx context.Context, job Job, file string) (io.ReadCloser, int64, error) {
	if file == "" || file[0] == '.' || strings.ContainsAny(file, `/\`) {
		return nil, 0, problem.Invalid("%q is not the name of a result file", file)
	}
	open := document.OpenFile
	if file == layout.ResultFile {
		open = document.OpenObject
	}
	body, size, err := open(ctx, c.store(), layout.ResultKey(job.ID, file))
	if errors.Is(err, storage.ErrNotFound) {
		return nil, 0, problem.NotFound("job %s has no %s in %s; its worker wrote %s, and both must use one NEARSET_STORE",
			job.ID, file, c.store().Location(), job.Result)
	}
	return body, size, err
}
