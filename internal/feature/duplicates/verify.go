package duplicates

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/nearset-search/nearset/internal/imaging/sketch"
	"github.com/nearset-search/nearset/internal/job/intermediate"
	"github.com/nearset-search/nearset/internal/job/runner"
)

const (
	trialSize = 1024

	// The sketches of two stretches of originals fit in the cache together.
	stretchSize = 8192
)

// trial is pairs to verify. Its piece is those that passed, in JSON.
type trial struct {
	scope
	Pairs []pair `json:"pairs"`
}

// verdicts is all that has been verified so far.
type verdicts struct {
	tried  []pair // in order
	passed []sketch.Pair
}

// group verifies the candidates, and collects them around the images to keep.
func (h *handlers) group(ctx context.Context, run *runner.Run, s scope, c *census, candidates []pair) (groups []sketch.Duplicates, _ error) {
	var v verdicts
	if err := h.verifyAll(ctx, run, s, "verifying", candidates, &v); err != nil {
		return nil, err
	}
	suggested, prefer := v.passed, c.preference(v.passed)
	regroup := func(untried func(keep, other int32) (sketch.Match, bool)) error {
		return h.Budget.Compute(ctx, 0, func(ctx context.Context) error {
			groups = sketch.Group(suggested, prefer, v.recall(len(suggested), untried))
			return ctx.Err()
		})
	}

	// Grouping asks about further pairs, one at a time. A rehearsal in which they all
	// pass learns nearly all of them, so that the workers can share those too.
	var further []pair
	err := regroup(func(keep, other int32) (sketch.Match, bool) {
		further = append(further, pairOf(keep, other))
		return sketch.Match{}, true
	})
	if err != nil || len(further) == 0 {
		return groups, err
	}
	if err := h.verifyAll(ctx, run, s, "grouping", further, &v); err != nil {
		return nil, err
	}
	var failure error
	err = regroup(func(keep, other int32) (sketch.Match, bool) {
		if failure != nil || ctx.Err() != nil {
			return sketch.Match{}, false
		}
		a, errA := c.sketch(ctx, keep)
		b, errB := c.sketch(ctx, other)
		failure = cmp.Or(errA, errB)
		return sketch.Verify(a, b)
	})
	return groups, cmp.Or(failure, err)
}

// recall answers sketch.Group, which itself knows the first pairs that passed.
func (v verdicts) recall(known int, untried func(keep, other int32) (sketch.Match, bool)) func(keep, other int32) (sketch.Match, bool) {
	matches := map[pair]sketch.Match{}
	for _, p := range v.passed[known:] {
		matches[pairOf(p.A, p.B)] = p.Match
	}
	return func(keep, other int32) (sketch.Match, bool) {
		if _, tried := slices.BinarySearch(v.tried, pairOf(keep, other)); !tried {
			return untried(keep, other)
		}
		match, passed := matches[pairOf(keep, other)]
		return match, passed
	}
}

// verifyAll has the workers verify pairs, which it reorders, and adds them to v.
func (h *handlers) verifyAll(ctx context.Context, run *runner.Run, s scope, phase string, pairs []pair, v *verdicts) error {
	stretches := func(p pair) pair {
		a, b := halves(p)
		return pairOf(min(a, b)/stretchSize, max(a, b)/stretchSize)
	}
	err := h.Budget.Compute(ctx, 0, func(ctx context.Context) error {
		v.tried = append(v.tried, pairs...)
		slices.Sort(v.tried)
		slices.SortFunc(pairs, func(p, q pair) int { return cmp.Or(cmp.Compare(stretches(p), stretches(q)), cmp.Compare(p, q)) })
		return nil
	})
	if err != nil {
		return err
	}
	var trials []intermediate.Order[trial]
	for some := range slices.Chunk(pairs, trialSize) {
		trials = append(trials, intermediate.Order[trial]{Input: trial{s, some}, Units: len(some)})
	}
	if err := h.trials.MakeAll(ctx, run, phase, trials); err != nil {
		return err
	}
	for _, t := range trials {
		encoded, err := h.trials.Read(ctx, t.Input)
		if err != nil {
			return err
		}
		var passed []sketch.Pair
		if err := json.Unmarshal(encoded, &passed); err != nil {
			return err
		}
		v.passed = append(v.passed, passed...)
	}
	return nil
}

func (h *handlers) verify(ctx context.Context, t trial) ([]byte, error) {
	c, err := h.census(ctx, t.scope)
	if err != nil {
		return nil, err
	}
	var originals []int32
	for _, p := range t.Pairs {
		a, b := halves(p)
		originals = append(originals, a, b)
	}
	slices.Sort(originals) // so that no block is fetched twice
	sketches := map[int32][]byte{}
	for _, original := range slices.Compact(originals) {
		if sketches[original], err = c.sketch(ctx, original); err != nil {
			return nil, err
		}
	}
	var passed []sketch.Pair
	err = h.Budget.Compute(ctx, 0, func(ctx context.Context) error {
		for _, p := range t.Pairs {
			a, b := halves(p)
			if match, same := sketch.Verify(sketches[a], sketches[b]); same {
				passed = append(passed, sketch.Pair{A: a, B: b, Match: match})
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return json.Marshal(passed)
}
