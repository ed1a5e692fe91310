package matrix

import (
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/feature/search"
	"github.com/nearset-search/nearset/internal/method"
)

// vectorLanes is how many queries the vector kernels take together.
const vectorLanes = 32

// topSearch finds each row's best cells or, with Rerank, what a query would.
type topSearch struct {
	Grid
	Top    int  `json:"top"`
	Rerank bool `json:"rerank,omitempty"`

	// Scout, if there is one, picks the Shortlist columns that a row is compared with.
	Scout     *Grid `json:"scout,omitempty"`
	Shortlist int   `json:"shortlist,omitempty"`
}

// matches is how many each row gets.
func (s topSearch) matches() int {
	if s.symmetric() {
		return min(s.Top, s.Columns.Count-1)
	}
	return min(s.Top, s.Columns.Count)
}

// depth is how many of a row's best cells its matches are chosen from.
func (s topSearch) depth(chosen measure.Measure) int {
	if s.Rerank {
		return search.Ranker{Measure: chosen}.Depth(s.Top)
	}
	return s.Top
}

// topBand is some rows to search for. Its piece is their matches, row after row.
type topBand struct {
	topSearch
	Band search.Rows `json:"band"`
}

// neighbour is a column in the upper half, and its Cell in the lower.
type neighbour = uint64

func neighbourOf(hit search.Hit) neighbour {
	return neighbour(hit.Row)<<32 | neighbour(cellOf(method.Score{Value: hit.Score, Estimated: hit.Estimated}))
}

// seeker is a band's rows, ready to rank the columns by one method.
type seeker struct {
	search.Ranker
	probes []search.Probe
}

func (e *Engine) seeker(ctx context.Context, g Grid, band search.Rows) (s seeker, err error) {
	s.Budget = e.resources.Budget
	if s.Measure, err = e.measure(ctx, g); err != nil {
		return s, err
	}
	if s.Snapshot, err = e.open(ctx, g.Columns); err != nil {
		return s, err
	}
	rows, err := e.open(ctx, g.Rows)
	if err != nil {
		return s, err
	}
	signatures, err := e.signatures(ctx, g, g.Rows, band)
	for i, signature := range signatures {
		s.probes = append(s.probes, search.Probe{Signature: signature, Digest: rows.Entry(band.From + i).Digest})
	}
	return s, err
}

// nearest returns, best first, the columns that compare best with a band's row i.
type nearest func(i int) ([]search.Hit, error)

func (e *Engine) findNeighbours(ctx context.Context, input topBand) (found []neighbour, err error) {
	s, err := e.seeker(ctx, input.Grid, input.Band)
	if err != nil {
		return nil, err
	}
	depth := input.depth(s.Measure)
	found = make([]neighbour, 0, len(s.probes)*input.matches())
	count := min(depth+1, input.Columns.Count) // one more, since a row may find itself
	rank := func(best nearest) error {
		for i, probe := range s.probes {
			hits, err := best(i)
			if err != nil {
				return err
			}
			if input.symmetric() {
				hits = slices.DeleteFunc(hits, func(hit search.Hit) bool { return hit.Row == input.Band.From+i })
			}
			if input.Rerank {
				if err := s.Finish(ctx, probe, hits[:min(len(hits), depth)]); err != nil {
					return err
				}
			}
			for _, hit := range hits[:input.matches()] {
				found = append(found, neighbourOf(hit))
			}
		}
		return nil
	}

	if input.Scout != nil {
		scout, err := e.seeker(ctx, *input.Scout, input.Band)
		if err != nil {
			return nil, err
		}
		err = e.resources.Budget.Compute(ctx, 0, func(ctx context.Context) error { return rank(s.amongShortlist(ctx, scout, input.Shortlist)) })
		return found, err
	}
	if _, ok := s.Measure.Method.(method.Embedding); ok {
		const candidateBytes = 64
		err = e.resources.Budget.Compute(ctx, candidateBytes*search.BatchCandidates, func(ctx context.Context) error {
			best, err := s.ScanVectors(ctx, s.probes, count)
			if err != nil {
				return err
			}
			return rank(func(i int) ([]search.Hit, error) { return best[i], nil })
		})
		return found, err
	}
	err = e.resources.Budget.Hold(ctx, input.BandBytes(), func(ctx context.Context) error {
		band, err := e.Cells(ctx, input.Grid, Band{Rows: input.Band})
		if err != nil {
			return err
		}
		return e.resources.Budget.Compute(ctx, 0, func(ctx context.Context) error { return rank(s.byCells(band, count)) })
	})
	return found, err
}

func (s seeker) amongShortlist(ctx context.Context, scout seeker, size int) nearest {
	return func(i int) ([]search.Hit, error) {
		hits, err := scout.Scan(ctx, scout.probes[i], search.Rows{To: s.Snapshot.Len()}, size)
		if err != nil {
			return nil, err
		}
		rows := make([]int, len(hits))
		for j, hit := range hits {
			rows[j] = hit.Row
		}
		return s.Compare(ctx, s.probes[i], rows)
	}
}

func (s seeker) byCells(band [][]Cell, count int) nearest {
	return func(i int) ([]search.Hit, error) {
		leaders := s.Leaders(s.probes[i], count)
		for column, cell := range band[i] {
			leaders.Offer(HitOf(column, cell))
		}
		return leaders.Hits(), nil
	}
}
