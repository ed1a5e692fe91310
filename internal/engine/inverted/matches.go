package inverted

import "github.com/nearset-search/nearset/internal/base/vector"

// leaders follows the count largest of some dot products, which it numbers as it takes them.
type leaders struct {
	count int
	bar   int32 // the least of them when it was last raised
	ranks []vector.Rank
	taken int32
}

func (l *leaders) offer(dot int32) (taken bool) {
	if dot <= l.bar {
		return false
	}
	l.ranks = append(l.ranks, vector.RankOf(l.taken, dot))
	l.taken++
	if len(l.ranks) > l.count+l.count/2 {
		l.raiseBar()
	}
	return true
}

func (l *leaders) raiseBar() {
	if len(l.ranks) > l.count || len(l.ranks) == l.count && l.bar == noBar {
		l.ranks = vector.KeepBest(l.ranks, l.count)
		l.bar = l.ranks[l.count-1].Hit().Dot
	}
}

// Match is a row that a query found, and its vector.
type Match struct {
	vector.Hit
	Vector []byte
}

// matches keeps one query's best rows.
type matches struct {
	query   []byte
	leaders leaders
	taken   []Match // by the leaders' numbers
}

func (m *matches) offer(match Match) {
	if m.leaders.offer(match.Dot) {
		m.taken = append(m.taken, match)
	}
}

// scan offers vectors, which lie end to end. rowOf numbers them, or returns vector.NoRow.
func (m *matches) scan(vectors []byte, rowOf func(i int) int32) {
	var dots, places [64]int32
	dims := len(m.query)
	for first := 0; first*dims < len(vectors); first += len(dots) {
		some := vectors[first*dims : min((first+len(dots))*dims, len(vectors))]
		vector.Dots(m.query, some, dots[:])
		for _, i := range vector.Above(places[:0], dots[:len(some)/dims], m.leaders.bar) {
			if row := rowOf(first + int(i)); row != vector.NoRow {
				m.offer(Match{vector.Hit{Row: row, Dot: dots[i]}, some[int(i)*dims:][:dims:dims]})
			}
		}
	}
}

// bestOf returns new leaders that begin with the matches so far.
func (m *matches) bestOf(count int, room []vector.Rank) leaders {
	l := m.leaders
	l.count = count
	l.ranks = append(room[:0], l.ranks...)
	l.raiseBar()
	return l
}

func (m *matches) sorted() []Match {
	sorted := make([]Match, min(m.leaders.count, len(m.leaders.ranks)))
	vector.SortBest(m.leaders.ranks, len(sorted))
	for i := range sorted {
		sorted[i] = m.taken[m.leaders.ranks[i].Hit().Row]
	}
	return sorted
}
