package evaluation

import (
	"context"

	"github.com/nearset-search/nearset/internal/engine/rank"
	"github.com/nearset-search/nearset/internal/feature/matrix"
	"github.com/nearset-search/nearset/internal/store/document"
)

// ranking is some rows to use as queries. Its result is a row of measures for each.
type ranking struct {
	matrix.Grid
	Band    matrix.Band `json:"band"`
	Classes string      `json:"classes"` // a key in the store
	Cutoffs cutoffs     `json:"cutoffs"`
}

func (e *evaluator) rank(ctx context.Context, input ranking) (measures []float64, err error) {
	classOf, err := document.Read[[]int32](ctx, e.Store, input.Classes)
	if err != nil {
		return nil, err
	}
	ranker, err := e.matrices.Ranker(ctx, input.Grid)
	if err != nil {
		return nil, err
	}
	queries, err := ranker.Queries(ctx, input.Band.Only)
	if err != nil {
		return nil, err
	}
	sorter := ranker.Sorter()
	err = e.matrices.EachRow(ctx, input.Grid, input.Band, func(ctx context.Context, i int, cells []matrix.Cell) error {
		hits, err := sorter.Sort(ctx, queries[i], func(row int) rank.Hit { return matrix.HitOf(row, cells[row]) })
		if err != nil {
			return err
		}
		if err := ranker.Rerank(ctx, queries[i], hits); err != nil {
			return err
		}
		measures = append(measures, judge(hits, classOf, classOf[input.Band.Only[i]], input.Cutoffs)...)
		return nil
	})
	return measures, err
}

func judge(hits []rank.Hit, classOf []int32, class int32, depths cutoffs) []float64 {
	var ranks []int
	estimated := 0
	for i, hit := range hits {
		if classOf[hit.Row] == class {
			ranks = append(ranks, i+1)
		}
		if hit.Estimated {
			estimated++
		}
	}
	row := depths.measure(ranks, len(hits))
	row[atEstimated] = float64(estimated)
	return row
}
