package evaluation

import (
	"context"
	"math"
	"slices"

	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/feature/matrix"
	"github.com/nearset-search/nearset/internal/feature/search"
	"github.com/nearset-search/nearset/internal/store/document"
)

// ranking is some rows to use as queries. Its piece is a row of measures for each.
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
	x, r := e.Indexes.Of(input.Owner), search.Ranker{Budget: e.Budget}
	if r.Snapshot, err = x.SnapshotAt(ctx, input.Rows.Manifest); err != nil {
		return nil, err
	}
	if r.Measure, err = measure.Of(ctx, x, input.Column); err != nil {
		return nil, err
	}
	err = e.Budget.Hold(ctx, input.BandBytes(), func(ctx context.Context) error {
		band, err := e.matrices.Cells(ctx, input.Grid, input.Band)
		if err != nil {
			return err
		}
		return e.Budget.Compute(ctx, 0, func(ctx context.Context) error {
			s := newSorter(r)
			for i, query := range input.Band.Only {
				hits, err := s.rank(ctx, query, band[i])
				if err != nil {
					return err
				}
				measures = append(measures, judge(hits, classOf, classOf[query], input.Cutoffs)...)
			}
			return nil
		})
	})
	return measures, err
}

func judge(hits []search.Hit, classOf []int32, class int32, depths cutoffs) []float64 {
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

// sorter ranks a whole collection as its Ranker would, but in linear time.
type sorter struct {
	search.Ranker
	tied        []search.Hit // every row, in the order that the Ranker gives equal scores
	hits, spare []search.Hit
}

func newSorter(r search.Ranker) *sorter {
	n := r.Snapshot.Len()
	s := &sorter{r, make([]search.Hit, n), make([]search.Hit, n), make([]search.Hit, n)}
	for row := range s.tied {
		s.tied[row].Row = row
	}
	r.Sort(search.Probe{}, s.tied)
	return s
}

// rank returns every row but the query's, best first. The next call overwrites them.
func (s *sorter) rank(ctx context.Context, query int, cells []matrix.Cell) ([]search.Hit, error) {
	probe, err := s.Probe(ctx, query)
	if err != nil {
		return nil, err
	}
	hits := s.hits[:0]
	for _, tied := range s.tied {
		if tied.Row != query {
			hits = append(hits, matrix.HitOf(tied.Row, cells[tied.Row]))
		}
	}
	hits = radixSort(hits, s.spare[:len(hits)])

	// Copies of the query's file, which win their ties, have the best score there is.
	if lower := slices.IndexFunc(hits, func(hit search.Hit) bool { return hit.Score < hits[0].Score }); lower > 0 {
		s.Sort(probe, hits[:lower])
	} else {
		s.Sort(probe, hits)
	}
	return hits, s.Finish(ctx, probe, hits)
}

// radixSort puts the best scores first and keeps equal ones in order. It returns
// one of its arguments. Scores from 0 to 1 order as their bits do, and have 30.
func radixSort(hits, spare []search.Hit) []search.Hit {
	const width, digits = 10, 1 << 10
	for shift := 0; shift < 3*width; shift += width {
		digit := func(hit search.Hit) uint32 { return ^math.Float32bits(hit.Score) >> shift % digits }
		var next [digits]int32
		for _, hit := range hits {
			next[digit(hit)]++
		}
		var start int32
		for d, count := range &next {
			next[d], start = start, start+count
		}
		for _, hit := range hits {
			d := digit(hit)
			spare[next[d]] = hit
			next[d]++
		}
		hits, spare = spare, hits
	}
	return hits
}
