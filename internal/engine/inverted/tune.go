package inverted

import (
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/store/index"
)

const (
	sampleQueries = 1000

	// Recall is measured for a page of matches, and for a re-ranker's pool.
	pageDepth, poolDepth = 20, 200

	// wantedRecall is over two standard errors above 98%.
	wantedRecall = 0.984

	// The lists that are read must hold this share of a page's true matches, and the estimates
	// must keep so many. That leaves the wanted recall.
	pageInLists, pageInMargin = 0.986, 0.998

	// A wider margin costs little, so a deep one loses this many times less than the lists do.
	marginAdvantage = 12
)

// poolLosses are the shares of a pool that may lie in lists which are not read. A re-ranked page
// loses from two to five times that share, so the first that leaves it the wanted recall is chosen.
var poolLosses = []float64{0.006, 0.005, 0.004, 0.0033, 0.0027, 0.002, 0.0015, 0.001}

type tuneInput struct {
	layerVectors
	Method  index.Column `json:"method"`
	Objects []index.Ref  `json:"objects"`
}

// tune finds the least reach and margin that give a sample of the layer's own vectors their
// true best matches, each leaving itself out.
func (w worker) tune(ctx context.Context, input tuneInput) (tuned tuning, _ error) {
	x := w.Indexes.Of(input.Collection)
	lists, err := newStoredLists(input.Collection, input.Objects).open(ctx, x, input.Dimensions)
	if err != nil {
		return tuned, err
	}
	chosen, err := measure.Of(ctx, x, input.Method)
	if err != nil {
		return tuned, err
	}
	const trialBytes = 64<<20 + rerankedBytes
	err = w.Budget.Compute(ctx, trialBytes, func(ctx context.Context) error {
		sample, _, err := w.sample(ctx, input.layerVectors, sampleQueries/float64(lists.size), 2)
		if err != nil {
			return err
		}
		t, err := newTrial(ctx, lists, sample)
		if err != nil {
			return err
		}
		tuned = t.pageTuning()
		tuned, err = t.withDeepTuning(ctx, tuned, chosen.Method)
		return err
	})
	return tuned, err
}

func (t *trial) pageTuning() tuning {
	reaches, margins := t.needed(pageDepth, t.neededReach), t.needed(pageDepth, t.neededMargin)

	// Rounding to bytes moves a dot product by up to a hundredth of the largest: the last match's up, and a true one's down.
	rounding := int(t.centres.Length * t.centres.Length * 2 / 100)
	tuned := tuning{
		Page:    routing{Reach: max(rounding, quantile(reaches, pageInLists)), Low: t.lowDot(pageDepth)},
		Stretch: t.stretch,

		// Where the sample's matches stand far above their last, a margin below the usual error would do; but not for other queries.
		Margin: max(rounding, quantile(margins, pageInMargin), quantile(t.shortfalls(), 0.9)),
	}
	found := 0
	for i := range reaches {
		if reaches[i] <= tuned.Page.Reach && margins[i] <= tuned.Margin {
			found++
		}
	}
	tuned.Recall = float64(found) / float64(len(reaches))
	tuned.Share = t.shareRead(tuned.Page.Reach)
	return tuned
}

// withDeepTuning completes the tuning of a page.
func (t *trial) withDeepTuning(ctx context.Context, tuned tuning, m method.Method) (tuning, error) {
	reaches, margins := t.needed(poolDepth, t.neededReach), t.needed(poolDepth, t.neededMargin)
	usualError := quantile(t.shortfalls(), 0.98)
	tuned.Deep.Low = t.lowDot(poolDepth)
	setLoss := func(loss float64) {
		tuned.Deep.Reach = max(tuned.Page.Reach, quantile(reaches, 1-loss))
		tuned.DeepMargin = max(usualError, quantile(margins, 1-loss/marginAdvantage))
	}
	reranker, reranks := m.(method.Reranker)
	if !reranks {
		setLoss(poolLosses[0])
		return tuned, nil
	}
	pages, err := t.rerankedPages(ctx, reranker)
	if err != nil {
		return tuned, err
	}
	var recall float64
	for _, loss := range poolLosses {
		setLoss(loss)
		if recall = pages.recall(tuned.forDepth(poolDepth, false)); recall >= wantedRecall {
			break
		}
	}
	tuned.Recall = min(tuned.Recall, recall)
	return tuned, nil
}

// quantile returns the least of values that a share of them do not exceed.
func quantile(values []int, share float64) int {
	return slices.Sorted(slices.Values(values))[int(share*float64(len(values)))]
}
