package vector

import "slices"

const (
	// chunkRows rows stay in the second-level cache while every panel passes over them.
	chunkRows = 1024

	// A tile is the products of tileRows rows and a panel. It stays in the first-level cache.
	tileRows = 64
)

// Batch is Best for many queries at once, at a far lower cost for each. It is not
// safe for concurrent use.
type Batch struct {
	dims    int
	queries []panel
	best    shortlists

	chunk  strip
	dots   []int32
	passed []uint16
}

// NewBatch starts a search for the k rows nearest to each of queries.
func NewBatch(queries []byte, dims, k int) *Batch {
	return &Batch{
		dims:    dims,
		queries: packAll(queries, dims),
		best:    newShortlists(len(queries)/dims, k),
		dots:    make([]int32, tileRows*lanes),
		passed:  make([]uint16, tileRows*lanes+siftSlack),
	}
}

// Scan considers a block of rows, numbered from firstRow. Blocks may come in any order.
func (b *Batch) Scan(rows []byte, firstRow int32) {
	for chunk := range slices.Chunk(rows, chunkRows*b.dims) {
		b.chunk.load(chunk, b.dims)
		for p, queries := range b.queries {
			for from := 0; from < b.chunk.len(); from += tileRows {
				to := min(from+tileRows, b.chunk.len())
				tile(queries, b.chunk.part(from, to), b.dots, lanes)
				b.offerToQueries(p*lanes, firstRow+int32(from), to-from)
			}
		}
		firstRow += int32(b.chunk.len())
	}
}

// Hits returns each query's best rows so far, ordered as by Best.
func (b *Batch) Hits() [][]Hit { return b.best.hits() }

// Nearest returns the k rows nearest to each of queries.
func Nearest(queries, rows []byte, dims, k int) [][]Hit {
	b := NewBatch(queries, dims, k)
	b.Scan(rows, 0)
	return b.Hits()
}

var noRowBars = slices.Repeat([]int32{impassable}, tileRows)

// offerToQueries offers the rows of the current tile to its queries.
func (b *Batch) offerToQueries(firstQuery int, firstRow int32, rows int) {
	count := sift(b.dots, b.best.bars[firstQuery:], noRowBars[:rows], b.passed)
	for _, at := range b.passed[:count] {
		query := firstQuery + int(at%lanes)
		if b.best.lists[query].offer(RankOf(firstRow+int32(at/lanes), b.dots[at])) {
			b.best.makeRoom(query)
		}
	}
}
