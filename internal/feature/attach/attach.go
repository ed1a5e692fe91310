// Package attach gives a collection's images the user's own data: attributes, and vectors.
package attach

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"time"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/inverted"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// Register adds the handlers of attributes and import jobs.
func Register(rt *runner.Runtime, resources *process.Resources) {
	targetOf := func(run *runner.Run) Target {
		return Target{Resources: resources, Collection: run.Collection, Waiting: func() { run.Phase("waiting for an index job") }}
	}
	runner.HandleJob(rt, func(ctx context.Context, run *runner.Run, request tasks.AttributesRequest) (tasks.AttributesResult, error) {
		return targetOf(run).SetAttributes(ctx, request)
	})
	runner.HandleJob(rt, func(ctx context.Context, run *runner.Run, request tasks.ImportRequest) (tasks.ImportResult, error) {
		return targetOf(run).Import(ctx, request.ImportOptions, vectorsOf(request))
	})
}

// Check refuses a request that the collection, as it now is, rules out.
func Check[Request tasks.Request](ctx context.Context, indexes *index.Library, collection string, request Request) error {
	if err := cmp.Or(tasks.CheckName(collection), request.Validate()); err != nil {
		return err
	}
	_, err := indexes.Of(collection).Latest(ctx)
	return err
}

// Target is a collection to attach data to.
type Target struct {
	*process.Resources
	Collection string

	// Waiting is called for as long as another writer has the collection. If it is nil, the
	// wait is short, and ends in a conflict.
	Waiting func()
}

// change returns the column to write, and its new values.
type change func(snapshot *index.Snapshot) (index.Column, []index.Value, error)

// publish applies a change to the newest generation, as the collection's only writer.
func (t Target) publish(ctx context.Context, makeChange change) error {
	if err := tasks.CheckName(t.Collection); err != nil {
		return err
	}
	x := t.Indexes.Of(t.Collection)
	if _, err := x.Latest(ctx); err != nil {
		return err
	}
	writer, err := t.lock(ctx, x)
	if err != nil {
		return err
	}
	defer writer.Unlock(ctx)
	snapshot, err := x.Snapshot(ctx)
	if err != nil {
		return err
	}
	column, values, err := makeChange(snapshot)
	if err != nil {
		return err
	}
	if _, err = writer.Give(ctx, rand.Text(), column, values); err != nil || !measure.IsImported(column) {
		return err
	}
	if err := t.restoreLists(ctx, writer, snapshot.Derived); err != nil {
		slog.Warn("the vectors are imported, but searches read them all until the next index job", "error", err)
	}
	return nil
}

// restoreLists publishes the inverted lists that an import has dropped. Those of the
// layers that it left alone are still good.
func (t Target) restoreLists(ctx context.Context, writer *index.Writer, before []index.Derived) error {
	current, err := writer.Current(ctx)
	if err != nil {
		return err
	}
	next := current.Next(rand.Text())
	next.Derived = before
	builder := inverted.Builder{Resources: t.Resources, Index: writer.Index}
	if _, err := builder.Complete(ctx, &next); err != nil || len(next.Derived) == len(current.Derived) {
		return err
	}
	if err := writer.Publish(ctx, next); err != nil || len(builder.Temporary) == 0 {
		return err
	}
	return writer.Collect(ctx, builder.Temporary)
}

func (t Target) lock(ctx context.Context, x index.Index) (*index.Writer, error) {
	if t.Waiting == nil {
		return x.LockSoon(ctx, 15*time.Second)
	}
	return x.Lock(ctx, t.Waiting)
}

// findRows returns the row of each key that is an image, and the other keys. keys are in order.
func findRows(ctx context.Context, snapshot *index.Snapshot, keys []string) (rows map[string]int, unknown []string, err error) {
	const rowsPerLookup = 1000 // reading this many in order costs about as much as finding one
	rows = make(map[string]int, len(keys))
	unknown = []string{}
	if len(keys)*rowsPerLookup < snapshot.Len() {
		err = lookUp(ctx, snapshot, keys, rows)
	} else {
		err = merge(ctx, snapshot, keys, rows)
	}
	for _, key := range keys {
		if _, found := rows[key]; !found {
			unknown = append(unknown, key)
		}
	}
	return rows, unknown, err
}

func lookUp(ctx context.Context, snapshot *index.Snapshot, keys []string, rows map[string]int) error {
	for _, key := range keys {
		row, err := snapshot.Find(ctx, key)
		if err == nil {
			rows[key] = row
		} else if !errors.Is(err, problem.ErrNotFound) {
			return err
		}
	}
	return nil
}

func merge(ctx context.Context, snapshot *index.Snapshot, keys []string, rows map[string]int) error {
	row := 0
	for entry, err := range snapshot.Entries(ctx, 0, snapshot.Len()) {
		if err != nil {
			return err
		}
		for len(keys) > 0 && keys[0] < entry.Key {
			keys = keys[1:]
		}
		if len(keys) > 0 && keys[0] == entry.Key {
			rows[keys[0]] = row
		}
		row++
	}
	return nil
}

// unknownKeysError names some of the keys that a collection lacks, beside one that it has.
func unknownKeysError(ctx context.Context, snapshot *index.Snapshot, unknown []string, advice string) error {
	if snapshot.Len() == 0 {
		return problem.NotFound("collection %s has no images", snapshot.Collection())
	}
	first, err := snapshot.EntryAt(ctx, 0)
	return cmp.Or(err, problem.NotFound("nothing was changed, since collection %s has no image for %d of the keys, such as %q; its keys are like %q%s",
		snapshot.Collection(), len(unknown), unknown[0], first.Key, advice))
}
