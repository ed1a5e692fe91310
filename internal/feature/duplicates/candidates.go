package duplicates

import (
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/base/vector"
	"github.com/nearset-search/nearset/internal/engine/rank"
	"github.com/nearset-search/nearset/internal/imaging/sketch"
	"github.com/nearset-search/nearset/internal/job/intermediate"
	"github.com/nearset-search/nearset/internal/job/runner"
)

// A band's keys take about a second to make.
const bandSize = 2048

// band is consecutive originals. It has two pieces: their keys, and the pairs that
// looking them up suggests.
type band struct {
	scope
	From int `json:"from"`
	To   int `json:"to"`
}

// bands covers the originals from ≤ original < to. Each starts at a multiple of
// bandSize, so that a band's keys serve both sides of a search.
func (s scope) bands(c *census, from, to int) (orders []intermediate.Order[band]) {
	for first := from - from%bandSize; first < to; first += bandSize {
		b := band{s, first, min(first+bandSize, len(c.files))}
		orders = append(orders, intermediate.Order[band]{Input: b, Units: min(b.To, to) - max(b.From, from)})
	}
	return orders
}

// pair is two originals, one in each half. Once it is to be verified, the upper is
// the one likely to be kept.
type pair = uint64

func pairOf(a, b int32) pair { return pair(a)<<32 | pair(b) }

func halves(p pair) (a, b int32) { return int32(p >> 32), int32(p) }

// findCandidates returns the pairs that are worth verifying, in order and once each.
func (h *handlers) findCandidates(ctx context.Context, run *runner.Run, s scope, c *census, prefer func(a, b int32) int) (pairs []pair, _ error) {
	if err := h.keys.MakeAll(ctx, run, "describing", s.bands(c, 0, len(c.files))); err != nil {
		return nil, err
	}
	searches := s.bands(c, 0, c.sought)
	if err := h.candidates.MakeAll(ctx, run, "finding candidates", searches); err != nil {
		return nil, err
	}
	for _, search := range searches {
		found, err := h.candidates.Read(ctx, search.Input)
		if err != nil {
			return nil, err
		}
		for _, p := range found {
			if a, b := halves(p); prefer(a, b) > 0 {
				p = pairOf(b, a)
			}
			pairs = append(pairs, p)
		}
	}
	err := h.Budget.Compute(ctx, 0, func(ctx context.Context) error { slices.Sort(pairs); return nil })
	return slices.Compact(pairs), err
}

func (h *handlers) makeKeys(ctx context.Context, b band) (keys []byte, _ error) {
	c, err := h.census(ctx, b.scope)
	if err != nil {
		return nil, err
	}
	sketches := make([][]byte, b.To-b.From)
	for i := range sketches {
		if sketches[i], err = c.sketch(ctx, int32(b.From+i)); err != nil {
			return nil, err
		}
	}
	err = h.Budget.Compute(ctx, 0, func(ctx context.Context) error {
		for _, stored := range sketches {
			keys = append(keys, sketch.Keys(stored)...)
		}
		return nil
	})
	return keys, err
}

func (h *handlers) lookUp(ctx context.Context, b band) (pairs []pair, _ error) {
	c, err := h.census(ctx, b.scope)
	if err != nil {
		return nil, err
	}
	probes, err := h.keys.Read(ctx, b)
	if err != nil {
		return nil, err
	}
	probes = probes[:(min(b.To, c.sought)-b.From)*sketch.Dimensions]
	var best [][]vector.Hit
	err = h.Budget.Compute(ctx, 0, func(ctx context.Context) (err error) {
		const ownKey = 1
		best, err = rank.LargestDots(ctx, probes, sketch.Dimensions, h.storedKeys(b.scope, c), sketch.Candidates+ownKey)
		return err
	})
	if err != nil {
		return nil, err
	}
	for i, hits := range best {
		for _, hit := range hits {
			if original := int32(b.From + i); hit.Row != original && hit.Dot >= sketch.MinDot {
				pairs = append(pairs, pairOf(original, hit.Row))
			}
		}
	}
	return pairs, nil
}

// storedKeys is the keys of the originals that others are looked for among.
func (h *handlers) storedKeys(s scope, c *census) rank.Vectors {
	return func(ctx context.Context, scan func(packed []byte, firstRow int32)) error {
		for _, order := range s.bands(c, c.filed, len(c.files)) {
			keys, err := h.keys.Read(ctx, order.Input)
			if err != nil {
				return err
			}
			first := max(order.Input.From, c.filed)
			scan(keys[(first-order.Input.From)*sketch.Dimensions:], int32(first))
		}
		return nil
	}
}
