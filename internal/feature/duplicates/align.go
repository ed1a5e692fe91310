package duplicates

import (
	"cmp"
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/imaging/sketch"
	"github.com/nearset-search/nearset/internal/job/intermediate"
	"github.com/nearset-search/nearset/internal/job/runner"
)

const (
	alignmentSize = 1024 // pairs in one part

	// The sketches of two stretches of contents fit in the cache together.
	stretchSize = 8192

	// maxCrowds bounds the quadratic comparison of crowds with each other.
	maxCrowds = 256
)

// alignedPair is two contents of the census whose stored features can be laid over
// each other, so that they are worth a close look. The best scores are looked at first.
type alignedPair struct {
	A, B  int32
	Score float32
}

// findAligned is all that the rest of the job knows of stored features. It need
// not return every pair of one picture's versions, only enough to connect them.
func (h *handlers) findAligned(ctx context.Context, run *runner.Run, s scope, c *census) ([]alignedPair, error) {
	candidates, err := h.findCandidates(ctx, run, s, c)
	if err != nil {
		return nil, err
	}
	aligned, err := h.alignAll(ctx, run, s, candidates)
	if err != nil || c.against() {
		return aligned, err
	}
	bridges, err := h.alignAll(ctx, run, s, pairsOfCrowds(len(c.rows), aligned))
	return append(aligned, bridges...), err
}

// pairsOfCrowds pairs one content of each crowd with one of each other. In a crowd of
// near-identical copies, everyone's candidates lie inside the crowd, which hides it
// from other crowds of the same picture.
func pairsOfCrowds(contents int, aligned []alignedPair) (pairs []pair) {
	connected := newDisjointSets(contents)
	for _, p := range aligned {
		connected.join(p.A, p.B)
	}
	var crowds []int32
	for id := range int32(contents) {
		if connected.root(id) == id && connected.sizeOf(id) > sketch.Candidates {
			crowds = append(crowds, id)
		}
	}
	slices.SortStableFunc(crowds, func(a, b int32) int { return cmp.Compare(connected.sizeOf(b), connected.sizeOf(a)) })
	crowds = crowds[:min(len(crowds), maxCrowds)]
	for i, a := range crowds {
		for _, b := range crowds[:i] {
			pairs = append(pairs, pairOf(a, b))
		}
	}
	return pairs
}

// alignment is the input of a part: pairs to align.
type alignment struct {
	scope
	Pairs []pair `json:"pairs"`
}

// alignAll has the workers align pairs, which it reorders.
func (h *handlers) alignAll(ctx context.Context, run *runner.Run, s scope, pairs []pair) (aligned []alignedPair, _ error) {
	if len(pairs) == 0 {
		return nil, nil
	}
	stretches := func(p pair) pair {
		a, b := halves(p)
		return pairOf(a/stretchSize, b/stretchSize)
	}
	err := h.Budget.Compute(ctx, 0, func(context.Context) error {
		slices.SortFunc(pairs, func(p, q pair) int { return cmp.Or(cmp.Compare(stretches(p), stretches(q)), cmp.Compare(p, q)) })
		return nil
	})
	if err != nil {
		return nil, err
	}
	var orders []intermediate.Order[alignment]
	for some := range slices.Chunk(pairs, alignmentSize) {
		orders = append(orders, intermediate.Order[alignment]{Input: alignment{s, some}, Units: len(some)})
	}
	if err := h.alignments.MakeAll(ctx, run, "aligning", orders); err != nil {
		return nil, err
	}
	for _, order := range orders {
		found, err := h.alignments.Read(ctx, order.Input)
		if err != nil {
			return nil, err
		}
		aligned = append(aligned, found...)
	}
	return aligned, nil
}

func (h *handlers) align(ctx context.Context, input alignment) (aligned []alignedPair, _ error) {
	c, err := h.census(ctx, input.scope)
	if err != nil {
		return nil, err
	}
	var ids []int32
	for _, p := range input.Pairs {
		a, b := halves(p)
		ids = append(ids, a, b)
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	sketches, err := c.sketches(ctx, ids)
	if err != nil {
		return nil, err
	}
	sketchOf := func(id int32) []byte {
		at, _ := slices.BinarySearch(ids, id)
		return sketches[at]
	}
	err = h.Budget.Compute(ctx, 0, func(context.Context) error {
		for _, p := range input.Pairs {
			a, b := halves(p)
			if match, same := sketch.Verify(sketchOf(a), sketchOf(b)); same {
				aligned = append(aligned, alignedPair{a, b, match.Score})
			}
		}
		return nil
	})
	return aligned, err
}
