package queue

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hibiken/asynq"
)

// The asynq queues. Queries, Jobs and the two for parts each have a server of
// their own, because asynq's priorities do not pre-empt a running task.
const (
	Queries = "nearset-queries" // jobs that are answered in one task
	Jobs    = "nearset-jobs"    // jobs that hand out parts and wait for them
	Express = "nearset-express" // each job's first parts, so that small jobs overtake large ones
	Bulk    = "nearset-bulk"    // all other parts
)

const (
	maxRetries = 7

	// Leases, not asynq's timeout, tell a dead task from a slow one.
	noTimeout = 365 * 24 * time.Hour
)

// retention keeps a finished task in view in asynqmon. Bulk parts and queries go sooner,
// since there may be hundreds a second.
func retention(queue string) time.Duration {
	if queue == Bulk || queue == Queries {
		return 30 * time.Second
	}
	return 10 * time.Minute
}

// Task is a unit of work for asynq.
type Task struct {
	Queue, ID, Type string
	Payload         []byte
}

// Enqueue adds task, unless one with its ID is already known.
func (q *Queue) Enqueue(ctx context.Context, task Task) error {
	_, err := ClientsOf(q).producer.EnqueueContext(ctx, asynq.NewTask(task.Type, task.Payload),
		asynq.Queue(task.Queue), asynq.TaskID(task.ID),
		asynq.MaxRetry(maxRetries), asynq.Timeout(noTimeout), asynq.Retention(retention(task.Queue)))
	if err != nil && !errors.Is(err, asynq.ErrTaskIDConflict) {
		return fmt.Errorf("enqueue in Redis: %w", err)
	}
	q.wakeOne(ctx, task.Queue)
	return nil
}

// Waiting reports whether asynq will still hand the task to a worker. It will
// not if the task is running, finished, archived or gone.
func (q *Queue) Waiting(task Task) (bool, error) {
	info, err := ClientsOf(q).Inspector.GetTaskInfo(task.Queue, task.ID)
	if errors.Is(err, asynq.ErrTaskNotFound) || errors.Is(err, asynq.ErrQueueNotFound) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return info.State == asynq.TaskStatePending || info.State == asynq.TaskStateRetry, nil
}

// pausedKey is asynq's, which has no cheap way to ask for it. If it changes,
// TestAPausedQueueIsNamed fails.
func pausedKey(queue string) string { return "asynq:{" + queue + "}:paused" }

// Paused returns the first of the queues that an operator has paused, if any.
func (q *Queue) Paused(ctx context.Context, queues ...string) string {
	for _, queue := range queues {
		if redisOf(q).Exists(ctx, pausedKey(queue)).Val() == 1 {
			return queue
		}
	}
	return ""
}

// Register lists the queues in asynqmon. A client does so only on its first task, which a
// flushed Redis forgets. If asynq renames the set, TestAFlushedRedisListsTheQueuesAgain fails.
func (q *Queue) Register(ctx context.Context) error {
	return redisOf(q).SAdd(ctx, "asynq:queues", Queries, Jobs, Express, Bulk).Err()
}

// Capacity counts the live workers and the parts that they can run at once.
func (q *Queue) Capacity() (workers, slots int, err error) {
	servers, err := ClientsOf(q).Inspector.Servers()
	for _, server := range servers {
		if server.Queues[Bulk] > 0 && server.Status == "active" {
			workers++
			slots += server.Concurrency
		}
	}
	return workers, slots, err
}
