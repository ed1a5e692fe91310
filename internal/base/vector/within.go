package vector

import (
	"math"
	"slices"
)

// pilotShare is one in how many rows a pilot search looks at.
const pilotShare = 24

// NearestWithin returns the k other rows nearest to each of rows. It multiplies
// each pair once, and so takes about half as long as Nearest.
func NearestWithin(rows []byte, dims, k int) [][]Hit {
	count := countRows(rows, dims)
	k = min(max(k, 0), max(count-1, 0))
	b := NewBatch(rows, dims, k)
	if k >= pilotShare && count >= 4*pilotShare*k {
		b.guessBars(rows)
	}
	b.scanPairs(rows)
	hits := b.Hits()

	// A list is short, and only then wrong, where the guess was too high.
	var missed []int
	var queries []byte
	for row := range hits {
		if len(hits[row]) < k {
			missed, queries = append(missed, row), append(queries, rows[row*dims:][:dims]...)
		}
	}
	for i, again := range Nearest(queries, rows, dims, k+1) {
		hits[missed[i]] = slices.DeleteFunc(again, func(h Hit) bool { return int(h.Row) == missed[i] })[:k]
	}
	return hits
}

// guessBars starts each list at a bar that k rows are very likely to pass, judging
// by a sample. Long lists would otherwise cost more to keep than the products to make.
func (b *Batch) guessBars(rows []byte) {
	var sample []byte
	for block := 0; block+pilotShare <= len(rows)/b.dims; block += pilotShare {
		// The offset varies, so that rows that repeat with some period are sampled fairly.
		row := block + int(uint32(block)*0x9e3779b1>>16)%pilotShare
		sample = append(sample, rows[row*b.dims:][:b.dims]...)
	}
	// The number of a row's k best that are in the sample is about Poisson.
	expected := float64(b.best.k) / pilotShare
	pilot := *b
	pilot.best = newShortlists(len(b.best.lists), int(expected+2.5*math.Sqrt(expected))+2)
	pilot.Scan(sample, 0)
	for query, list := range pilot.best.lists {
		kept := keepBest(list.ranks, pilot.best.k, 0)
		b.best.raise(query, rankOf(math.MaxInt32, kept[len(kept)-1].hit().Dot))
	}
}

// scanPairs offers every pair of the batch's own rows to both its members.
func (b *Batch) scanPairs(rows []byte) {
	for start := 0; start < len(b.best.lists); start += chunkRows {
		end := min(start+chunkRows, len(b.best.lists))
		b.chunk.load(rows[start*b.dims:end*b.dims], b.dims)
		multiply := func(first, from, to int) {
			tile(b.queries[first/lanes], b.chunk.part(from-start, to-start), b.dots, lanes)
		}
		for first := start; first < end; first += lanes {
			size := min(lanes, end-first)
			multiply(first, first, first+size)
			for self := range size {
				b.dots[self*lanes+self] = noBar
			}
			b.offerToQueries(first, int32(first), size)
		}
		// Rows that lie close tend to be alike, so taking them first raises the bars early.
		for first := (end - 1) / lanes * lanes; first >= 0; first -= lanes {
			for from := max(start, first+lanes); from < end; from += tileRows {
				to := min(from+tileRows, end)
				multiply(first, from, to)
				b.offerBothWays(first, from, to)
			}
		}
	}
}

// offerBothWays is offerToQueries for rows that are queries too, and get the same hits back.
func (b *Batch) offerBothWays(firstQuery, from, to int) {
	count := sift(b.dots, b.best.bars[firstQuery:], b.best.bars[from:to], b.passed)
	for _, at := range b.passed[:count] {
		query, row, dot := firstQuery+int(at%lanes), from+int(at/lanes), b.dots[at]
		if b.best.lists[query].offer(rankOf(int32(row), dot)) {
			b.best.makeRoom(query)
		}
		if b.best.lists[row].offer(rankOf(int32(query), dot)) {
			b.best.makeRoom(row)
		}
	}
}
