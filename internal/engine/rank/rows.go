package rank

import (
	"context"
	"iter"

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

// runs yields the ranges of consecutive rows that pass, within from ≤ row < to.
func (r Rows) runs(from, to int) iter.Seq2[int, int] {
	if r.Only == nil {
		return func(yield func(int, int) bool) { yield(from, to) }
	}
	return r.Only.Runs(from, to)
}

// sparseShare is one in how many rows must be wanted, for a pass over all the
// signatures to be quicker than finding each.
const sparseShare = 64

// span is the signatures of consecutive rows, within one of a snapshot's spans.
type span struct {
	Range
	whole index.Span
}

func (s span) at(row int) []byte { return s.whole.At(row - s.whole.First) }

// packed returns the signatures end to end. They must all have one length.
func (s span) packed(length int) []byte {
	return s.whole.Packed()[(s.From-s.whole.First)*length:][:s.Len()*length]
}

// spans yields the signatures of rows, in order.
func (r Ranker) spans(ctx context.Context, rows Rows) iter.Seq2[span, error] {
	// Few rows are read run by run, which passes over the blocks that have none.
	reads := Rows{Range: rows.Range}
	if rows.Len()*sparseShare < rows.Range.Len() {
		reads = rows
	}
	return func(yield func(span, error) bool) {
		for from, to := range reads.runs(rows.From, rows.To) {
			for whole, err := range r.Snapshot.Signatures(ctx, r.Measure.Column, from, to) {
				if err != nil {
					yield(span{}, err)
					return
				}
				for first, end := range rows.runs(whole.First, whole.First+whole.Len()) {
					if !yield(span{Range{first, end}, whole}, nil) {
						return
					}
				}
			}
		}
	}
}
