package duplicates

import (
	"context"

	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/job/intermediate"
	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/store/index"
)

// The lists of more images than this do not stay in a worker's cache, so they are joined once and stored.
var mostWithCachedLists = 50_000

// listRange is the input of a part: a range of one side's lists, to join from the postings of all its segments.
type listRange struct {
	scope
	Side  side `json:"side"`
	Range int  `json:"range"`
}

func (h *handlers) joinLists(ctx context.Context, run *runner.Run, s scope, side side) error {
	var orders []intermediate.Order[listRange]
	for r := range index.ListRanges {
		orders = append(orders, intermediate.Order[listRange]{Input: listRange{s, side, r}, Units: 1})
	}
	return h.lists.MakeAll(ctx, run, "sorting the lists", orders)
}

func (h *handlers) joinRange(ctx context.Context, input listRange) (joined []byte, _ error) {
	g := [...]generation{checkedSide: input.Checked, referenceSide: input.Reference}[input.Side]
	snapshot, err := h.indexes.Of(g.Collection).SnapshotAt(ctx, g.Manifest)
	if err != nil {
		return nil, err
	}
	err = h.Budget.Compute(ctx, 0, func(ctx context.Context) error {
		layers, err := snapshot.ListReader(measure.Fingerprints).Read(ctx, input.Range)
		joined = index.EncodeLists(layers)
		return err
	})
	return joined, err
}
