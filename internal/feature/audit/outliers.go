package audit

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/nearset-search/nearset/internal/base/sliceutil"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

const (
	// An image's belonging is 1 if it is as close to its neighbours as is usual in the
	// collection, and 0 if it is no closer to them than two random images are.
	outlierBelonging = 0.4

	// At most one image in outlierShare is an outlier.
	outlierShare = 20

	// Fewer images than this have no usual closeness.
	fewestForOutliers = 10
)

// addCentrality adds to each row's closeness its mean cosine with the whole collection,
// less the usual one, which it returns. That tells a foreign image from a rare native one.
func addCentrality(ctx context.Context, g graph, snapshot *index.Snapshot, column index.Column, mean []float32) (randomCosine float64, _ error) {
	randomCosine = method.Length(mean) * method.Length(mean)
	for span, err := range snapshot.Signatures(ctx, column, 0, snapshot.Len()) {
		if err != nil {
			return 0, err
		}
		for i := range span.Len() {
			var meanCosine float32
			for d, value := range method.UnitLength(method.SignedValues(span.At(i))) {
				meanCosine += value * mean[d]
			}
			g[span.First+i].closeness += meanCosine - float32(randomCosine)
		}
	}
	return randomCosine, nil
}

// addOutliers adds the images that belong least: wanted of them, or if that is 0, those that stand out.
func (r *report) addOutliers(g graph, randomCosine float64, wanted int) {
	var rows []int
	var closenesses []float64
	for row, n := range g {
		if !math.IsNaN(float64(n.closeness)) && !r.blank.Has(row) {
			rows = append(rows, row)
			closenesses = append(closenesses, float64(n.closeness))
		}
	}
	if len(rows) < fewestForOutliers {
		return
	}
	// The floor matters where no image has neighbours of its own kind.
	const leastLead = 0.05
	usual := sliceutil.Percentile(closenesses, 0.5)
	lead := max(usual-randomCosine, leastLead)

	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(g[a].closeness, g[b].closeness) })
	most := cmp.Or(wanted, (len(rows)+outlierShare-1)/outlierShare)
	for _, row := range rows[:min(most, len(rows))] {
		belonging := 1 - (usual-float64(g[row].closeness))/lead
		if belonging >= outlierBelonging && wanted == 0 {
			break
		}
		// This never reaches 0 or 1, so that scores tell ranks apart.
		excess := 4 * (outlierBelonging - belonging)
		r.add(row, tasks.Finding{Kind: tasks.Outlier}, 0.5+0.5*excess/(1+math.Abs(excess)))
	}
}
