package audit

import (
	"context"
	"math"

	"github.com/nearset-search/nearset/internal/base/vector"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/engine/rank"
	"github.com/nearset-search/nearset/internal/job/intermediate"
	"github.com/nearset-search/nearset/internal/job/runner"
	"github.com/nearset-search/nearset/internal/store/index"
)

const (
	// neighbourhood is how many images judge one. A few more are found, since its twins do not count.
	neighbourhood = 20
	searched      = neighbourhood + 4

	// A neighbour with this cosine is all but the same picture, and so no second opinion.
	twinCosine = 0.985

	// One of the first few neighbours may be a copy if it is this much nearer than most of them.
	copyPlaces        = 3
	copyDistanceShare = 0.5

	bandRows = 4096
)

// band is some rows to find the neighbours of. Its result holds searched of them for each row.
type band struct {
	intermediate.Folder
	Collection string     `json:"collection"`
	Manifest   string     `json:"manifest"`
	Method     string     `json:"method"`
	Rows       rank.Range `json:"rows"`
}

// neighbour is a row plus one in the upper half, and its cosine in the lower. Zero is none.
type neighbour = uint64

func packNeighbour(row int, cosine float32) neighbour {
	return neighbour(row+1)<<32 | neighbour(math.Float32bits(cosine))
}

func unpackNeighbour(n neighbour) (row int32, cosine float32) {
	return int32(n>>32) - 1, math.Float32frombits(uint32(n))
}

func bandsOf(run *runner.Run, snapshot *index.Snapshot, m measure.Measure) (bands []band) {
	for _, rows := range rank.All(snapshot).Split(bandRows) {
		bands = append(bands, band{intermediate.FolderOf(run), snapshot.Collection(), snapshot.Name, m.Column.Method, rows})
	}
	return bands
}

func (h *handlers) searchBands(ctx context.Context, run *runner.Run, bands []band) error {
	orders := make([]intermediate.Order[band], len(bands))
	for i, b := range bands {
		orders[i] = intermediate.Order[band]{Input: b, Units: b.Rows.Len()}
	}
	return h.neighbours.MakeAll(ctx, run, "finding neighbours", orders)
}

func (h *handlers) findNeighbours(ctx context.Context, b band) ([]neighbour, error) {
	snapshot, err := h.Indexes.Of(b.Collection).SnapshotAt(ctx, b.Manifest)
	if err != nil {
		return nil, err
	}
	m, err := measure.Choose(ctx, snapshot.Index(), snapshot.Manifest, b.Method, nil)
	if err != nil {
		return nil, err
	}
	rows := make([]int, b.Rows.Len())
	for i := range rows {
		rows[i] = b.Rows.From + i
	}
	ranker, err := rank.New(snapshot, m, h.Budget).WithLists(ctx)
	if err != nil {
		return nil, err
	}
	queries, err := ranker.Queries(ctx, rows)
	if err != nil {
		return nil, err
	}

	neighbours := make([]neighbour, len(rows)*searched)
	return neighbours, h.Budget.Compute(ctx, ranker.BatchBytes(len(rows)), func(ctx context.Context) error {
		best, err := ranker.Best(ctx, queries, rank.All(snapshot), searched)
		if err != nil {
			return err
		}
		// Cosines, unlike scores, mean the same for every method.
		return ranker.VisitSignatures(ctx, best, func(i int, signatures [][]byte) error {
			for place, hit := range best[i] {
				neighbours[i*searched+place] = packNeighbour(hit.Row, cosine(queries[i].Signature, signatures[place]))
			}
			return nil
		})
	})
}

func cosine(a, b []byte) float32 {
	energy := float64(vector.Dot(a, a)) * float64(vector.Dot(b, b))
	return float32(float64(vector.Dot(a, b)) / math.Sqrt(max(energy, 1)))
}

// graph is each row's nearest rows, nearest first.
type graph []node

type node struct {
	others      []int32 // without its twins
	maybeCopies []int32

	// closeness is the mean cosine with others, less the nearest few, which may be
	// strays of its own kind. It is NaN if there are too few to tell.
	closeness float32
}

func (h *handlers) readGraph(ctx context.Context, size int, bands []band) (graph, error) {
	// In a small collection, a neighbourhood must not reach across all its subjects.
	reach := min(neighbourhood, max(5, size/20))
	g := make(graph, size)
	for _, b := range bands {
		neighbours, err := h.neighbours.Read(ctx, b)
		if err != nil {
			return nil, err
		}
		for i := range b.Rows.Len() {
			g[b.Rows.From+i] = newNode(neighbours[i*searched:][:searched], reach)
		}
	}
	return g, nil
}

func newNode(neighbours []neighbour, reach int) node {
	n := node{others: make([]int32, 0, neighbourhood)}
	var sum, count float32
	for _, packed := range neighbours {
		row, cosine := unpackNeighbour(packed)
		switch place := len(n.others); {
		case row < 0:
		case cosine >= twinCosine:
		case place < neighbourhood:
			n.others = append(n.others, row)
			if place >= reach/4 && place < reach {
				sum += cosine
				count++
			}
		}
	}
	n.closeness = sum / count
	for place, packed := range neighbours {
		row, cosine := unpackNeighbour(packed)
		standsOut := place < copyPlaces && 1-cosine < copyDistanceShare*(1-n.closeness)
		if row >= 0 && (cosine >= twinCosine || standsOut) {
			n.maybeCopies = append(n.maybeCopies, row)
		}
	}
	return n
}
