package evaluation

import (
	"slices"
	"sort"

	"github.com/nearset-search/nearset/tasks"
)

// recallSteps divides the precision-recall curve, which has a point more.
const recallSteps = 10

// headlineK is the depth of Retrieval.PrecisionAt20.
const headlineK = 20

// cutoffs are the depths at which precision and recall are measured.
type cutoffs []int

func cutoffsWith(k int) cutoffs {
	depths := cutoffs{1, 5, 10, headlineK, 50, 100}
	if at, found := slices.BinarySearch(depths, k); k > 0 && !found {
		depths = slices.Insert(depths, at, k)
	}
	return depths
}

// A query's measures are a row of numbers, so that they are stored and added alike:
// the following, then precision and recall at each cutoff.
const (
	atQueries = iota // 1
	atEstimated
	atAveragePrecision
	atCurve
	atCutoffs = atCurve + recallSteps + 1
)

func (c cutoffs) rowSize() int { return atCutoffs + 2*len(c) }

// measure judges a ranking of length images by the ranks, from 1 and rising, of all
// the relevant ones. Average precision is the mean of the precisions at those ranks;
// the curve is the best precision at each recall or beyond (Manning, Raghavan and
// Schütze, Introduction to Information Retrieval, §8.4).
func (c cutoffs) measure(ranks []int, length int) []float64 {
	row := make([]float64, c.rowSize())
	relevant := len(ranks)
	row[atQueries] = 1
	var sum, best float64
	for found := relevant; found > 0; found-- {
		precision := float64(found) / float64(ranks[found-1])
		sum += precision
		best = max(best, precision)
		row[atCurve+found*recallSteps/relevant] = best
	}
	for step := recallSteps - 1; step >= 0; step-- {
		row[atCurve+step] = max(row[atCurve+step], row[atCurve+step+1])
	}
	row[atAveragePrecision] = sum / float64(relevant)
	for i, k := range c {
		found := float64(sort.SearchInts(ranks, k+1))
		row[atCutoffs+2*i] = found / float64(min(k, length))
		row[atCutoffs+2*i+1] = found / float64(relevant)
	}
	return row
}

// mean reads the sum of some queries' rows.
func (c cutoffs) mean(sum []float64) tasks.Retrieval {
	queries := sum[atQueries]
	r := tasks.Retrieval{Queries: int(queries), MAP: sum[atAveragePrecision] / queries}
	for _, precision := range sum[atCurve:atCutoffs] {
		r.Curve = append(r.Curve, precision/queries)
	}
	for i, k := range c {
		r.AtK = append(r.AtK, tasks.Cutoff{K: k, Precision: sum[atCutoffs+2*i] / queries, Recall: sum[atCutoffs+2*i+1] / queries})
	}
	r.PrecisionAt20 = r.AtK[slices.Index(c, headlineK)].Precision
	return r
}
