package vector

import "slices"

// Best keeps the k rows nearest to one query. It is not safe for concurrent use.
type Best struct {
	query []byte
	best  shortlists
}

// NewBest starts a search for the k rows with the largest dot products.
func NewBest(query []byte, k int) *Best { return &Best{query: query, best: newShortlists(1, k)} }

// Scan considers a block of rows, numbered from firstRow. Blocks may come in any order.
func (b *Best) Scan(rows []byte, firstRow int32) {
	const rowsAtOnce = 128
	var room, places [rowsAtOnce]int32
	for some := range slices.Chunk(rows, len(room)*len(b.query)) {
		products := room[:countRows(some, len(b.query))]
		dots(b.query, some, products)
		for _, i := range Above(places[:0], products, b.best.bars[0]) {
			if b.best.lists[0].offer(RankOf(firstRow+i, products[i])) {
				b.best.makeRoom(0)
			}
		}
		firstRow += int32(len(products))
	}
}

// Hits returns the best rows so far, best first, with ties going to the lower row.
func (b *Best) Hits() []Hit { return b.best.hits()[0] }
