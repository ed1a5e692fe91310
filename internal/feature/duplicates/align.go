package duplicates

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/nearset-search/nearset/internal/base/bitset"
	"github.com/nearset-search/nearset/internal/engine/copies"
	"github.com/nearset-search/nearset/internal/imaging/fingerprint"
	"github.com/nearset-search/nearset/internal/job/intermediate"
	"github.com/nearset-search/nearset/internal/job/runner"
)

const (
	alignmentSize = 1024 // pairs in one part

	// The fingerprints of two stretches of contents fit in the cache together.
	stretchSize = 8192

	// maxCrowds bounds the quadratic comparison of crowds with each other.
	maxCrowds = 256

	// contentCost is the rough CPU time of looking up one content and aligning its candidates.
	contentCost = time.Millisecond
)

// alignedPair is two contents of the census whose fingerprints can be laid over each other,
// so that they are worth a close look. A has the lower digest.
type alignedPair struct {
	A, B int32
	fingerprint.Match
}

// findAligned is all that the rest of the job knows of fingerprints. It need not
// return every pair of one picture's versions, only enough to connect them.
func (h *handlers) findAligned(ctx context.Context, run *runner.Run, s scope, c *census) ([]alignedPair, error) {
	filtered := len(s.Where) > 0
	last, err := recallEarlier(ctx, c.checked.Index(), earlierName(c, filtered))
	if err != nil {
		return nil, err
	}
	r := last.resume(c)
	if filtered {
		unfiltered, err := recallEarlier(ctx, c.checked.Index(), earlierName(c, false))
		if err != nil {
			return nil, err
		}
		if other := unfiltered.resume(c); other.work() < r.work() {
			r = other
		}
	}
	aligned, err := h.complete(ctx, run, s, c, r)
	if err != nil {
		return nil, err
	}
	return aligned, last.replace(ctx, c, aligned)
}

// complete does what an earlier search has left, unless starting afresh is about as quick.
func (h *handlers) complete(ctx context.Context, run *runner.Run, s scope, c *census, r resumption) ([]alignedPair, error) {
	const newTargetCost = 5 // in queries
	if len(r.targets)*newTargetCost >= int(c.queriesEnd) {
		return h.addAligned(ctx, run, s, c, nil, c.queries())
	}
	// A search from scratch would also have the old contents look for the new.
	neighbours, err := h.findCandidates(ctx, run, s, c, r.targets, backwards)
	if err != nil {
		return nil, err
	}
	aligned, err := h.addAligned(ctx, run, s, c, r.aligned, c.queriesAmong(slices.Concat(r.queries, contentsOf(neighbours))))
	if err == nil && c.against() && hasManyPartners(r.targets, aligned) {
		// It may have more, and they do not look for each other.
		return h.addAligned(ctx, run, s, c, aligned, c.queries())
	}
	return aligned, err
}

// hasManyPartners reports whether one of some contents has as many as a search could give it.
func hasManyPartners(contents []int32, aligned []alignedPair) bool {
	partners := map[int32]int{}
	for _, p := range aligned {
		partners[p.A]++
		partners[p.B]++
	}
	return slices.ContainsFunc(contents, func(content int32) bool { return partners[content] >= candidatesEach })
}

// addAligned looks some contents up, and adds the pairs that it finds to those that are known.
func (h *handlers) addAligned(ctx context.Context, run *runner.Run, s scope, c *census, known []alignedPair, contents []int32) ([]alignedPair, error) {
	run.Estimate(time.Duration(len(contents)) * contentCost)
	how := bothWays
	if c.against() {
		how = oneWay
	}
	candidates, err := h.findCandidates(ctx, run, s, c, contents, how)
	if err != nil {
		return nil, err
	}
	isKnown := make(map[pair]bool, len(known))
	for _, p := range known {
		isKnown[pairOf(p.A, p.B)] = true
	}
	found, err := h.alignAll(ctx, run, s, slices.DeleteFunc(candidates, func(p pair) bool { return isKnown[p] }))
	aligned := append(known, found...)
	if err != nil || c.against() {
		return aligned, err
	}
	bridges, err := h.alignAll(ctx, run, s, pairsOfCrowds(len(c.rows), aligned, contents))
	return append(aligned, bridges...), err
}

// pairsOfCrowds pairs one content of each crowd with one of each other, if either crowd has
// one of lookedUp. In a crowd of near-identical copies, everyone's candidates lie inside
// the crowd, which hides it from other crowds of the same picture.
func pairsOfCrowds(contents int, aligned []alignedPair, lookedUp []int32) (pairs []pair) {
	connected := newDisjointSets(contents)
	for _, p := range aligned {
		connected.join(p.A, p.B)
	}
	// A crowd goes by its first content, whatever the order in which it was joined.
	var crowds []int32
	listed := bitset.New(contents)
	for id := range int32(contents) {
		if root := int(connected.root(id)); connected.sizeOf(id) > candidatesEach && !listed.Has(root) {
			listed.Add(root)
			crowds = append(crowds, id)
		}
	}
	slices.SortStableFunc(crowds, func(a, b int32) int { return cmp.Compare(connected.sizeOf(b), connected.sizeOf(a)) })
	crowds = crowds[:min(len(crowds), maxCrowds)]
	changed := bitset.New(contents)
	for _, id := range lookedUp {
		changed.Add(int(connected.root(id)))
	}
	for i, a := range crowds {
		for _, b := range crowds[:i] {
			if changed.Has(int(connected.root(a))) || changed.Has(int(connected.root(b))) {
				pairs = append(pairs, pairOf(a, b))
			}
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
	ids := contentsOf(input.Pairs)
	fingerprints, err := c.fingerprints(ctx, ids)
	if err != nil {
		return nil, err
	}
	fingerprintOf := func(id int32) *fingerprint.Fingerprint {
		at, _ := slices.BinarySearch(ids, id)
		return fingerprints[at]
	}
	err = h.Budget.Compute(ctx, 0, func(context.Context) error {
		for _, candidate := range input.Pairs {
			var p alignedPair
			p.A, p.B = halves(candidate)
			if copies.InReverse(c.digestsOf(p)) { // so that the outcome does not depend on the keys
				p.A, p.B = p.B, p.A
			}
			a, b := fingerprintOf(p.A), fingerprintOf(p.B)
			if a == nil || b == nil {
				continue
			}
			if match, found := fingerprint.Align(a, b); found {
				p.Match = match
				aligned = append(aligned, p)
			}
		}
		return nil
	})
	return aligned, err
}
