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

// band is consecutive contents. It has two pieces: their keys, and the pairs that
// looking them up suggests.
type band struct {
	scope
	From int `json:"from"`
	To   int `json:"to"`
}

// bands covers the contents from ≤ content < to. Each starts at a multiple of
// bandSize, so that a band's keys serve both sides of a search.
func (s scope) bands(c *census, from, to int) (orders []intermediate.Order[band]) {
	for first := from - from%bandSize; first < to; first += bandSize {
		b := band{s, first, min(first+bandSize, len(c.rows))}
		orders = append(orders, intermediate.Order[band]{Input: b, Units: min(b.To, to) - max(b.From, from)})
	}
	return orders
}

// pair is two contents, one in each half. The upper half has the lower number.
type pair = uint64

func pairOf(a, b int32) pair { return pair(min(a, b))<<32 | pair(max(a, b)) }

func halves(p pair) (a, b int32) { return int32(p >> 32), int32(p) }

// findCandidates returns the pairs that are worth aligning, in order and once each.
func (h *handlers) findCandidates(ctx context.Context, run *runner.Run, s scope, c *census) (pairs []pair, _ error) {
	if err := h.keys.MakeAll(ctx, run, "describing", s.bands(c, 0, len(c.rows))); err != nil {
		return nil, err
	}
	searches := s.bands(c, 0, c.queriesEnd)
	if err := h.candidates.MakeAll(ctx, run, "finding candidates", searches); err != nil {
		return nil, err
	}
	for _, search := range searches {
		found, err := h.candidates.Read(ctx, search.Input)
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, found...)
	}
	err := h.Budget.Compute(ctx, 0, func(ctx context.Context) error { slices.Sort(pairs); return nil })
	return slices.Compact(pairs), err
}

func (h *handlers) makeKeys(ctx context.Context, b band) (keys []byte, _ error) {
	c, err := h.census(ctx, b.scope)
	if err != nil {
		return nil, err
	}
	contents := make([]int32, b.To-b.From)
	for i := range contents {
		contents[i] = int32(b.From + i)
	}
	sketches, err := c.sketches(ctx, contents)
	if err != nil {
		return nil, err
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
	queries, err := h.keys.Read(ctx, b)
	if err != nil {
		return nil, err
	}
	queries = queries[:(min(b.To, c.queriesEnd)-b.From)*sketch.Dimensions]
	var best [][]vector.Hit
	err = h.Budget.Compute(ctx, 0, func(ctx context.Context) (err error) {
		const ownKey = 1
		best, err = rank.LargestDots(ctx, queries, sketch.Dimensions, h.storedKeys(b.scope, c), sketch.Candidates+ownKey)
		return err
	})
	if err != nil {
		return nil, err
	}
	for i, hits := range best {
		for _, hit := range hits {
			if content := int32(b.From + i); hit.Row != content && hit.Dot >= sketch.MinDot {
				pairs = append(pairs, pairOf(content, hit.Row))
			}
		}
	}
	return pairs, nil
}

// storedKeys is the keys of the contents that others are looked for among.
func (h *handlers) storedKeys(s scope, c *census) rank.Vectors {
	return func(ctx context.Context, scan func(packed []byte, firstRow int32)) error {
		for _, order := range s.bands(c, c.targetsStart, len(c.rows)) {
			keys, err := h.keys.Read(ctx, order.Input)
			if err != nil {
				return err
			}
			first := max(order.Input.From, c.targetsStart)
			scan(keys[(first-order.Input.From)*sketch.Dimensions:], int32(first))
		}
		return nil
	}
}
