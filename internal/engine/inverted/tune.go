package inverted

import (
	"context"
	"math"
	"slices"
	"sort"

	"github.com/nearset-search/nearset/internal/base/vector"
	"github.com/nearset-search/nearset/internal/store/index"
)

const (
	// targetRecall is the share of the true best matches that lists must find.
	targetRecall = 0.98

	// The sample must do better than that, by about three of its standard errors.
	sampleRecall  = 0.987
	sampleQueries = 400
)

// tunedDepths are the numbers of matches at which recall is measured: a page, and a re-ranker's pool.
var tunedDepths = []int{20, 200}

type tuneInput struct {
	layerVectors
	Objects []index.Ref `json:"objects"`
}

// tune finds the least optimism that gives a sample of the layer's own vectors their true
// best matches, each leaving itself out.
func (w worker) tune(ctx context.Context, input tuneInput) (tuned tuning, _ error) {
	x := w.Indexes.Of(input.Collection)
	lists, err := openLists(ctx, x, input.Objects, input.Dimensions)
	if err != nil {
		return tuned, err
	}
	err = w.Budget.Compute(ctx, 0, func(ctx context.Context) error {
		queries, _, err := w.sample(ctx, input.layerVectors, sampleQueries/float64(lists.rows), 2)
		if err != nil {
			return err
		}
		exact := vector.NewSelective(queries, input.Dimensions, slices.Max(tunedDepths)+1)
		if err := scanLayer(ctx, x, input.Segments, input.Column, exact, byPosition); err != nil {
			return err
		}
		tuned, err = leastOptimism(ctx, trial{lists, queries, exact.Hits()})
		return err
	})
	return tuned, err
}

func byPosition(position int, _ []byte) int32 { return int32(position) }

// leastOptimism bisects on a scale of ratios. It returns no recall if none is enough.
func leastOptimism(ctx context.Context, t trial) (best tuning, _ error) {
	const steps = 6
	low, high := 0.05, 1.0
	for range steps {
		middle := math.Sqrt(low * high)
		measured, err := t.measure(ctx, float32(middle))
		switch {
		case err != nil:
			return best, err
		case measured.Recall >= sampleRecall:
			best, high = measured, middle
		case measured.Share > mostShare:
			return best, nil
		default:
			low = middle
		}
	}
	return best, nil
}

// trial is some queries, and their true best matches.
type trial struct {
	lists   *layerLists
	queries []byte
	exact   [][]vector.Hit
}

// measure returns the lowest recall at any depth, and the share that the first depth read.
func (t trial) measure(ctx context.Context, optimism float32) (tuning, error) {
	measured := tuning{Optimism: optimism, Recall: 1}
	for i, depth := range tunedDepths {
		const itself = 1
		best := vector.NewSelective(t.queries, t.lists.centres.Dims, depth+itself)
		p := probe{layerLists: t.lists, optimism: optimism, queries: t.queries, best: best, depth: depth + itself, rowOf: byPosition}
		if err := p.run(ctx); err != nil {
			return measured, err
		}
		found := 0
		for query, hits := range best.Hits() {
			// Any row that ties with the last true match is as good.
			last := t.exact[query][depth].Dot
			found += sort.Search(len(hits), func(i int) bool { return hits[i].Dot < last }) - itself
		}
		measured.Recall = min(measured.Recall, float64(found)/float64(depth*len(t.exact)))
		if i == 0 {
			measured.Share = float64(p.products) / float64(len(t.exact)) / float64(t.lists.rows)
		}
	}
	return measured, nil
}
