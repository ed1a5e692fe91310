package rank

import (
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/base/vector"
	"github.com/nearset-search/nearset/internal/method"
)

const (
	// A row whose dot product is lower than another's by one part in roundingShare
	// also scores lower. Rounding to bytes moves a score by a sixth of that at most,
	// as a standard deviation.
	roundingShare = 50

	// widening is how many times more rows a scan keeps, after one that kept too few.
	widening = 8

	// scannedPerKept rows are scanned in a few times what it takes to keep one.
	scannedPerKept = 64
)

// byDotProducts compares each query with only the rows whose dot products are, up to
// rounding, among the count largest.
func (r Ranker) byDotProducts(ctx context.Context, queries []Query, rows Rows, count int, found candidatesFunc) error {
	keep := count + 12 + count/4
	if len(queries) < batchQueries && !r.usesLists(rows) {
		// Spare rows save a second scan, which is worth more the longer the scan is.
		keep = min(max(rows.Len()/scannedPerKept, 2*keep), widening*keep)
	}
	pending := make([]int, len(queries))
	for i := range pending {
		pending[i] = i
	}
	for ; len(pending) > 0; keep *= widening {
		var overflowed []int
		for batch := range slices.Chunk(pending, max(1, BatchCandidates/keep)) {
			var packed []byte
			for _, i := range batch {
				packed = append(packed, queries[i].Signature...)
			}
			largest, err := r.largestDots(ctx, packed, rows, count, keep)
			if err != nil {
				return err
			}
			var lists []candidateList
			for j, i := range batch {
				if contenders := contenders(queries[i].Signature, largest[j], count); len(contenders) >= keep {
					overflowed = append(overflowed, i)
				} else {
					lists = append(lists, candidateList{query: i, rows: contenders})
				}
			}
			if err := r.scoreLists(ctx, queries, lists, found); err != nil {
				return err
			}
		}
		pending = overflowed
	}
	return nil
}

func (r Ranker) largestDots(ctx context.Context, queries []byte, rows Rows, count, keep int) ([][]vector.Hit, error) {
	if r.usesLists(rows) {
		return r.largestDotsInLists(ctx, queries, rows, count, keep)
	}
	lone := len(queries) < batchQueries*r.Measure.VectorLength()
	if lone && len(r.Snapshot.Layers) > 1 && rows.Len() == r.Snapshot.Len() {
		return r.largestDotsByLayer(ctx, queries, keep)
	}
	return LargestDots(ctx, queries, r.Measure.VectorLength(), r.vectors(rows), keep)
}

// contenders returns those of the largest dot products' rows that may be among the count
// best. A signature that equals the query always is, whatever its dot product.
func contenders(query []byte, largest []vector.Hit, count int) []int {
	end := min(count, len(largest))
	if end == 0 {
		return nil
	}
	least := min(largest[end-1].Dot, vector.Dot(query, query))
	least -= max(least, -least) / roundingShare
	for end < len(largest) && largest[end].Dot >= least {
		end++
	}
	rows := make([]int, end)
	for i := range rows {
		rows[i] = int(largest[i].Row)
	}
	return rows
}

// candidateList is the rows to compare with one query.
type candidateList struct {
	query int
	rows  []int
}

func (r Ranker) scoreLists(ctx context.Context, queries []Query, lists []candidateList, found candidatesFunc) (err error) {
	total := 0
	for _, list := range lists {
		total += len(list.rows)
	}
	scored := make([][]Hit, len(lists))
	if len(lists) >= batchQueries && total*sparseShare >= r.Snapshot.Len() {
		err = r.scoreInOnePass(ctx, queries, lists, total, scored)
	} else {
		for i := 0; i < len(lists) && err == nil; i++ {
			scored[i], err = r.Score(ctx, queries[lists[i].query], lists[i].rows)
		}
	}
	for i := 0; i < len(lists) && err == nil; i++ {
		err = found(lists[i].query, scored[i])
	}
	return err
}

// scoreInOnePass fills scored with each list's hits, and loads no signature twice.
func (r Ranker) scoreInOnePass(ctx context.Context, queries []Query, lists []candidateList, total int, scored [][]Hit) error {
	// The places at which a row is listed are chained from last[row]. Link 0 ends every chain.
	type link struct{ list, place, next int32 }
	last := make([]int32, r.Snapshot.Len())
	links := make([]link, 1, total+1)
	loaded := make([]method.Signature, len(lists))
	for i, list := range lists {
		loaded[i] = r.Measure.Load(queries[list.query].Signature)
		scored[i] = make([]Hit, len(list.rows))
		for place, row := range list.rows {
			links = append(links, link{int32(i), int32(place), last[row]})
			last[row] = int32(len(links) - 1)
		}
	}
	for span, err := range r.spans(ctx, All(r.Snapshot)) {
		if err != nil {
			return err
		}
		for row := span.From; row < span.To; row++ {
			at := last[row]
			if at == 0 {
				continue
			}
			signature := r.Measure.Load(span.at(row))
			for ; at != 0; at = links[at].next {
				l := links[at]
				scored[l.list][l.place] = hitOf(row, loaded[l.list].Compare(signature))
			}
		}
	}
	return nil
}
