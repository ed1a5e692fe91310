package rank

import (
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/base/vector"
)

// gatheredBytes bounds the vectors that one pass over a column copies out of it.
const gatheredBytes = 16 << 20

func (r Ranker) signaturesAt(ctx context.Context, rows []int) ([][]byte, error) {
	if signatures := r.found.all(rows); signatures != nil {
		return signatures, nil
	}
	return r.Snapshot.SignaturesAt(ctx, r.Measure.Column, rows)
}

// VisitSignatures calls use with the signatures of each list's hits, which it may not keep.
func (r Ranker) VisitSignatures(ctx context.Context, lists [][]Hit, use func(list int, signatures [][]byte) error) error {
	total := 0
	for _, hits := range lists {
		total += len(hits)
	}
	if r.Measure.VectorLength() > 0 && len(lists) >= batchQueries && total*sparseShare >= r.Snapshot.Len() {
		return r.withGatheredVectors(ctx, lists, use)
	}
	for list, hits := range lists {
		signatures, err := r.signaturesAt(ctx, RowsOf(hits))
		if err == nil {
			err = use(list, signatures)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// withGatheredVectors is VisitSignatures for so many hits that passes over the column are quicker.
func (r Ranker) withGatheredVectors(ctx context.Context, lists [][]Hit, use func(list int, signatures [][]byte) error) error {
	g := gathering{dimensions: r.Measure.VectorLength(), places: make([]int32, r.Snapshot.Len())}
	g.vectors = make([]byte, 0, min(gatheredBytes, len(g.places)*g.dimensions))
	var signatures [][]byte
	for list := 0; list < len(lists); {
		end := list + g.choose(lists[list:])
		if err := g.read(ctx, r); err != nil {
			return err
		}
		for ; list < end; list++ {
			signatures = signatures[:0]
			for _, hit := range lists[list] {
				signatures = append(signatures, g.at(hit.Row))
			}
			vector.Prefetch(signatures)
			if err := use(list, signatures); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// gathering is the vectors of some rows, which all have one.
type gathering struct {
	dimensions int
	places     []int32 // of each row in vectors, counted from 1, or 0 if it is not wanted
	vectors    []byte
}

// choose wants the rows of as many lists as fit, and of one at least. It returns how many.
func (g *gathering) choose(lists [][]Hit) (chosen int) {
	clear(g.places)
	count := 0
	fits := func(hits []Hit) bool { return min(count+len(hits), len(g.places))*g.dimensions <= gatheredBytes }
	for ; chosen < len(lists) && (chosen == 0 || fits(lists[chosen])); chosen++ {
		for _, hit := range lists[chosen] {
			if g.places[hit.Row] == 0 {
				count++
				g.places[hit.Row] = int32(count)
			}
		}
	}
	g.vectors = slices.Grow(g.vectors[:0], count*g.dimensions)[:count*g.dimensions]
	return chosen
}

func (g *gathering) read(ctx context.Context, r Ranker) error {
	for span, err := range r.spans(ctx, All(r.Snapshot)) {
		if err != nil {
			return err
		}
		for i, place := range g.places[span.From:span.To] {
			if place != 0 {
				copy(g.at(span.From+i), span.at(span.From+i))
			}
		}
	}
	return nil
}

func (g *gathering) at(row int) []byte {
	return g.vectors[int(g.places[row]-1)*g.dimensions:][:g.dimensions:g.dimensions]
}
