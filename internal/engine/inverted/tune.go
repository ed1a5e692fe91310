package inverted

import (
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/base/quantiser"
	"github.com/nearset-search/nearset/internal/base/vector"
	"github.com/nearset-search/nearset/internal/store/index"
)

const (
	sampleQueries = 1000

	// Recall is measured for a page of matches, and for a re-ranker's pool.
	pageDepth, poolDepth = 20, 200

	// The lists that are read must hold these shares of the true matches, and the estimates must
	// keep so many of a page. That leaves 98.4% of it, which is over two standard errors above 98%.
	// A re-ranked page loses about twice the share that its pool does.
	pageInLists, poolInLists = 0.986, 0.994
	pageInMargin             = 0.998
)

type tuneInput struct {
	layerVectors
	Objects []index.Ref `json:"objects"`
}

// tune finds the least reach and margin that give a sample of the layer's own vectors their
// true best matches, each leaving itself out.
func (w worker) tune(ctx context.Context, input tuneInput) (tuned tuning, _ error) {
	lists, err := newStoredLists(input.Collection, input.Objects).open(ctx, w.Indexes.Of(input.Collection), input.Dimensions)
	if err != nil {
		return tuned, err
	}
	const trialBytes = 64 << 20
	err = w.Budget.Compute(ctx, trialBytes, func(ctx context.Context) error {
		sample, _, err := w.sample(ctx, input.layerVectors, sampleQueries/float64(lists.size), 2)
		if err != nil {
			return err
		}
		t := trial{layerLists: lists, queries: slices.Collect(slices.Chunk(sample, input.Dimensions))}
		if err := t.findMatches(ctx, sample); err != nil {
			return err
		}
		tuned, err = t.leastTuning(ctx)
		return err
	})
	return tuned, err
}

// trial is some of a layer's vectors as queries, and their true best matches.
type trial struct {
	*layerLists
	queries [][]byte
	matches [][]trueMatch // of each query, the best first
}

type trueMatch struct {
	entry
	dot int32
}

func (t *trial) findMatches(ctx context.Context, queries []byte) error {
	const itself = 1
	best, everyQuery := vector.NewSelective(queries, t.centres.Dims, itself+poolDepth), upTo(len(t.queries))
	var ends []int32 // of the lists, among all their vectors
	var first int32
	err := eachList(ctx, upTo(len(t.infos)), t.vectors, func(_ int32, p *postings) {
		best.Scan(everyQuery, p.values, func(i int) int32 { return first + int32(i) })
		first += int32(p.len())
		ends = append(ends, first)
	})
	if err != nil {
		return err
	}
	for _, hits := range best.Hits() {
		var matches []trueMatch
		for _, hit := range hits[itself:] {
			list, _ := slices.BinarySearch(ends, hit.Row+1)
			place := hit.Row - ends[list] + int32(t.infos[list].Rows)
			matches = append(matches, trueMatch{entry{int32(list), place}, hit.Dot})
		}
		t.matches = append(t.matches, matches)
	}
	return nil
}

func (t *trial) leastTuning(ctx context.Context) (tuned tuning, _ error) {
	reaches := t.neededReaches(pageDepth)
	estimates, err := t.pageEstimates(ctx)
	if err != nil {
		return tuned, err
	}
	var margins, shortfalls []int
	tuned.Stretch = t.unbiasedStretch(estimates)
	for i, parts := range estimates {
		estimate := parts.sum(tuned.Stretch)
		matches := t.matches[i/pageDepth]
		margins = append(margins, int(matches[pageDepth-1].dot)-estimate)
		shortfalls = append(shortfalls, int(matches[i%pageDepth].dot)-estimate)
	}
	// Rounding to bytes alone moves a dot product by up to a hundredth of the largest.
	rounding := int(t.centres.Length * t.centres.Length / 100)
	tuned.Page = routing{Reach: max(rounding, quantile(reaches, pageInLists)), Low: t.lowDot(pageDepth)}
	tuned.Deep = routing{Reach: max(tuned.Page.Reach, quantile(t.neededReaches(poolDepth), poolInLists)), Low: t.lowDot(poolDepth)}
	// Where the sample's matches stand far above their last, a margin below the usual error would do; but not for other queries.
	tuned.Margin = max(rounding, quantile(margins, pageInMargin), quantile(shortfalls, 0.9))
	found := 0
	for i := range reaches {
		if reaches[i] <= tuned.Page.Reach && margins[i] <= tuned.Margin {
			found++
		}
	}
	tuned.Recall = float64(found) / float64(len(reaches))
	tuned.Share = t.shareRead(tuned.Page.Reach)
	return tuned, nil
}

// unbiasedStretch makes the matches' estimates right on average, if their residuals count for much.
func (t *trial) unbiasedStretch(estimates []estimateParts) float64 {
	const most = 1.7
	ofResiduals, ofCodes := 0, 0
	for i, parts := range estimates {
		ofResiduals += int(t.matches[i/pageDepth][i%pageDepth].dot) - parts.alongCentre
		ofCodes += parts.ofCode
	}
	return min(max(float64(ofResiduals)/float64(max(ofCodes, 1)), 1), most)
}

// lowDot is the dot product of a last match that one query in fifty has less than.
func (t *trial) lowDot(depth int) int {
	var dots []int
	for _, matches := range t.matches {
		dots = append(dots, int(matches[depth-1].dot))
	}
	return quantile(dots, 0.02)
}

// neededReaches returns, for each query's first matches, the reach from which its list is read.
func (t *trial) neededReaches(depth int) (reaches []int) {
	for q, query := range t.queries {
		expected := t.expectedOfCentres(q, depth)
		for _, match := range t.matches[q][:depth] {
			reaches = append(reaches, expected-int(vector.Dot(query, t.centres.Row(int(match.list)))))
		}
	}
	return reaches
}

func (t *trial) expectedOfCentres(q, depth int) int {
	return expectedCentreDot(t.matches[q][depth-1].dot, vector.Dot(t.queries[q], t.meanCentre))
}

// pageEstimates returns what their codes give for each query's page of matches.
func (t *trial) pageEstimates(ctx context.Context) ([]estimateParts, error) {
	estimators, inList := make([]*quantiser.Estimator, len(t.queries)), make([][]int, len(t.infos))
	for q, query := range t.queries {
		estimators[q] = t.codebook.Estimator(query)
		for place, match := range t.matches[q][:pageDepth] {
			inList[match.list] = append(inList[match.list], q*pageDepth+place)
		}
	}
	estimates := make([]estimateParts, len(t.queries)*pageDepth)
	return estimates, eachList(ctx, upTo(len(t.infos)), t.codes, func(list int32, codes *postings) {
		for _, i := range inList[list] {
			q := i / pageDepth
			alongCentre := t.infos[list].alongCentre(vector.Dot(t.queries[q], t.centres.Row(int(list))))
			estimates[i] = estimateParts{alongCentre, int(estimators[q].Of(codes.values, int(t.matches[q][i%pageDepth].place)))}
		}
	})
}

func (t *trial) shareRead(reach int) float64 {
	read, dots := 0, make([]int32, len(t.infos))
	for q, query := range t.queries {
		vector.Dots(query, t.centres.Rows, dots)
		for _, list := range vector.Above(nil, dots, int32(t.expectedOfCentres(q, pageDepth)-reach-1)) {
			read += int(t.infos[list].Rows)
		}
	}
	return float64(read) / float64(len(t.queries)) / float64(t.size)
}

// quantile returns the least of values that a share of them do not exceed.
func quantile(values []int, share float64) int {
	return slices.Sorted(slices.Values(values))[int(share*float64(len(values)))]
}
