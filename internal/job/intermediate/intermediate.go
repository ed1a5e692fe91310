// Package intermediate keeps what a job's parts compute in the store, for results that are
// too large to travel through Redis.
package intermediate

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"

	"github.com/cespare/xxhash/v2"

	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/storage"
)

// Folder is embedded in a part's input, and says which job it belongs to.
type Folder struct {
	Work string `json:"work"`
}

// FolderOf returns the folder of a job's intermediate results, which is deleted when it succeeds.
func FolderOf(run *runner.Run) Folder { return Folder{run.WorkPrefix()} }

func (f Folder) prefix() string { return f.Work + "pieces/" }

// Input is all that a result depends on.
type Input interface{ prefix() string }

// Type is one kind of intermediate result: a list of values of fixed size. It is stored in
// little-endian order, followed by its XXH64.
type Type[In Input, Value any] struct {
	store   storage.Bucket
	part    runner.PartType[In, struct{}]
	compute func(context.Context, In) ([]Value, error)
}

// Handle registers the part that makes a kind of result.
func Handle[In Input, Value any](rt *runner.Runtime, store storage.Bucket, part string, compute func(context.Context, In) ([]Value, error)) Type[In, Value] {
	t := Type[In, Value]{store, runner.PartType[In, struct{}](part), compute}
	runner.HandlePart(rt, t.part, func(ctx context.Context, input In) (struct{}, error) {
		_, err := t.make(ctx, input)
		return struct{}{}, err
	})
	return t
}

// Order is a result to make, and the units of progress that it is worth.
type Order[In Input] struct {
	Input In
	Units int
}

// MakeAll has the workers make results, as one phase of a job, and waits for them.
func (t Type[In, Value]) MakeAll(ctx context.Context, run *runner.Run, phase string, orders []Order[In]) error {
	group, err := run.Group(ctx, run.WorkPrefix()+"receipts/")
	if err != nil {
		return err
	}
	var total int64
	for _, order := range orders {
		total += int64(order.Units)
	}
	run.Begin(phase, total)
	for _, order := range orders {
		err := runner.Spawn(ctx, group, t.part, order.Input, func(struct{}) error {
			run.Advance(int64(order.Units))
			return nil
		})
		if err != nil {
			return err
		}
	}
	return group.Wait(ctx)
}

// Read returns a result. One that is missing or damaged is computed again on the
// spot, so the caller may not hold one of the budget's threads.
func (t Type[In, Value]) Read(ctx context.Context, input In) ([]Value, error) {
	data, _, err := storage.ReadAll(ctx, t.store, t.key(input), document.MaxSize)
	if err != nil && !errors.Is(err, storage.ErrNotFound) {
		return nil, err
	}
	end := len(data) - checksumSize
	if end < 0 || xxhash.Sum64(data[:end]) != binary.LittleEndian.Uint64(data[end:]) {
		return t.make(ctx, input)
	}
	if values, areBytes := any(data[:end]).([]Value); areBytes {
		return values, nil
	}
	values := make([]Value, end/binary.Size(new(Value)))
	_, err = binary.Decode(data[:end], binary.LittleEndian, values)
	return values, err
}

const checksumSize = 8

func (t Type[In, Value]) make(ctx context.Context, input In) ([]Value, error) {
	values, err := t.compute(ctx, input)
	if err != nil {
		return nil, err
	}
	data, err := binary.Append(make([]byte, 0, binary.Size(values)+checksumSize), binary.LittleEndian, values)
	if err != nil {
		return nil, err
	}
	return values, storage.WriteAll(ctx, t.store, t.key(input), binary.LittleEndian.AppendUint64(data, xxhash.Sum64(data)))
}

func (t Type[In, Value]) key(input In) string {
	recipe, _ := json.Marshal(input) // it travels as JSON
	return input.prefix() + document.Sum(append(recipe, t.part...))[:32]
}
