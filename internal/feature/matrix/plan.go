package matrix

import (
	"context"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/engine/inverted"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/engine/rank"
	"github.com/nearset-search/nearset/internal/job/intermediate"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// generation is one published state of a collection.
type generation struct {
	collection string
	index.Manifest
}

func generationOf(s *index.Snapshot) generation { return generation{s.Collection(), s.Manifest} }

// plan is how a request is carried out. A dense one has a Top of 0.
type plan struct {
	topSearch
	cost time.Duration
}

func newPlan(ctx context.Context, indexes *index.Library, folder intermediate.Folder, rows, columns generation, request tasks.MatrixRequest) (plan, error) {
	for _, g := range []generation{rows, columns} {
		if g.Images == 0 {
			return plan{}, problem.Conflict("collection %s has no images; `nearset skipped %[1]s` lists what could not be read", g.collection)
		}
	}
	// A list of matches takes the model of the collection that is searched, as a query does.
	owner := rows
	if request.Top > 0 {
		owner = columns
	}
	choose := func(name string, params tasks.Params) (Grid, measure.Measure, error) {
		chosen, err := measure.Choose(ctx, indexes.Of(owner.collection), owner.Manifest, name, params)
		return newGrid(folder, owner.collection, chosen, rows, columns), chosen, err
	}
	grid, chosen, err := choose(request.Method, request.Params)
	if err != nil {
		return plan{}, err
	}
	if err := checkImported(grid.Column, rows, columns); err != nil {
		return plan{}, err
	}
	if request.Top == 0 {
		grid.cutTiles()
		return plan{topSearch{Grid: grid}, grid.Cost()}, checkDense(grid, request.Format)
	}

	p := plan{topSearch: topSearch{Grid: grid, Top: request.Top, Rerank: request.Rerank, Exhaustive: request.Exhaustive}}
	if matches := int64(rows.Images) * int64(p.matches()); matches > tasks.MaxNeighbours {
		return p, problem.Invalid("%d matches for each of %s images are over the limit of %s in all; use a smaller --top",
			p.matches(), humanize.Comma(int64(rows.Images)), humanize.Comma(tasks.MaxNeighbours))
	}
	if list := rank.PlanShortlist(chosen.Definition, columns.Manifest, columns.Images, p.Top); list != nil && !request.Exhaustive {
		cheapGrid, cheap, err := choose(list.Method, nil)
		if err != nil {
			return p, err
		}
		p.ShortlistGrid, p.Shortlist = &cheapGrid, list.Size
		p.cutRows(time.Duration(list.Size)*chosen.Definition.PairCost+time.Duration(columns.Images)*cheap.Definition.PairCost, rank.BatchCandidates/list.Size)
	} else if dimensions := chosen.VectorLength(); dimensions > 0 {
		const productsPerNanosecond = 256
		depth, costPerCandidate := min(p.depth(chosen), columns.Images), 100*time.Nanosecond
		if p.Rerank {
			costPerCandidate = 500 * time.Nanosecond
		}
		read := float64(columns.Images)
		if !request.Exhaustive {
			read *= inverted.Share(columns.Manifest, grid.Column.ID)
		}
		p.cutRows(time.Duration(int(read)*dimensions/productsPerNanosecond)+time.Duration(depth)*costPerCandidate, min(rank.BatchCandidates/depth, rank.BatchQueryBytes/dimensions))
	} else {
		p.cut()
		p.cost = p.Cost()
		if p.Width == 0 {
			p.Height = min(p.Height, max(1, rank.BatchCandidates/p.Top))
		}
	}
	return p, nil
}

// checkImported refuses imported vectors that one side lacks, since nothing can make them.
func checkImported(column index.Column, sides ...generation) error {
	for _, side := range sides {
		own, _ := side.Column(column.Method)
		if dimensions := measure.SpaceOf(column).Dimensions; measure.IsImported(column) && measure.SpaceOf(own).Dimensions != dimensions {
			return problem.Conflict("collection %s has no vectors of %d numbers named %s; import them into both collections", side.collection, dimensions, column.Method)
		}
	}
	return nil
}

// cutRows makes bands for a search that costs rowCost for each row, and has memory for mostRows.
func (p *plan) cutRows(rowCost time.Duration, mostRows int) {
	p.cost = time.Duration(p.Rows.Count) * rowCost
	const leastPart = 120 * time.Millisecond // a part reads every column, however few its rows
	p.Height = max(1, min(int(max(partCost(p.cost), leastPart)/rowCost), mostRows))
	if p.Height > vectorLanes {
		p.Height -= p.Height % vectorLanes
	}
}

func checkDense(g Grid, format tasks.Format) error {
	limit, cellSize := int64(tasks.MaxCells), int64(4)
	advice := "use --top"
	if format == tasks.CSV {
		limit, cellSize = tasks.MaxCSVCells, 10
		advice = "write .npy, or use --top"
	}
	if g.cells() <= limit {
		return nil
	}
	return problem.Invalid("a %d × %d matrix takes %s, and its cells are over the limit of %s; %s for each image's best matches",
		g.Rows.Count, g.Columns.Count, humanize.Bytes(uint64(g.cells()*cellSize)), humanize.Comma(limit), advice)
}
