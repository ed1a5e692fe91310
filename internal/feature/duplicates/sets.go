package duplicates

// disjointSets is union-find over the numbers from 0. An element is the number of
// its parent or, at a root, minus the size of its set.
type disjointSets []int32

func newDisjointSets(count int) disjointSets {
	sets := make(disjointSets, count)
	for i := range sets {
		sets[i] = -1
	}
	return sets
}

func (s disjointSets) root(i int32) int32 {
	for s[i] >= 0 {
		i = s[i]
	}
	return i
}

func (s disjointSets) sizeOf(i int32) int { return int(-s[s.root(i)]) }

// join merges the sets of a and b, and reports whether they were apart.
func (s disjointSets) join(a, b int32) bool {
	larger, smaller := s.root(a), s.root(b)
	if larger == smaller {
		return false
	}
	if s.sizeOf(larger) < s.sizeOf(smaller) {
		larger, smaller = smaller, larger
	}
	s[larger] += s[smaller]
	s[smaller] = larger
	return true
}
