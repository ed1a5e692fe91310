// Package job owns the state of jobs. A job has a live record in Redis and a lasting
// one in the store; only this package writes them, and says what they mean together.
package job

import (
	"encoding/json"
	"errors"
	"time"
)

// Kind is the type of a job.
type Kind string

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
	Kind       Kind   `json:"kind" doc:"Such as index, query, matrix, duplicates or evaluation."`
	Collection string `json:"collection"`
	State      State  `json:"state" enum:"queued,running,succeeded,failed,cancelled"`

	Phase string `json:"phase,omitempty" doc:"What the job is doing or waiting for."`
	Done  int64  `json:"done"`
	Total int64  `json:"total" doc:"It grows while a source is being listed."`

	EstimatedCPUSeconds float64 `json:"estimated_cpu_seconds,omitempty" doc:"The expected cost, summed over all workers."`

	Error      string   `json:"error,omitempty" doc:"Why the job failed."`
	ErrorKinds []string `json:"error_kinds,omitempty" doc:"The same, for programs: invalid, not_found, conflict, access_denied, store_full and so on."`
	Result     string   `json:"result,omitempty" doc:"Where in the store the result is."`

	Created  time.Time `json:"created"`
	Started  time.Time `json:"started,omitzero"`
	Updated  time.Time `json:"updated"`
	Finished time.Time `json:"finished,omitzero"`

	Request      json.RawMessage `json:"request,omitempty" doc:"Left out when it is over 8 KiB, or has an upload."`
	RequestBytes int64           `json:"request_bytes,omitempty" doc:"The size of a request that is left out."`
	HasUpload    bool            `json:"has_upload,omitempty" doc:"The request holds an image, and is deleted when the job ends."`
}

// Ended reports whether the job's state is final.
func (j Job) Ended() bool { return j.State != Queued && j.State != Running }

// Err says why a job failed or that it was cancelled. Otherwise it is nil.
func (j Job) Err() error {
	switch j.State {
	case Failed:
		return Failure{Message: j.Error, Kinds: j.ErrorKinds}.Err()
	case Cancelled:
		return errors.New("job " + j.ID + " was cancelled")
	default:
		return nil
	}
}

// Request asks for a job of some kind.
type Request interface {
	Kind() Kind

	// Validate checks what can be checked without the collection.
	Validate() error
}
