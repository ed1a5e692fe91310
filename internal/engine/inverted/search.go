package inverted

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/nearset-search/nearset/internal/base/vector"
	"github.com/nearset-search/nearset/internal/store/index"
)

// Searcher finds the largest dot products in a snapshot: through the lists of the layers
// that have them, and by reading all of the others. It is safe for concurrent use.
type Searcher struct {
	snapshot   *index.Snapshot
	column     string
	dimensions int
	layers     []searchedLayer

	// Recall is the lowest that any layer's lists were measured to have.
	Recall float64

	// Reads is about how many vectors an unfiltered query reads.
	Reads int
}

type searchedLayer struct {
	objects  []index.Ref // or none, if it has no lists
	optimism float32
}

// Open returns the searcher of a column of vectors, or nil if it has no lists.
func Open(ctx context.Context, snapshot *index.Snapshot, column string, dimensions int) (*Searcher, error) {
	if len(snapshot.Derived) == 0 {
		return nil, nil
	}
	const layerBytes = 1 << 10
	key := fmt.Sprint("searcher ", snapshot.Collection(), " ", snapshot.Name, " ", column)
	s, err := index.Cached(ctx, snapshot.Index(), key, layerBytes*int64(len(snapshot.Layers)), func() (Searcher, error) {
		s := Searcher{column: column, dimensions: dimensions, Recall: math.Inf(1)}
		for _, layer := range snapshot.Layers {
			derived, d, current := find(snapshot.Manifest, layer, column)
			if !current || len(derived.Objects) == 0 {
				s.layers = append(s.layers, searchedLayer{})
				s.Reads += rowsIn(layer, column)
				continue
			}
			s.layers = append(s.layers, searchedLayer{derived.Objects, d.Optimism})
			s.Reads += int(d.Share * float64(rowsIn(layer, column)))
			s.Recall = min(s.Recall, d.Recall)
		}
		return s, nil
	})
	if err != nil || math.IsInf(s.Recall, 1) {
		return nil, err
	}
	s.snapshot = snapshot // which the cached copy would keep alive
	return &s, nil
}

// PayForOneQuery reports whether lists are quicker than a scan, for a lone query that
// wants its best depth of so many rows. It shares their overhead with no other query, and
// that grows with the depth: a re-ranker's pool of 200 breaks even at 100,000 rows.
func PayForOneQuery(rows, depth int) bool {
	const depthAtMinRows = 80
	return rows*depthAtMinRows >= MinRows*min(depth, slices.Max(tunedDepths))
}

// Share is about the share of a column's vectors that a query reads.
func Share(m index.Manifest, column string) float64 {
	share := 1.0
	for _, derived := range m.Derived {
		var d details
		// The oldest layer has most of the rows.
		if derived.Kind == kind && derived.Column == column && derived.Layer == m.Tables[0].Layer && len(derived.Objects) > 0 && json.Unmarshal(derived.Details, &d) == nil {
			share = d.Share
		}
	}
	return share
}

// rowsIn counts the entries of the segments that have a column.
func rowsIn(layer index.Layer, column string) (rows int) {
	for _, segment := range layer {
		if _, stored := segment.Columns[column]; stored {
			rows += segment.Rows
		}
	}
	return rows
}

// LargestDots returns up to keep rows for each of queries, which lie end to end. The first
// depth of them are nearly all of the true ones. admit is asked about every row that may
// be returned, and is shown its vector.
func (s *Searcher) LargestDots(ctx context.Context, queries []byte, depth, keep int, admit func(row int, stored []byte) bool) ([][]vector.Hit, error) {
	depth = max(depth, tunedDepths[0])
	best := vector.NewSelective(queries, s.dimensions, max(keep, depth))
	for number, layer := range s.layers {
		rowOf := func(position int, stored []byte) int32 {
			if row, live := s.snapshot.RowOf(number, position); live && admit(row, stored) {
				return int32(row)
			}
			return vector.NoRow
		}
		if layer.objects == nil {
			if err := scanLayer(ctx, s.snapshot.Index(), s.snapshot.Layers[number], s.column, best, rowOf); err != nil {
				return nil, err
			}
			continue
		}
		lists, err := openLists(ctx, s.snapshot.Index(), layer.objects, s.dimensions)
		if err != nil {
			return nil, err
		}
		p := probe{layerLists: lists, optimism: layer.optimism, queries: queries, best: best, depth: depth, rowOf: rowOf}
		if err := p.run(ctx); err != nil {
			return nil, err
		}
	}
	return best.Hits(), nil
}

// scanLayer offers all of a layer's vectors to all the queries.
func scanLayer(ctx context.Context, x index.Index, layer index.Layer, column string, best *vector.Selective, rowOf func(position int, stored []byte) int32) error {
	everyQuery := make([]int32, best.Len())
	for i := range everyQuery {
		everyQuery[i] = int32(i)
	}
	for span, err := range x.LayerValues(ctx, layer, column) {
		if err != nil {
			return err
		}
		best.Scan(everyQuery, span.Packed(), func(i int) int32 { return rowOf(span.First+i, span.At(i)) })
	}
	return ctx.Err()
}
