package tasks

import (
	"strings"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/job"
)

// Errors to test for with errors.Is, also in the error of a failed job. The text of
// the error at hand says more.
var (
	ErrInvalid  = problem.ErrInvalid  // the request can never succeed as it stands
	ErrNotFound = problem.ErrNotFound // there is no such job, collection or image
	ErrConflict = problem.ErrConflict // the job is in the wrong state, or the idempotency key is in use
	ErrBusy     = problem.ErrBusy     // too many jobs are waiting
)

// Kind is the type of a job. Each is declared beside its request.
type Kind = job.Kind

// State is how far a job has come.
type State = job.State

// The states of a job. The last three are final, unless the job is retried.
const (
	Queued    = job.Queued
	Running   = job.Running
	Succeeded = job.Succeeded
	Failed    = job.Failed
	Cancelled = job.Cancelled
)

// Job is a request and its progress. Ended reports whether its state is final, and Err
// why it did not succeed.
type Job = job.Job

// JobFilter chooses jobs by Collection, Kind and State. A field that is empty admits any.
type JobFilter = job.Filter

// Request is one of this package's requests, such as IndexRequest or QueryRequest.
type Request = job.Request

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
