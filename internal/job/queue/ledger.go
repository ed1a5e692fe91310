package queue

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/nearset-search/nearset/internal/base/problem"
)

const (
	// MaxUnfinished is how many jobs may be queued or running at once.
	MaxUnfinished = 10_000

	// LeaseTime is how long a silent worker keeps a job or a part.
	LeaseTime = 8 * time.Second

	// Finished jobs are in the store; Redis keeps them only for those who follow them.
	finishedTime = time.Hour
	claimTime    = 24 * time.Hour

	unfinishedKey = "nearset:unfinished"
	endedKey      = "nearset:ended" // the last few jobs to finish
)

func jobKey(id string) string      { return "nearset:job:" + id }
func leaseKey(id string) string    { return "nearset:lease:" + id }
func outcomesKey(id string) string { return "nearset:outcomes:" + id }

// Entry is a job's live state.
type Entry struct {
	Record    string `redis:"record"` // a job.Job as JSON; empty if Redis has none
	Queue     string `redis:"queue"`
	TaskID    string `redis:"task"`
	Type      string `redis:"type"`
	Payload   string `redis:"payload"`
	Cancelled bool   `redis:"cancelled"`
	Finished  bool   `redis:"finished"`
	Revivals  int    `redis:"revivals"` // how often it was reissued since a part last delivered
	Leased    bool   `redis:"-"`        // a worker is running it
}

// Task returns the latest task issued for the job.
func (e Entry) Task() Task {
	return Task{Queue: e.Queue, ID: e.TaskID, Type: e.Type, Payload: []byte(e.Payload)}
}

// Entry reads a job's live state.
func (q *Queue) Entry(ctx context.Context, job string) (Entry, error) {
	pipe := redisOf(q).Pipeline()
	leased := pipe.Exists(ctx, leaseKey(job))
	fields := pipe.HGetAll(ctx, jobKey(job))
	if _, err := pipe.Exec(ctx); err != nil {
		return Entry{}, err
	}
	entry := Entry{Leased: leased.Val() == 1}
	return entry, fields.Scan(&entry)
}

// Unfinished lists the jobs that are queued or running.
func (q *Queue) Unfinished(ctx context.Context) ([]string, error) {
	return redisOf(q).SMembers(ctx, unfinishedKey).Result()
}

// Recent lists the jobs that may not be in the store yet: a query is answered
// before its record is written there.
func (q *Queue) Recent(ctx context.Context) ([]string, error) {
	pipe := redisOf(q).Pipeline()
	unfinished := pipe.SMembers(ctx, unfinishedKey)
	ended := pipe.LRange(ctx, endedKey, 0, -1)
	_, err := pipe.Exec(ctx)
	return append(unfinished.Val(), ended.Val()...), err
}

var admit = redis.NewScript(`
if redis.call('SCARD', KEYS[2]) >= tonumber(ARGV[1]) then return 0 end
redis.call('DEL', KEYS[1])
redis.call('HSET', KEYS[1], 'record', ARGV[3], 'queue', ARGV[4], 'task', ARGV[5], 'type', ARGV[6], 'payload', ARGV[7])
redis.call('SADD', KEYS[2], ARGV[2])
return 1`)

// Submit records a job and enqueues its task.
func (q *Queue) Submit(ctx context.Context, job string, record []byte, task Task) error {
	task.ID = NewTaskID(job)
	admitted, err := admit.Run(ctx, redisOf(q), []string{jobKey(job), unfinishedKey},
		MaxUnfinished, job, record, task.Queue, task.ID, task.Type, task.Payload).Bool()
	if err != nil {
		return fmt.Errorf("record job in Redis: %w", err)
	}
	if !admitted {
		return problem.Busy("%d jobs are waiting already; add workers or try again later", MaxUnfinished)
	}
	if err := q.Enqueue(ctx, task); err != nil {
		return errors.Join(err, q.Forget(context.WithoutCancel(ctx), job))
	}
	return nil
}

// Reissue enqueues a job's task again. A spare one is harmless: it finds the job
// leased or finished.
func (q *Queue) Reissue(ctx context.Context, job string, task Task) error {
	task.ID = NewTaskID(job)
	if err := q.Enqueue(ctx, task); err != nil {
		return err
	}
	return reissued.Run(ctx, redisOf(q), []string{jobKey(job)}, task.ID).Err()
}

// NewTaskID returns a fresh ID, because an ID conflicts even with a finished task's.
func NewTaskID(stem string) string { return stem + "." + rand.Text()[:6] }

// Cancel raises the flag that stops a job and its parts, if Redis knows the job.
func (q *Queue) Cancel(ctx context.Context, job string) (known bool, err error) {
	return cancelled.Run(ctx, redisOf(q), []string{jobKey(job)}).Bool()
}

const ifKnown = `if redis.call('EXISTS', KEYS[1]) == 0 then return 0 end
`

var (
	cancelled = redis.NewScript(ifKnown + `
redis.call('HSET', KEYS[1], 'cancelled', 1)
return 1`)
	reissued = redis.NewScript(ifKnown + `
redis.call('HSET', KEYS[1], 'task', ARGV[1])
return redis.call('HINCRBY', KEYS[1], 'revivals', 1)`)
)

// Stored says that a finished query's record is in the store, so that Redis need not keep it for long.
func (q *Queue) Stored(ctx context.Context, job string) {
	redisOf(q).Expire(ctx, jobKey(job), retention(Queries))
}

// Forget removes a job from Redis.
func (q *Queue) Forget(ctx context.Context, job string) error {
	pipe := redisOf(q).Pipeline()
	pipe.Del(ctx, jobKey(job), outcomesKey(job))
	pipe.SRem(ctx, unfinishedKey, job)
	pipe.LRem(ctx, endedKey, 0, job)
	_, err := pipe.Exec(ctx)
	return err
}

var claim = redis.NewScript(`
redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2])
return redis.call('GET', KEYS[1])`)

// Claim binds an idempotency key to value for a day, unless it is bound
// already, and returns what it is bound to.
func (q *Queue) Claim(ctx context.Context, key, value string) (string, error) {
	return claim.Run(ctx, redisOf(q), []string{"nearset:claim:" + key}, value, claimTime.Milliseconds()).Text()
}

// Unclaim frees an idempotency key.
func (q *Queue) Unclaim(ctx context.Context, key string) error {
	return redisOf(q).Del(ctx, "nearset:claim:"+key).Err()
}
