package vector

// Hit is a row and its dot product with a query.
type Hit struct {
	Row int32
	Dot int32
}

// Rank is a Hit as one number, larger for a larger dot product and then for a lower row.
// The functions that order Ranks are quick only if no two are equal.
type Rank int64

// RankOf packs a hit.
func RankOf(row, dot int32) Rank { return Rank(dot)<<32 | Rank(^uint32(row)) }

// Hit unpacks the rank.
func (r Rank) Hit() Hit { return Hit{Row: ^int32(r), Dot: int32(r >> 32)} }

// KeepBest returns the k best of ranks, which has so many, with the worst of them last.
func KeepBest(ranks []Rank, k int) []Rank { return keepAbout(ranks, k, 0) }

// keepAbout returns the best of ranks, from k to k+slack of them, with the worst last.
func keepAbout(ranks []Rank, k, slack int) []Rank {
	for low, high := 0, len(ranks); ; {
		if sortIfShort(ranks[low:high]) {
			return ranks[:k]
		}
		kept := low + partition(ranks[low:high]) + 1
		switch {
		case kept < k:
			low = kept
		case kept > k+slack:
			high = kept - 1
		default:
			return ranks[:kept]
		}
	}
}

// SortBest moves the k best of ranks to the front, best first.
func SortBest(ranks []Rank, k int) {
	for k > 0 && len(ranks) > 1 && !sortIfShort(ranks) {
		pivot := partition(ranks)
		SortBest(ranks[:pivot], k)
		ranks, k = ranks[pivot+1:], k-pivot-1
	}
}

// partition moves the ranks that are better than a pivot before it and the others
// behind, without branching on them, and returns the pivot's position.
func partition(ranks []Rank) int {
	last := len(ranks) - 1
	a, b, c := last/4, last/2, last-last/4
	median := max(min(ranks[a], ranks[b]), min(max(ranks[a], ranks[b]), ranks[c]))
	at := a + (b-a)*oneIf(ranks[b] == median)
	at += (c - at) * oneIf(ranks[c] == median)
	ranks[at] = ranks[last]
	better := split(ranks[:last], median)
	ranks[last] = ranks[better]
	ranks[better] = median
	return better
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
