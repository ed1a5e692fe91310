package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/nearset-search/nearset/internal/base/periodic"
	"github.com/nearset-search/nearset/internal/job"
	"github.com/nearset-search/nearset/internal/job/queue"
	"github.com/nearset-search/nearset/internal/store/document"
)

// PartType is the asynq task type of a part that takes In and gives Out. Both
// travel as JSON: In should read well in asynqmon, and Out should be small.
type PartType[In, Out any] string

// payload is a part's task.
type payload[In any] struct {
	Job      string `json:"job"`
	Input    In     `json:"input"`
	Part     string `json:"part"`
	Receipts string `json:"receipts"`
}

// outcome is what a part delivers. A successful one is also its receipt.
type outcome struct {
	Output  json.RawMessage `json:"output,omitempty"`
	Failure *job.Failure    `json:"failure,omitempty"`
}

func failure(err error) []byte {
	encoded, _ := json.Marshal(outcome{Failure: new(job.FailureOf(err))}) // it holds only strings
	return encoded
}

// HandlePart makes work run the parts of one type. It may run more than once for
// one input, even at the same time, so whatever it writes must depend on the
// input alone. An error is retried, unless it is a problem or Permanent.
func HandlePart[In, Out any](rt *Runtime, partType PartType[In, Out], work func(context.Context, In) (Out, error)) {
	rt.handle(string(partType), func(taskCtx context.Context, task []byte, result io.Writer) error {
		var part payload[In]
		if err := json.Unmarshal(task, &part); err != nil {
			return Permanent(fmt.Errorf("read the payload: %w", err))
		}
		lease := rt.queue.PartLease(part.Job, part.Part)
		standing, err := lease.Hold(taskCtx)
		if err != nil || standing != queue.Held {
			return err
		}
		uncancelled := context.WithoutCancel(taskCtx)
		ctx, stop := context.WithCancelCause(taskCtx)
		defer stop(nil)
		stopRenewing := periodic.Every(uncancelled, queue.LeaseTime/8, func(ctx context.Context) {
			if standing, err := lease.Hold(ctx); err == nil {
				stopUnlessHeld(standing, stop)
			}
		})
		receipt, err := guarded(rt.log, func() ([]byte, error) {
			// The part may have been issued twice, by a coordinator and by its successor.
			key := part.Receipts + part.Part
			if receipt, err := document.Read[json.RawMessage](ctx, rt.store, key); err == nil {
				return receipt, nil
			}
			output, err := work(ctx, part.Input)
			if err != nil {
				return nil, err
			}
			receipt, err := json.Marshal(struct {
				Output Out `json:"output"`
			}{output})
			if err != nil {
				return nil, Permanent(err)
			}
			return receipt, document.Write(ctx, rt.store, key, json.RawMessage(receipt))
		})
		stopRenewing()

		switch {
		case err == nil:
			_, _ = result.Write(receipt) // only for asynqmon to show
			return lease.Deliver(uncancelled, part.Part, receipt)
		case ctx.Err() != nil:
			lease.Release(uncancelled)
			return nil // if the job still wants the part, it issues it again
		case willRetry(taskCtx, err):
			rt.log.Warn("part will be retried", "job", part.Job, "type", partType, "error", err)
			lease.Release(uncancelled)
			return err
		default:
			return errors.Join(Permanent(err), lease.Deliver(uncancelled, part.Part, failure(err)))
		}
	})
}
