package inverted

import (
	"context"
	"encoding/json"
	"fmt"
	"math"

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

	// reads is about how many vectors are in the lists that an unfiltered query reads.
	reads int
}

type searchedLayer struct {
	storedLists // with no objects, if it has none
	tuning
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
				s.reads += rowsIn(layer, column)
				continue
			}
			s.layers = append(s.layers, searchedLayer{newStoredLists(snapshot.Collection(), derived.Objects), d.tuning})
			s.reads += int(d.Share * float64(rowsIn(layer, column)))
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
// that grows with the depth: a re-ranker's pool of 200 breaks even at about 125,000 rows.
func PayForOneQuery(rows, depth int) bool {
	const depthAtMinRows = 80
	return rows*depthAtMinRows >= MinRows*min(depth, poolDepth)
}

// PayAmong reports whether lists are quicker than a scan of the rows that pass a filter.
// To find enough of a share p of the rows, lists are read about 1/√p times as far.
func (s *Searcher) PayAmong(passing int) bool {
	if passing == s.snapshot.Len() {
		return true
	}
	// A code has a quarter of a vector's bytes, but a filtered search reads twice as deep.
	const codeCost = 0.5
	read := float64(s.reads) * math.Sqrt(float64(s.snapshot.Len())/float64(passing))
	return codeCost*read < float64(passing)
}

// Share is about the share of a column's vectors that a query reads.
func Share(m index.Manifest, column string) float64 {
	for _, derived := range m.Derived {
		// The oldest layer has most of the rows.
		if derived.Kind != kind || derived.Column != column || derived.Layer != m.Tables[0].Layer {
			continue
		}
		var d details
		if err := json.Unmarshal(derived.Details, &d); err == nil && len(derived.Objects) > 0 {
			return d.Share
		}
	}
	return 1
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

// rowFunc returns the row of a position in a layer, or vector.NoRow if it is not to be found.
type rowFunc func(position int) int32

func (s *Searcher) rowsOfLayer(layer int, admit func(row int) bool) rowFunc {
	return func(position int) int32 {
		if row, live := s.snapshot.RowOf(layer, position); live && (admit == nil || admit(row)) {
			return int32(row)
		}
		return vector.NoRow
	}
}

// Nearest returns up to keep rows, with the largest dot product first: any, or those that pass
// admit if there is one. The first depth of them are nearly all of the true ones.
func (s *Searcher) Nearest(ctx context.Context, query []byte, depth, keep int, admit func(row int) bool) ([]Match, error) {
	depth = max(depth, pageDepth)
	keep = max(keep, depth)
	best := &matches{query: query, leaders: leaders{count: keep, bar: noBar}}
	best.taken = make([]Match, 0, min(3*keep, 1024))
	best.leaders.ranks = make([]vector.Rank, 0, min(2*keep, 1024))
	err := s.eachLayer(ctx, depth, admit, best.scan, func(layer layerSearch) error {
		return (&single{layerSearch: layer, query: query, depth: depth, best: best}).run(ctx)
	})
	return best.sorted(), err
}

// NearestOfEach is Nearest for many queries, which lie end to end, at a far lower cost for each.
// It needs no estimates, so it may find a few more of the true rows. It may leave out those
// past the first depth whose dot products are lower by a 32nd.
func (s *Searcher) NearestOfEach(ctx context.Context, queries []byte, depth, keep int, admit func(row int) bool) ([][]vector.Hit, error) {
	depth = max(depth, pageDepth)
	best := vector.NewSelective(queries, s.dimensions, max(keep, depth))
	scan := func(vectors []byte, rowOf func(i int) int32) { best.Scan(upTo(best.Len()), vectors, rowOf) }
	err := s.eachLayer(ctx, depth, admit, scan, func(layer layerSearch) error {
		return (&batch{layerSearch: layer, queries: queries, depth: depth, best: best}).run(ctx)
	})
	return best.Hits(), err
}

// layerSearch is what any search of one layer's lists needs.
type layerSearch struct {
	*layerLists
	routing routing
	stretch float64
	margin  int
	rowOf   rowFunc
}

// eachLayer searches the lists of the layers that have them, and scans all the vectors of the others.
func (s *Searcher) eachLayer(ctx context.Context, depth int, admit func(row int) bool,
	scan func(vectors []byte, rowOf func(i int) int32), search func(layerSearch) error,
) error {
	x := s.snapshot.Index()
	for number, layer := range s.layers {
		rowOf := s.rowsOfLayer(number, admit)
		if layer.objects != nil {
			lists, err := layer.open(ctx, x, s.dimensions)
			if err == nil {
				routing, margin := layer.forDepth(depth, admit != nil)
				err = search(layerSearch{lists, routing, layer.Stretch, margin, rowOf})
			}
			if err != nil {
				return err
			}
			continue
		}
		for span, err := range x.LayerValues(ctx, s.snapshot.Layers[number], s.column) {
			if err != nil {
				return err
			}
			scan(span.Packed(), func(i int) int32 { return rowOf(span.First + i) })
		}
	}
	return ctx.Err()
}

// upTo returns the numbers from 0 to below count.
func upTo(count int) []int32 {
	numbers := make([]int32, count)
	for i := range numbers {
		numbers[i] = int32(i)
	}
	return numbers
}
