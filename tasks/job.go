package tasks

import (
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/nearset-search/nearset/internal/base/problem"
)

// Errors to test for with errors.Is. The text of the error at hand says more.
var (
	ErrInvalid  = problem.ErrInvalid  // the request can never succeed as it stands
	ErrNotFound = problem.ErrNotFound // there is no such job
	ErrConflict = problem.ErrConflict // the job is in the wrong state, or the idempotency key is in use
	ErrBusy     = problem.ErrBusy     // too many jobs are waiting
)

// Kind is the type of a job.
type Kind string

// The kinds of job.
const (
	KindIndex      Kind = "index"
	KindQuery      Kind = "query"
	KindMatrix     Kind = "matrix"
	KindDuplicates Kind = "duplicates"
	KindEvaluation Kind = "evaluation"
)

// TaskType is the asynq type of the task that runs a job of this kind.
func (k Kind) TaskType() string { return "nearset:" + string(k) }

// State is how far a job has come.
type State string

// The states of a job. The last three are final, unless the job is retried.
const (
	Queued    State = "queued"
	Running   State = "running"
	Succeeded State = "succeeded"
	Failed    State = "failed"
	Cancelled State = "cancelled"
)

// Job is a request and its progress.
type Job struct {
	ID         string `json:"id"`
	Kind       Kind   `json:"kind" enum:"index,query,matrix,duplicates,evaluation"`
	Collection string `json:"collection"`
	State      State  `json:"state" enum:"queued,running,succeeded,failed,cancelled"`

	Phase string `json:"phase,omitempty" doc:"What the job is doing or waiting for."`
	Done  int64  `json:"done"`
	Total int64  `json:"total" doc:"It grows while a source is being listed."`

	EstimatedCPUSeconds float64 `json:"estimated_cpu_seconds,omitempty" doc:"The expected cost, summed over all workers."`

	Error  string `json:"error,omitempty" doc:"Why the job failed."`
	Result string `json:"result,omitempty" doc:"Where in the store the result is."`

	Created  time.Time `json:"created"`
	Started  time.Time `json:"started,omitzero"`
	Updated  time.Time `json:"updated"`
	Finished time.Time `json:"finished,omitzero"`

	Request json.RawMessage `json:"request,omitempty" doc:"Left out when it is over 8 KiB."`
}

// Ended reports whether the job's state is final.
func (j Job) Ended() bool { return j.State != Queued && j.State != Running }

// Err says why a job failed or that it was cancelled. Otherwise it is nil.
func (j Job) Err() error {
	switch j.State {
	case Failed:
		return errors.New(j.Error)
	case Cancelled:
		return errors.New("job " + j.ID + " was cancelled")
	default:
		return nil
	}
}

// Request is one of IndexRequest, QueryRequest, MatrixRequest, DuplicatesRequest
// and EvaluationRequest.
type Request interface {
	Kind() Kind

	// Validate checks what can be checked without the collection.
	Validate() error
}

// Params sets methods' parameters. A name, such as "epsilon", applies to every
// method at hand that has it; "tnm.epsilon" applies to one.
type Params map[string]string

// Labels gives images their classes, in one of two ways.
type Labels struct {
	Folders bool              `json:"folders,omitempty" doc:"An image's class is the folder it is in."`
	ByKey   map[string]string `json:"by_key,omitempty" doc:"Each key's class. Other images have none."`
}

// Of returns the class of a key, or "" if it has none.
func (l Labels) Of(key string) string {
	if l.Folders {
		return key[:max(0, strings.LastIndexByte(key, '/'))]
	}
	return l.ByKey[key]
}
