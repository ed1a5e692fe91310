package quantiser

import (
	"math"
	"math/bits"
	"slices"

	"github.com/nearset-search/nearset/internal/base/vector"
)

// Estimator estimates one query's dot products. It is not safe for concurrent use.
type Estimator struct {
	// tables has, for each part and word, the product with the query, less the part's least,
	// in steps. An estimate is offset + step × the sum of a code's entries.
	tables       []byte
	offset, step int

	expected [][]byte // what is yet to be fetched
	sums     []uint16
	above    []uint64
}

// Estimator prepares a query.
func (c Codebook) Estimator(query []byte) *Estimator {
	parts := c.parts()
	e := &Estimator{tables: make([]byte, parts*Words)}
	products, widest := make([][Words]int32, parts), int32(1)
	for part := range products {
		ofPart := &products[part]
		for d := part; d < len(query); d += 2 * parts {
			first, second := signed(query[d]), signed(query[d+parts])
			ofFirst, ofSecond := c.line(d), c.line(d+parts)
			for word := range ofPart {
				ofPart[word] += first*signed(ofFirst[word]) + second*signed(ofSecond[word])
			}
		}
		widest = max(widest, slices.Max(ofPart[:])-slices.Min(ofPart[:]))
	}
	// Two entries fit a byte, and the sum of all fits 15 bits.
	levels := min(math.MaxInt8, math.MaxInt16/parts)
	e.step = (int(widest) + levels - 1) / levels
	const fractionBits = 32
	perStep := 1 << fractionBits / int64(e.step)
	for part := range products {
		least := slices.Min(products[part][:])
		e.offset += int(least)
		for word, product := range &products[part] {
			e.tables[part*Words+word] = byte((int64(product-least)*perStep + 1<<(fractionBits-1)) >> fractionBits)
		}
	}
	return e
}

// leadBytes is how far ahead of its scan an estimator has the processor fetch codes.
const leadBytes = 16 << 10

// Expect tells the estimator the codes that the next calls of Above will have, in order. Short
// runs of codes that lie apart are then scanned as fast as one long one. It uses up the list.
func (e *Estimator) Expect(codes [][]byte) {
	e.expected = codes
	for lead := leadBytes; lead > 0 && len(e.expected) > 0; {
		lead -= len(e.takeExpected(lead))
	}
}

// takeExpected returns the next of the expected bytes, up to so many.
func (e *Estimator) takeExpected(most int) []byte {
	size := min(most, len(e.expected[0]))
	taken := e.expected[0][:size]
	e.expected[0] = e.expected[0][size:]
	if len(e.expected[0]) == 0 {
		e.expected = e.expected[1:]
	}
	return taken
}

// Above appends to hits those of the coded rows whose estimates are above bar.
func (e *Estimator) Above(hits []vector.Hit, codes []byte, rows, bar int) []vector.Hit {
	blocks := blocksOf(rows)
	sumBar := -1
	if bar >= e.offset {
		sumBar = min((bar-e.offset)/e.step, math.MaxInt16)
	}
	e.sums = slices.Grow(e.sums[:0], blocks*blockRows)[:blocks*blockRows]
	e.above = slices.Grow(e.above[:0], blocks)[:blocks]
	blockBytes := blockBytesFor(e.tables)
	for from := 0; from < blocks; {
		rest := codes[from*blockBytes : blocks*blockBytes]
		ahead := rest
		if len(e.expected) > 0 {
			ahead = e.takeExpected(len(rest))
		}
		if len(ahead) == 0 {
			continue
		}
		to := from + max(1, len(ahead)/blockBytes)
		sumCodes(e.tables, rest, ahead, sumBar, e.sums[from*blockRows:to*blockRows], e.above[from:to])
		from = to
	}
	for block, marks := range e.above {
		for ; marks != 0; marks &= marks - 1 {
			if row := block*blockRows + bits.TrailingZeros64(marks); row < rows {
				hits = append(hits, vector.Hit{Row: int32(row), Dot: int32(e.offset + e.step*int(e.sums[row]))})
			}
		}
	}
	return hits
}

// Of returns the estimate of one of the coded rows.
func (e *Estimator) Of(codes []byte, row int) int32 {
	return int32(e.offset + e.step*sumOf(e.tables, codes, row))
}
