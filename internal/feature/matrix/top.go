package matrix

import (
	"context"
	"math"
	"slices"

	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/engine/rank"
	"github.com/nearset-search/nearset/internal/method"
)

// vectorLanes is how many queries the vector kernels take together.
const vectorLanes = 32

// topSearch finds each row's best cells or, with Rerank, what a query would.
type topSearch struct {
	Grid
	Top        int  `json:"top"`
	Rerank     bool `json:"rerank,omitempty"`
	Exhaustive bool `json:"exhaustive,omitempty"`

	// ShortlistGrid, if there is one, picks the Shortlist columns that a row is compared with.
	ShortlistGrid *Grid `json:"shortlist_grid,omitempty"`
	Shortlist     int   `json:"shortlist,omitempty"`
}

// matches is how many each row gets.
func (s topSearch) matches() int {
	if s.symmetric() {
		return min(s.Top, s.Columns.Count-1)
	}
	return min(s.Top, s.Columns.Count)
}

// depth is how many of a row's best cells its matches are chosen from.
func (s topSearch) depth(m measure.Measure) int {
	if s.Rerank {
		return rank.Depth(m, s.Top)
	}
	return s.Top
}

// topBand is some rows to search for. Its piece is their matches, row after row.
type topBand struct {
	topSearch
	Band rank.Range `json:"band"`
}

// neighbour is a column in the upper half, and its Cell in the lower.
type neighbour = uint64

func neighbourOf(hit rank.Hit) neighbour {
	return neighbour(hit.Row)<<32 | neighbour(cellOf(method.Score{Value: hit.Score, Estimated: hit.Estimated}))
}

// noColumn fills the list of a row that has too few matches, for want of signatures.
const noColumn = math.MaxUint32

func (e *Engine) findNeighbours(ctx context.Context, input topBand) (found []neighbour, _ error) {
	ranker, err := e.ranker(ctx, input.topSearch)
	if err != nil {
		return nil, err
	}
	if input.Width > 0 { // the reading of tiles holds its own memory
		return e.rankBand(ctx, input, ranker)
	}
	return found, e.resources.Budget.Hold(ctx, ranker.BatchBytes(input.Band.Len()), func(ctx context.Context) (err error) {
		found, err = e.rankBand(ctx, input, ranker)
		return err
	})
}

func (e *Engine) rankBand(ctx context.Context, input topBand, ranker rank.Ranker) (found []neighbour, _ error) {
	queries, err := e.queries(ctx, input)
	if err != nil {
		return nil, err
	}
	depth := min(input.depth(ranker.Measure), input.Columns.Count)
	lists, err := e.bestColumns(ctx, input, ranker, queries, depth)
	if err != nil {
		return nil, err
	}
	found = slices.Repeat([]neighbour{noColumn << 32}, len(queries)*input.matches())
	return found, e.resources.Budget.Compute(ctx, 0, func(ctx context.Context) error {
		if input.Rerank {
			if err := ranker.RerankEach(ctx, queries, lists); err != nil {
				return err
			}
		}
		for i, hits := range lists {
			for place, hit := range hits[:min(len(hits), input.matches())] {
				found[i*input.matches()+place] = neighbourOf(hit)
			}
		}
		return nil
	})
}

// bestColumns ranks the cells of stored tiles if there are any, and else searches.
func (e *Engine) bestColumns(ctx context.Context, input topBand, ranker rank.Ranker, queries []rank.Query, k int) (lists [][]rank.Hit, err error) {
	if input.Width == 0 {
		err = e.resources.Budget.Compute(ctx, 0, func(ctx context.Context) (err error) {
			lists, err = ranker.Best(ctx, queries, rank.All(ranker.Snapshot), k)
			return err
		})
		return lists, err
	}
	lists = make([][]rank.Hit, len(queries))
	return lists, e.EachRow(ctx, input.Grid, Band{Range: input.Band}, func(ctx context.Context, i int, cells []Cell) (err error) {
		leaders := ranker.Leaders(k + len(queries[i].Without))
		for column, cell := range cells {
			leaders.Offer(HitOf(column, cell))
		}
		lists[i], err = leaders.Best(ctx, queries[i], k)
		return err
	})
}

func (e *Engine) ranker(ctx context.Context, s topSearch) (rank.Ranker, error) {
	ranker, err := e.Ranker(ctx, s.Grid)
	if err != nil || s.Exhaustive {
		return ranker, err
	}
	if s.ShortlistGrid != nil {
		cheap, err := e.measure(ctx, *s.ShortlistGrid)
		if err != nil {
			return ranker, err
		}
		ranker = ranker.WithShortlist(cheap, s.Shortlist)
	}
	return ranker.WithLists(ctx)
}

// Ranker returns a ranker of a grid's columns.
func (e *Engine) Ranker(ctx context.Context, g Grid) (rank.Ranker, error) {
	chosen, err := e.measure(ctx, g)
	if err != nil {
		return rank.Ranker{}, err
	}
	columns, err := e.open(ctx, g.Columns)
	return rank.New(columns, chosen, e.resources.Budget), err
}

// queries returns a query for each row of a band.
func (e *Engine) queries(ctx context.Context, input topBand) ([]rank.Query, error) {
	rows, err := e.open(ctx, input.Rows)
	if err != nil {
		return nil, err
	}
	signatures, err := e.signatures(ctx, input.Grid, input.Rows, input.Band)
	if err != nil {
		return nil, err
	}
	queries := make([]rank.Query, 0, len(signatures))
	for entry, err := range rows.Entries(ctx, input.Band.From, input.Band.To) {
		if err != nil {
			return nil, err
		}
		query := rank.Query{Signature: signatures[len(queries)], Digest: entry.Digest}
		if input.symmetric() {
			query.Without = []int{input.Band.From + len(queries)}
		}
		queries = append(queries, query)
	}
	if input.ShortlistGrid == nil {
		return queries, nil
	}
	signatures, err = e.signatures(ctx, *input.ShortlistGrid, input.ShortlistGrid.Rows, input.Band)
	for i, signature := range signatures {
		queries[i].ShortlistSignature = signature
	}
	return queries, err
}
