package rank

import (
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/base/vector"
)

// An upper layer of scattered keys cuts the rows into spans of a few, and the kernels are
// slow to start. So a lone query scans each layer whole, and a batch copies spans together.

// largestDotsByLayer is largestDotsAmong for all of the snapshot's rows. It scans hidden
// entries too, and drops them afterwards.
func (r Ranker) largestDotsByLayer(ctx context.Context, queries []byte, keep int) ([][]vector.Hit, error) {
	starts := r.layerStarts()
	for withSpare := keep + keep/2; ; withSpare *= widening {
		largest, err := largestDotsAmong(ctx, queries, r.Measure.VectorLength(), r.layerVectors(starts), withSpare)
		if err != nil {
			return nil, err
		}
		enough := true
		for i, hits := range largest {
			largest[i] = r.liveRows(hits, starts, keep)
			if len(largest[i]) < keep && len(hits) == withSpare {
				enough = false
			}
		}
		if enough {
			return largest, nil
		}
	}
}

// layerStarts numbers the entries through all the layers, and returns each layer's first number.
func (r Ranker) layerStarts() (starts []int) {
	entries := 0
	for _, layer := range r.Snapshot.Layers {
		starts = append(starts, entries)
		for _, segment := range layer {
			entries += segment.Rows
		}
	}
	return starts
}

func (r Ranker) layerVectors(starts []int) vectorBlocks {
	return func(ctx context.Context, scan func(packed []byte, first int32)) error {
		for i, layer := range r.Snapshot.Layers {
			for span, err := range r.Snapshot.Index().LayerValues(ctx, layer, r.Measure.Column.ID) {
				if err != nil {
					return err
				}
				scan(span.Packed(), int32(starts[i]+span.First))
			}
		}
		return ctx.Err()
	}
}

// liveRows turns hits of entries into up to keep hits of rows, in place.
func (r Ranker) liveRows(entries []vector.Hit, starts []int, keep int) []vector.Hit {
	rows := entries[:0]
	for _, hit := range entries {
		begun, _ := slices.BinarySearch(starts, int(hit.Row)+1)
		layer := begun - 1
		if row, live := r.Snapshot.RowOf(layer, int(hit.Row)-starts[layer]); live {
			rows = append(rows, vector.Hit{Row: int32(row), Dot: hit.Dot})
		}
		if len(rows) == keep {
			break
		}
	}
	return rows
}

// joined returns the same vectors, with consecutive short blocks copied into longer ones.
func (v vectorBlocks) joined(dimensions int) vectorBlocks {
	const shortRows, joinedRows = 64, 1024
	return func(ctx context.Context, scan func(packed []byte, firstRow int32)) error {
		var pending []byte
		var first int32
		err := v(ctx, func(packed []byte, firstRow int32) {
			if len(packed) >= shortRows*dimensions {
				scan(packed, firstRow)
				return
			}
			if count := int32(len(pending) / dimensions); firstRow != first+count || count >= joinedRows {
				scan(pending, first)
				pending = pending[:0]
				first = firstRow
			}
			pending = append(pending, packed...)
		})
		scan(pending, first)
		return err
	}
}
