package rank

import (
	"context"
	"math"
)

// Sorter ranks every row of a snapshot from scores that are already known, in linear
// time. It is not safe for concurrent use.
type Sorter struct {
	ranker      Ranker
	tied        []Hit // every row, in the order that equal scores take
	hits, spare []Hit
}

// Sorter returns a sorter that orders rows as r does.
func (r Ranker) Sorter() *Sorter {
	n := r.Snapshot.Len()
	s := &Sorter{ranker: r, tied: make([]Hit, n), hits: make([]Hit, n), spare: make([]Hit, n)}
	for row := range s.tied {
		s.tied[row].Row = row
	}
	sortByScore(s.tied)
	return s
}

// Sort returns all the rows that a query does not leave out, best first. The next
// call overwrites them.
func (s *Sorter) Sort(ctx context.Context, query Query, hitOf func(row int) Hit) ([]Hit, error) {
	hits := s.hits[:0]
	for _, tied := range s.tied {
		if !query.leavesOut(tied.Row) {
			hits = append(hits, hitOf(tied.Row))
		}
	}
	hits = radixSort(hits, s.spare[:len(hits)])
	return hits, s.ranker.Sort(ctx, query, hits[:countPerfect(hits)])
}

// radixSort puts the best scores first and keeps equal ones in order. It returns
// one of its arguments. Scores from 0 to 1 order as their bits do, and have 30.
func radixSort(hits, spare []Hit) []Hit {
	const width, digits = 10, 1 << 10
	for shift := 0; shift < 3*width; shift += width {
		digit := func(hit Hit) uint32 { return ^math.Float32bits(hit.Score) >> shift % digits }
		var next [digits]int32
		for _, hit := range hits {
			next[digit(hit)]++
		}
		var start int32
		for d, count := range &next {
			next[d], start = start, start+count
		}
		for _, hit := range hits {
			d := digit(hit)
			spare[next[d]] = hit
			next[d]++
		}
		hits, spare = spare, hits
	}
	return hits
}
