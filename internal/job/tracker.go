package job

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/job/queue"
	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/internal/store/layout"
	"github.com/nearset-search/nearset/storage"
)

const recordLimit = 1 << 20

// Tracker starts, shows and controls the jobs of one Redis and one store. It keeps
// nothing itself, and is safe for concurrent use.
type Tracker struct {
	queue *queue.Queue
	store storage.Bucket
}

// NewTracker returns a tracker that uses connections which its caller has opened.
func NewTracker(q *queue.Queue, store storage.Bucket) *Tracker {
	return &Tracker{queue: q, store: store}
}

// Queue is where the jobs' tasks and live records are.
func (t *Tracker) Queue() *queue.Queue { return t.queue }

// Store is where the jobs' lasting records and results are.
func (t *Tracker) Store() storage.Bucket { return t.store }

// readStored returns a job's record in the store.
func (t *Tracker) readStored(ctx context.Context, id string) (Job, error) {
	record, _, err := storage.ReadAll(ctx, t.store, layout.RecordKey(id), recordLimit)
	if errors.Is(err, storage.ErrNotFound) {
		return Job{}, noJob(id)
	}
	if err != nil {
		return Job{}, err
	}
	record, sound := document.WithoutChecksum(record)
	job, err := decode(record)
	if err != nil || !sound {
		return Job{ID: id, State: Failed, Error: "the job's record, " + layout.RecordKey(id) + ", is damaged; delete the job"}, nil
	}
	return job, nil
}

func (t *Tracker) writeStored(ctx context.Context, job Job) error {
	return storage.WriteAll(ctx, t.store, layout.RecordKey(job.ID), document.WithChecksum(encode(job)))
}

func noJob(id string) error {
	return problem.NotFound("there is no job %q in Redis or in the store; `nearset jobs` lists those there are", id)
}

func encode(job Job) []byte {
	record, _ := json.Marshal(job) // its request is valid JSON, and nothing else can fail
	return record
}

func decode(record []byte) (job Job, err error) {
	err = json.Unmarshal(record, &job)
	// The records in a store of format 1 hold small uploads.
	if job.Ended() && job.Kind == "query" && bytes.Contains(job.Request, []byte(`"image":`)) {
		job.Request = nil
		job.HasUpload = true
	}
	return job, err
}

func now() time.Time { return time.Now().UTC() }
