package rerank

import "github.com/nearset-search/nearset/internal/base/vector"

// neighbourhoods returns N(x) for the query, which is member 0 of the
// universe, and for each of pool. All have one size. Ties go to the earlier member.
func (s *Space) neighbourhoods(query []byte, pool [][]byte) []set {
	universe := 1 + len(pool)
	size := max(1, min(s.Neighbours, universe/4))
	neighbourhoods := newSets(universe)
	rows := append(make([]byte, 0, universe*s.Length), s.Whole(query)...)
	for _, member := range pool {
		rows = append(rows, s.Whole(member)...)
	}
	for x, nearest := range vector.NearestWithin(rows, s.Length, size-1) {
		neighbourhoods[x].add(x)
		for _, hit := range nearest {
			neighbourhoods[x].add(int(hit.Row))
		}
	}
	return neighbourhoods
}

// approximate returns both approximations of every neighbourhood X. The upper one
// holds each y whose neighbourhood meets X, the lower one each y whose
// neighbourhood has at least inside members in X.
func approximate(neighbourhoods []set, inside int) (lower, upper []set) {
	lower, upper = newSets(len(neighbourhoods)), newSets(len(neighbourhoods))
	for x, ofX := range neighbourhoods {
		for y, ofY := range neighbourhoods[:x+1] {
			common := ofX.common(ofY)
			if common > 0 {
				upper[x].add(y)
				upper[y].add(x)
			}
			if common >= inside {
				lower[x].add(y)
				lower[y].add(x)
			}
		}
	}
	return lower, upper
}
