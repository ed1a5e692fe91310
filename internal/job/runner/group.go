package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nearset-search/nearset/internal/job/queue"
	"github.com/nearset-search/nearset/internal/store/document"
)

const (
	pollInterval  = 10 * time.Millisecond
	checkInterval = 2 * time.Second

	// minWindow keeps enough parts queued for an autoscaler to see a backlog.
	minWindow = 128

	// expressParts is how many of a job's parts may be in the express queue.
	expressParts = 2

	// maxIssues ends a job that kills every worker that runs it, or one of its parts.
	maxIssues = 12

	// outageLimit is how long a job bears with a Redis that keeps its task alive and
	// refuses its parts. If Redis fails outright, asynq stops the task sooner.
	outageLimit = 45 * time.Second
)

// Group is a set of parts that a coordinator waits for. Only a window of them is
// in Redis at a time. It is not safe for concurrent use.
type Group struct {
	run      *Run
	receipts string
	finished map[string]bool // the parts that had receipts at the start

	outstanding map[string]*issue
	express     int
	window      int

	polled, sized, healthy time.Time
}

// issue is a part that has been spawned and has not yet delivered.
type issue struct {
	task    queue.Task
	issues  int
	checkAt time.Time
	done    func(json.RawMessage) error
}

// Group returns an empty group whose receipts are kept under a prefix of the
// store, such as one below WorkPrefix. Jobs that use one prefix reuse each other's parts.
func (r *Run) Group(ctx context.Context, receipts string) (*Group, error) {
	g := &Group{run: r, receipts: receipts, finished: map[string]bool{}, outstanding: map[string]*issue{}, window: minWindow}
	for object, err := range r.rt.store.List(ctx, receipts, "") {
		if err != nil {
			return nil, err
		}
		g.finished[strings.TrimPrefix(object.Key, receipts)] = true
	}
	return g, nil
}

// Spawn has some worker run a part, blocking while the window is full. done gets
// its output, inside this or a later call of Spawn or Wait, in no particular order.
func Spawn[In, Out any](ctx context.Context, g *Group, partType PartType[In, Out], input In, done func(Out) error) error {
	body, err := json.Marshal(input)
	if err != nil {
		return Permanent(err)
	}
	part := document.Sum(append([]byte(partType), body...))[:32]
	return g.spawn(ctx, string(partType), part, body, func(encoded json.RawMessage) error {
		var output Out
		if err := json.Unmarshal(encoded, &output); err != nil {
			return Permanent(fmt.Errorf("read the output of a %s part: %w", partType, err))
		}
		return done(output)
	})
}

func (g *Group) spawn(ctx context.Context, partType, part string, input json.RawMessage, done func(json.RawMessage) error) error {
	if twin, ok := g.outstanding[part]; ok {
		first := twin.done
		twin.done = func(output json.RawMessage) error { return errors.Join(first(output), done(output)) }
		return nil
	}
	if g.finished[part] {
		// A receipt that cannot be read only costs doing the part again.
		if receipt, err := document.Read[outcome](ctx, g.run.rt.store, g.receipts+part); err == nil {
			return done(receipt.Output)
		}
	}
	body, err := json.Marshal(payload[json.RawMessage]{Job: g.run.ID, Input: input, Part: part, Receipts: g.receipts})
	if err != nil {
		return Permanent(err)
	}
	task := queue.Task{Queue: queue.Bulk, Type: partType, Payload: body}
	if g.express < expressParts && len(g.outstanding) < expressParts {
		task.Queue = queue.Express
		g.express++
	}
	next := &issue{task: task, done: done}
	g.outstanding[part] = next
	if g.issue(ctx, part, next) != nil {
		next.checkAt = time.Time{} // the next poll tries again, and minds the outage
	}
	return g.pump(ctx, func() bool { return len(g.outstanding) < g.window })
}

// Wait blocks until every part has delivered, or one has failed for good.
func (g *Group) Wait(ctx context.Context) error {
	return g.pump(ctx, func() bool { return len(g.outstanding) == 0 })
}

func (g *Group) pump(ctx context.Context, ready func() bool) error {
	for {
		if time.Since(g.polled) >= pollInterval {
			if err := g.poll(ctx); err != nil {
				return err
			}
		}
		if ready() {
			return ctx.Err()
		}
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// poll takes in finished parts and reissues lost ones.
func (g *Group) poll(ctx context.Context) error {
	outcomes, redisErr := g.run.rt.queue.Collect(ctx, g.run.ID)
	for part, encoded := range outcomes {
		if err := g.settle(part, encoded); err != nil {
			return err
		}
	}
	for part, pending := range g.outstanding {
		if pending.issues > maxIssues {
			return Permanent(fmt.Errorf("a %s task was lost %d times, as if it crashed each worker that ran it; see their logs", pending.task.Type, maxIssues))
		}
		if redisErr == nil && time.Now().After(pending.checkAt) {
			redisErr = g.check(ctx, part, pending)
		}
	}
	if redisErr == nil && len(g.outstanding) >= g.window && time.Since(g.sized) > checkInterval {
		_, slots, _ := g.run.rt.queue.Capacity()
		g.window = max(minWindow, 3*slots)
		g.sized = time.Now()
	}

	g.polled = time.Now()
	if redisErr == nil || g.healthy.IsZero() {
		g.healthy = g.polled
	}
	if g.polled.Sub(g.healthy) > outageLimit {
		return Permanent(fmt.Errorf("Redis has failed for %s (%w); retry the job once it is well", outageLimit, redisErr)) //nolint:staticcheck // a proper noun
	}
	return nil
}

func (g *Group) settle(part, encoded string) error {
	pending, ok := g.outstanding[part]
	if !ok {
		return nil // delivered twice, or spawned by an earlier coordinator
	}
	delete(g.outstanding, part)
	if pending.task.Queue == queue.Express {
		g.express--
	}
	var delivered outcome
	if err := json.Unmarshal([]byte(encoded), &delivered); err != nil {
		return Permanent(err)
	}
	if delivered.Failure != nil {
		return Permanent(delivered.Failure.Err())
	}
	return pending.done(delivered.Output)
}

// check reissues a part that is neither waiting in a queue nor attended to: its
// worker died, an operator archived or deleted it, or Redis lost it.
func (g *Group) check(ctx context.Context, part string, pending *issue) error {
	q := g.run.rt.queue
	alive, err := q.Attended(ctx, g.run.ID, part)
	if err == nil && !alive && pending.issues > 0 {
		alive, err = q.Waiting(pending.task)
	}
	if err != nil {
		return err
	}
	if alive {
		pending.checkAt = time.Now().Add(checkInterval)
		return nil
	}
	return g.issue(ctx, part, pending)
}

func (g *Group) issue(ctx context.Context, part string, pending *issue) error {
	pending.task.ID = queue.NewTaskID(g.run.ID + "." + part[:8])
	if err := g.run.rt.queue.Enqueue(ctx, pending.task); err != nil {
		return err
	}
	pending.issues++
	pending.checkAt = time.Now().Add(checkInterval)
	return nil
}
