package rank

import (
	"context"
	"iter"
	"slices"

	"github.com/nearset-search/nearset/internal/base/bitset"
	"github.com/nearset-search/nearset/internal/store/index"
)

// Range is the rows From ≤ row < To.
type Range struct {
	From int `json:"from"`
	To   int `json:"to"`
}

// Len is the number of rows.
func (r Range) Len() int { return r.To - r.From }

// Split cuts the range into parts of at most size rows.
func (r Range) Split(size int) (parts []Range) {
	for from := r.From; from < r.To; from += size {
		parts = append(parts, Range{From: from, To: min(from+size, r.To)})
	}
	return parts
}

// Rows is the rows to rank: those of a range that pass a filter.
type Rows struct {
	Range
	Only bitset.Set // or nil, if all of them pass
}

// All returns every row of a snapshot.
func All(snapshot *index.Snapshot) Rows { return Rows{Range: Range{To: snapshot.Len()}} }

// Len is the number of rows that pass.
func (r Rows) Len() int {
	if r.Only == nil {
		return r.Range.Len()
	}
	return r.Only.Count(r.From, r.To)
}

func (r Rows) has(row int) bool {
	return row >= r.From && row < r.To && (r.Only == nil || r.Only.Has(row))
}

// sparseShare is one in how many rows must be wanted, for a pass over all the
// signatures to be quicker than finding each.
const sparseShare = 64

// span is the signatures of consecutive rows: within one of a snapshot's spans, or a lone one.
type span struct {
	Range
	within index.Span
	lone   []byte
}

func (s span) at(row int) []byte {
	if s.lone != nil {
		return s.lone
	}
	return s.within.At(row - s.within.First)
}

// packed returns the signatures end to end. They must all have one length.
func (s span) packed(length int) []byte {
	if s.lone != nil {
		return s.lone
	}
	return s.within.Packed()[(s.From-s.within.First)*length:][:s.Len()*length]
}

// spans yields the signatures of rows, in order.
func (r Ranker) spans(ctx context.Context, rows Rows) iter.Seq2[span, error] {
	if rows.Len()*sparseShare < rows.Range.Len() {
		return r.loneSpans(ctx, rows)
	}
	return func(yield func(span, error) bool) {
		for within, err := range r.Snapshot.Signatures(ctx, r.Measure.Column, rows.From, rows.To) {
			if err != nil {
				yield(span{}, err)
				return
			}
			whole := Range{within.First, within.First + within.Len()}
			if rows.Only == nil {
				if !yield(span{Range: whole, within: within}, nil) {
					return
				}
				continue
			}
			for from, to := range rows.Only.Runs(whole.From, whole.To) {
				if !yield(span{Range: Range{from, to}, within: within}, nil) {
					return
				}
			}
		}
	}
}

// loneSpans is spans for so few rows that it reads only theirs.
func (r Ranker) loneSpans(ctx context.Context, rows Rows) iter.Seq2[span, error] {
	const rowsAtOnce = 1024
	var wanted []int
	for from, to := range rows.Only.Runs(rows.From, rows.To) {
		for row := from; row < to; row++ {
			wanted = append(wanted, row)
		}
	}
	return func(yield func(span, error) bool) {
		for some := range slices.Chunk(wanted, rowsAtOnce) {
			signatures, err := r.Snapshot.SignaturesAt(ctx, r.Measure.Column, some)
			if err != nil {
				yield(span{}, err)
				return
			}
			for i, row := range some {
				if signatures[i] != nil && !yield(span{Range: Range{row, row + 1}, lone: signatures[i]}, nil) {
					return
				}
			}
		}
	}
}
