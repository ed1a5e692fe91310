package duplicates

import (
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/base/bitset"
	"github.com/nearset-search/nearset/internal/engine/copies"
	"github.com/nearset-search/nearset/internal/imaging/fingerprint"
	"github.com/nearset-search/nearset/internal/job/intermediate"
	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/store/index"
)

const (
	// A band is the contents that one part looks up. Each part reads all the lists once,
	// so a larger collection has larger bands.
	smallestBand, largestBand = 512, 12 << 10
	bandsPerCollection        = 16

	bytesPerLookedUp = 20 << 10 // its lookups and its votes

	candidatesEach = 8
)

// strategy is where a content is looked for, and how hard.
type strategy struct {
	Among         side              `json:"among"`
	Reach         fingerprint.Reach `json:"reach"`
	LeastEvidence int               `json:"least_evidence"`
}

var (
	// bothWays is enough where each content of a pair looks for the other.
	bothWays = strategy{referenceSide, fingerprint.UsualReach, fingerprint.FairEvidence}
	oneWay   = strategy{referenceSide, fingerprint.LongReach, fingerprint.FairEvidence}

	// backwards finds the contents that may find this one.
	backwards = strategy{checkedSide, fingerprint.LongReach, fingerprint.WeakEvidence}
)

// band is the input of a part: contents to look up.
type band struct {
	scope
	strategy
	Contents []int32 `json:"contents"`
	Joined   bool    `json:"joined,omitempty"` // the job has stored the ranges of the lists
}

// pair is two contents, one in each half. The upper half has the lower number.
type pair = uint64

func pairOf(a, b int32) pair { return pair(min(a, b))<<32 | pair(max(a, b)) }

func halves(p pair) (a, b int32) { return int32(p >> 32), int32(p) }

// contentsOf returns the contents that are in some pairs, in order and once each.
func contentsOf(pairs []pair) (contents []int32) {
	for _, p := range pairs {
		a, b := halves(p)
		contents = append(contents, a, b)
	}
	return distinct(contents)
}

func distinct(contents []int32) []int32 {
	slices.Sort(contents)
	return slices.Compact(contents)
}

// findCandidates looks contents up, and returns the pairs that are worth aligning, in order and once each.
func (h *handlers) findCandidates(ctx context.Context, run *runner.Run, s scope, c *census, contents []int32, how strategy) (pairs []pair, _ error) {
	if len(contents) == 0 {
		return nil, nil
	}
	images := c.snapshot(how.Among).Len()
	bandSize := min(max(images/bandsPerCollection, smallestBand), largestBand)
	joined := images > mostWithCachedLists && len(contents) > bandSize
	if joined {
		if err := h.joinLists(ctx, run, s, how.Among); err != nil {
			return nil, err
		}
	}
	var orders []intermediate.Order[band]
	for some := range slices.Chunk(contents, bandSize) {
		orders = append(orders, intermediate.Order[band]{Input: band{s, how, some, joined}, Units: len(some)})
	}
	if err := h.candidates.MakeAll(ctx, run, "finding candidates", orders); err != nil {
		return nil, err
	}
	for _, order := range orders {
		found, err := h.candidates.Read(ctx, order.Input)
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, found...)
	}
	err := h.Budget.Compute(ctx, 0, func(context.Context) error { slices.Sort(pairs); return nil })
	return slices.Compact(pairs), err
}

func (h *handlers) lookUp(ctx context.Context, b band) (pairs []pair, _ error) {
	c, err := h.census(ctx, b.scope)
	if err != nil {
		return nil, err
	}
	contentOf := c.foundThrough[b.Among]
	isEligible := bitset.New(len(contentOf)) // small enough for the processor's cache
	for row, content := range contentOf {
		if content != noContent {
			isEligible.Add(row)
		}
	}
	var candidates [][]fingerprint.Candidate
	err = h.Budget.Compute(ctx, int64(len(b.Contents))*bytesPerLookedUp, func(ctx context.Context) (err error) {
		search := copies.NewSearch(c.snapshot(b.Among), isEligible.Has)
		if b.Joined {
			search.ReadLists = func(ctx context.Context, r int) ([]*index.Lists, error) {
				joined, err := h.lists.Read(ctx, listRange{b.scope, b.Among, r})
				return index.DecodeLists(joined), err
			}
		}
		search.Reserve(len(b.Contents))
		for some := range slices.Chunk(b.Contents, smallestBand) {
			fingerprints, err := c.fingerprints(ctx, some)
			if err != nil {
				return err
			}
			for _, f := range fingerprints {
				search.Add(f, b.Reach)
			}
		}
		const itself = 1
		candidates, err = search.Candidates(ctx, candidatesEach+itself, b.LeastEvidence)
		return err
	})
	for i, found := range candidates {
		for _, candidate := range found {
			if target := contentOf[candidate.Image]; target != b.Contents[i] {
				pairs = append(pairs, pairOf(b.Contents[i], target))
			}
		}
	}
	return pairs, err
}
