package method

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/imaging/picture"
)

// Sample is a seeded random choice of a collection's pictures, in random order.
type Sample interface {
	// Len is the number of slots. A slot whose image cannot be read stays empty.
	Len() int

	// Each fetches and decodes the sample, and calls visit once for every slot
	// that is not empty, from several goroutines. visit may not keep pic.
	Each(ctx context.Context, visit func(slot int, pic *picture.Picture)) error

	// Labels gives each slot's class, or "" where it has none. It is nil unless
	// the user asked for a fit with labels.
	Labels() []string
}

// BySlot returns what measure makes of each picture of a sample, and the zero value
// for an empty slot. It fails if every slot is empty.
func BySlot[T any](ctx context.Context, sample Sample, measure func(slot int, pic *picture.Picture) T) ([]T, error) {
	measured := make([]T, sample.Len())
	var found atomic.Bool
	err := sample.Each(ctx, func(slot int, pic *picture.Picture) {
		measured[slot] = measure(slot, pic)
		found.Store(true)
	})
	if err == nil && !found.Load() {
		err = errors.New("a model cannot be fitted without at least one readable picture")
	}
	return measured, err
}

// ErrBadModel marks New's refusal of bytes that Fit, with the same parameters, cannot have returned.
var ErrBadModel = errors.New("it is damaged, or was fitted for another method or other parameters; reindex with --full")

// BadModel returns ErrBadModel for the named method, with the sign that gave the model away.
func BadModel(name string, sign error) error {
	return problem.Conflict("the stored %s model cannot be used (%v): %w", name, sign, ErrBadModel)
}
