package index

import (
	"context"
	"iter"
)

// Span is the signatures of consecutive rows, starting with First.
type Span struct {
	First int

	block    *Block
	from, to int
}

// Len is the number of rows.
func (s Span) Len() int { return s.to - s.from }

// At returns the signature of row First+i.
func (s Span) At(i int) []byte { return s.block.At(s.from + i) }

// Packed returns all the signatures end to end.
func (s Span) Packed() []byte { return s.block.packed(s.from, s.to) }

// Signatures yields a column's signatures for from ≤ row < to, in order. It passes over
// the rows that have none.
func (s *Snapshot) Signatures(ctx context.Context, column Column, from, to int) iter.Seq2[Span, error] {
	return s.scan(ctx, blockOfColumn(column), from, to)
}

// Entries yields the images of from ≤ row < to, in order.
func (s *Snapshot) Entries(ctx context.Context, from, to int) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		for span, err := range s.scan(ctx, (*Segment).entries, from, to) {
			if err != nil {
				yield(Entry{}, err)
				return
			}
			for i := range span.Len() {
				if !yield(encodedEntry(span.At(i)).decode(), nil) {
					return
				}
			}
		}
	}
}

// Keys returns the keys of from ≤ row < to.
func (s *Snapshot) Keys(ctx context.Context, from, to int) ([]string, error) {
	keys := make([]string, 0, max(0, to-from))
	for span, err := range s.scan(ctx, (*Segment).entries, from, to) {
		if err != nil {
			return nil, err
		}
		for i := range span.Len() {
			keys = append(keys, string(encodedEntry(span.At(i)).key()))
		}
	}
	return keys, nil
}

// layerScan is where a scan is in one layer.
type layerScan struct {
	segment *Segment
	block   *Block // nil if the segment lacks the column
	sparse  bool
	ahead   map[string]Block
}

func (s *Snapshot) scan(ctx context.Context, blockOf func(*Segment) blockRef, from, to int) iter.Seq2[Span, error] {
	return func(yield func(Span, error) bool) {
		layers := make([]layerScan, len(s.stack))
		var runs []storedRun
		for row := from; row < to; runs = runs[1:] {
			if len(runs) == 0 {
				runs = s.runs.startingAt(row)
			}
			r := runs[0].within(row, to)
			layer := &layers[r.layer]
			if layer.segment != s.stack.segmentOf(r) {
				if err := s.enter(ctx, layer, r, blockOf, to); err != nil {
					yield(Span{}, err)
					return
				}
			}
			span := Span{First: row, block: layer.block, from: r.from, to: r.from + r.length}
			row += r.length
			switch {
			case layer.block == nil:
			case layer.sparse:
				if !span.yieldFilled(yield) {
					return
				}
			case !yield(span, nil):
				return
			}
		}
	}
}

// yieldFilled yields the parts of a span that have no empty value.
func (s Span) yieldFilled(yield func(Span, error) bool) bool {
	for start := 0; start < s.Len(); {
		end := start
		for end < s.Len() && len(s.At(end)) > 0 {
			end++
		}
		if end > start && !yield(Span{First: s.First + start, block: s.block, from: s.from + start, to: s.from + end}, nil) {
			return false
		}
		start = end + 1
	}
	return true
}

// enter moves a scan that ends at the row to into the segment of a run.
func (s *Snapshot) enter(ctx context.Context, layer *layerScan, r run, blockOf func(*Segment) blockRef, to int) (err error) {
	layer.segment = s.stack.segmentOf(r)
	ref := blockOf(layer.segment)
	layer.block, layer.sparse = nil, ref.Sparse
	if ref.Size == 0 {
		return nil
	}
	block, loaded := layer.ahead[ref.SHA256]
	if !loaded {
		block, loaded = s.index.blocks.Get(ref.SHA256)
	}
	if !loaded {
		following := s.stack[r.layer].segments[r.segment:s.stack.segmentsBefore(r.layer, to)]
		layer.ahead, err = readBlocks(ctx, s.readAhead(following, blockOf), s.index.cachedBlock)
		block = layer.ahead[ref.SHA256]
	}
	layer.block = &block
	return err
}

// readAhead chooses the first few blocks of some segments, to be fetched together.
func (s *Snapshot) readAhead(segments Layer, blockOf func(*Segment) blockRef) (refs []blockRef) {
	room := s.index.blocks.Capacity() / 8 / int64(len(s.stack))
	for i := range segments {
		ref := blockOf(&segments[i])
		room -= ref.Size
		if len(refs) == transfers || (len(refs) > 0 && room < 0) {
			break
		}
		if ref.Size > 0 {
			refs = append(refs, ref)
		}
	}
	return refs
}
