package queue

import (
	"context"
	"crypto/rand"

	"github.com/redis/go-redis/v9"
)

// Standing is what a worker learns when it takes or renews a lease.
type Standing int

// The values are those that the scripts below return.
const (
	Held      Standing = iota // carry on
	Taken                     // another worker holds the lease, or has finished the job
	Cancelled                 // the user wants the job stopped
)

// Lease is one worker's hold on a job or a part. asynq has leases too, but takes
// up to two minutes to act on them.
type Lease struct {
	queue           *Queue
	job, key, token string
	hold            *redis.Script
}

// JobLease returns a lease, not yet held, on running a job.
func (q *Queue) JobLease(job string) Lease {
	return Lease{queue: q, job: job, key: leaseKey(job), token: rand.Text(), hold: holdJob}
}

// PartLease returns a lease, not yet held, on running one part of a job.
func (q *Queue) PartLease(job, part string) Lease {
	return Lease{queue: q, job: job, key: partLeaseKey(job, part), token: rand.Text(), hold: holdPart}
}

func partLeaseKey(job, part string) string { return leaseKey(job + ":" + part) }

// KEYS: lease, job, unfinished, outcomes, ended. ARGV: token, lease time, job, ….
const holdLease = `
local holder = redis.call('GET', KEYS[1])
if (holder and holder ~= ARGV[1]) or redis.call('HEXISTS', KEYS[2], 'finished') == 1 then return 1 end
redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
`

const returnStanding = `return 2 * redis.call('HEXISTS', KEYS[2], 'cancelled')`

var (
	holdJob = redis.NewScript(holdLease + returnStanding)
	// The parts of a job that was deleted or cancelled are not worth a lease.
	holdPart = redis.NewScript(`
if redis.call('EXISTS', KEYS[2]) == 0 then return 1 end
if redis.call('HEXISTS', KEYS[2], 'cancelled') == 1 then return 2 end
` + holdLease + `return 0`)
	report = redis.NewScript(holdLease + `
redis.call('HSET', KEYS[2], 'record', ARGV[4])
if redis.call('SADD', KEYS[3], ARGV[3]) == 1 then
	redis.call('HSET', KEYS[2], 'queue', ARGV[5], 'task', ARGV[6], 'type', ARGV[7], 'payload', ARGV[8])
end
` + returnStanding)
	finish = redis.NewScript(holdLease + `
redis.call('HSET', KEYS[2], 'record', ARGV[4], 'finished', 1)
redis.call('HDEL', KEYS[2], 'payload')
redis.call('PEXPIRE', KEYS[2], ARGV[5])
redis.call('SREM', KEYS[3], ARGV[3])
redis.call('LPUSH', KEYS[5], ARGV[3])
redis.call('LTRIM', KEYS[5], 0, 255)
redis.call('DEL', KEYS[1], KEYS[4])
return 0`)
	deliver = redis.NewScript(holdLease + `
redis.call('HSET', KEYS[4], ARGV[4], ARGV[5])
redis.call('PEXPIRE', KEYS[4], ARGV[6])
redis.call('DEL', KEYS[1])
return 0`)
	release = redis.NewScript(`
if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end
return 0`)
)

func (l Lease) run(ctx context.Context, script *redis.Script, args ...any) (Standing, error) {
	keys := []string{l.key, jobKey(l.job), unfinishedKey, outcomesKey(l.job), endedKey}
	args = append([]any{l.token, LeaseTime.Milliseconds(), l.job}, args...)
	standing, err := script.Run(ctx, redisOf(l.queue), keys, args...).Int()
	return Standing(standing), err
}

// Hold takes or renews the lease.
func (l Lease) Hold(ctx context.Context) (Standing, error) { return l.run(ctx, l.hold) }

// Report is Hold that also writes the job's record. It restores a job that Redis has lost.
func (l Lease) Report(ctx context.Context, record []byte, task Task) (Standing, error) {
	return l.run(ctx, report, record, task.Queue, task.ID, task.Type, task.Payload)
}

// Finish writes the job's last record and gives up the lease.
func (l Lease) Finish(ctx context.Context, record []byte) error {
	_, err := l.run(ctx, finish, record, finishedTime.Milliseconds())
	return err
}

// Deliver adds a part's outcome to the job's set of finished parts and gives up the lease.
func (l Lease) Deliver(ctx context.Context, part string, outcome []byte) error {
	_, err := l.run(ctx, deliver, part, outcome, finishedTime.Milliseconds())
	return err
}

// Release gives up the lease. If it fails, the lease expires by itself.
func (l Lease) Release(ctx context.Context) { _, _ = l.run(ctx, release) }

var collect = redis.NewScript(`
local outcomes = redis.call('HGETALL', KEYS[1])
redis.call('DEL', KEYS[1])
redis.call('HDEL', KEYS[2], 'revivals')
return outcomes`)

// Collect takes the outcomes delivered for a job, by part. One that is lost on
// the way is delivered again when its part is reissued.
func (q *Queue) Collect(ctx context.Context, job string) (map[string]string, error) {
	// Most polls find nothing, and a plain command is far cheaper than a script.
	if found, err := redisOf(q).Exists(ctx, outcomesKey(job)).Result(); found == 0 {
		return nil, err
	}
	pairs, err := collect.Run(ctx, redisOf(q), []string{outcomesKey(job), jobKey(job)}).StringSlice()
	outcomes := make(map[string]string, len(pairs)/2)
	for i := 0; i < len(pairs); i += 2 {
		outcomes[pairs[i]] = pairs[i+1]
	}
	return outcomes, err
}

// Attended reports whether a worker is running the part or has delivered it.
func (q *Queue) Attended(ctx context.Context, job, part string) (bool, error) {
	pipe := redisOf(q).Pipeline()
	leased := pipe.Exists(ctx, partLeaseKey(job, part))
	delivered := pipe.HExists(ctx, outcomesKey(job), part)
	_, err := pipe.Exec(ctx)
	return leased.Val() == 1 || delivered.Val(), err
}
