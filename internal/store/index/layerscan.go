package index

import (
	"context"
	"iter"
	"maps"
	"slices"
)

// OnlyColumn returns as much of a layer as LayerValues needs for one column.
func (l Layer) OnlyColumn(column string) Layer {
	slim := make(Layer, len(l))
	for i, segment := range l {
		slim[i] = Segment{Rows: segment.Rows, Columns: maps.Clone(segment.Columns)}
		maps.DeleteFunc(slim[i].Columns, func(id string, _ ColumnBlock) bool { return id != column })
	}
	return slim
}

// LayerValues yields the values that a layer has in a column, hidden ones too. Each span's
// First is a position in the layer.
func (x Index) LayerValues(ctx context.Context, layer Layer, column string) iter.Seq2[Span, error] {
	return func(yield func(Span, error) bool) {
		position := 0
		for segments := range slices.Chunk(layer, wholeSegments) {
			var refs []blockRef
			for _, segment := range segments {
				if ref, stored := segment.column(column); stored {
					refs = append(refs, ref)
				}
			}
			blocks, err := readBlocks(ctx, refs, x.cachedBlock)
			if err != nil {
				yield(Span{}, err)
				return
			}
			for _, segment := range segments {
				ref, stored := segment.column(column)
				block := blocks[ref.SHA256]
				span := Span{First: position, block: &block, to: segment.Rows}
				position += segment.Rows
				switch {
				case !stored:
				case ref.Width == 0: // so some values may be empty
					if !span.yieldFilled(yield) {
						return
					}
				case !yield(span, nil):
					return
				}
			}
		}
	}
}
