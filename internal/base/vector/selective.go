package vector

import "slices"

// panelQueries is the number of queries from which packing rows into panels pays.
const panelQueries = 12

// NoRow stands for a row that is to be passed over.
const NoRow = -1

// unasked stands for a row whose number is not yet known.
const unasked = NoRow - 1

// Selective is Batch for queries that each need only some of the blocks. It is not safe
// for concurrent use.
type Selective struct {
	queries strip
	best    shortlists

	// The rest is reused from block to block.
	chosen  strip
	bars    []int32 // of the chosen queries
	rowOf   func(i int) int32
	numbers []int32 // of the block's rows, as far as they were asked for
	panel   panel
	dots    []int32
	passed  []uint16
	places  []int32
}

// NewSelective starts a search for the k rows nearest to each of queries.
func NewSelective(queries []byte, dims, k int) *Selective {
	s := &Selective{best: newShortlists(len(queries)/dims, k), chosen: strip{dims: dims}}
	s.queries.load(queries, dims)
	return s
}

// Scan considers a block of rows for some of the queries. rowOf numbers the block's row
// i, or returns NoRow. It is asked only about those that may be among the best.
func (s *Selective) Scan(queries []int32, rows []byte, rowOf func(i int) int32) {
	s.numbers = resized(s.numbers, countRows(rows, s.queries.dims))
	for i := range s.numbers {
		s.numbers[i] = unasked
	}
	s.rowOf = rowOf
	if len(queries) >= panelQueries {
		for some := range slices.Chunk(queries, chunkRows) {
			s.scanByPanels(some, rows)
		}
		return
	}
	s.dots = resized(s.dots, len(s.numbers))
	for _, query := range queries {
		dots(s.queries.part(int(query), int(query)+1).rows, rows, s.dots)
		s.places = Above(s.places[:0], s.dots, s.best.bars[query])
		for _, i := range s.places {
			if s.dots[i] > s.best.bars[query] { // which may have risen
				s.offer(query, int(i), s.dots[i])
			}
		}
	}
}

// offer reports whether the query's bar may have risen.
func (s *Selective) offer(query int32, i int, dot int32) bool {
	if s.numbers[i] == unasked {
		s.numbers[i] = s.rowOf(i)
	}
	if s.numbers[i] == NoRow || !s.best.lists[query].offer(RankOf(s.numbers[i], dot)) {
		return false
	}
	s.best.makeRoom(int(query))
	return true
}

var noLaneBars = slices.Repeat([]int32{impassable}, lanes)

// scanByPanels is Batch.Scan with the roles swapped: the rows are the panels, since the
// queries differ from block to block.
func (s *Selective) scanByPanels(queries []int32, rows []byte) {
	s.choose(queries)
	s.dots = resized(s.dots, tileRows*lanes)
	s.passed = resized(s.passed, tileRows*lanes+siftSlack)
	dims := s.queries.dims
	for first := 0; first < len(s.numbers); first += lanes {
		size := min(lanes, len(s.numbers)-first)
		s.panel.pack(rows[first*dims:][:size*dims], dims)
		for from := 0; from < len(queries); from += tileRows {
			to := min(from+tileRows, len(queries))
			tile(s.panel, s.chosen.part(from, to), s.dots, lanes)
			count := sift(s.dots, noLaneBars, s.bars[from:to], s.passed)
			for _, at := range s.passed[:count] {
				if place, lane := from+int(at/lanes), int(at%lanes); lane < size {
					if s.offer(queries[place], first+lane, s.dots[at]) {
						s.bars[place] = s.best.bars[queries[place]]
					}
				}
			}
		}
	}
}

// choose puts some of the queries side by side.
func (s *Selective) choose(queries []int32) {
	c := &s.chosen
	c.rows, c.sums, c.narrow, s.bars = c.rows[:0], c.sums[:0], c.narrow[:0], s.bars[:0]
	for _, query := range queries {
		c.rows = append(c.rows, s.queries.rows[int(query)*c.dims:][:c.dims]...)
		c.sums = append(c.sums, s.queries.sums[query])
		c.narrow = append(c.narrow, s.queries.narrow[query])
		s.bars = append(s.bars, s.best.bars[query])
	}
}

// Narrow returns a query's nth largest dot product so far, or the least there is if it has fewer
// rows. n is from 1 to k. From then on it passes over rows that fall short of that by a 32nd.
func (s *Selective) Narrow(query int32, n int) int32 {
	list := &s.best.lists[query]
	if len(list.ranks) < n {
		return noBar
	}
	nth := KeepBest(list.ranks, n)[n-1].Hit().Dot
	bar := max(s.best.bars[query], nth-max(nth, -nth)/32-1)
	kept := n
	for _, r := range list.ranks[n:] {
		list.ranks[kept] = r
		kept += oneIf(r.Hit().Dot > bar)
	}
	list.ranks = list.ranks[:kept]
	s.best.bars[query] = bar
	return nth
}

// Hits returns each query's best rows so far, ordered as by Best.
func (s *Selective) Hits() [][]Hit { return s.best.hits() }

// Len is the number of queries.
func (s *Selective) Len() int { return s.queries.len() }
