package duplicates

import (
	"cmp"
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/imaging/closelook"
)

// A content is no longer explored once so many looks have shown it something other
// than a copy. Large crowds, such as the frames of a time lapse, get the fewest.
const (
	mostMisses     = 8
	fewestMisses   = 2
	missesPerCrowd = 2048
)

// explore takes the close looks that tell which contents belong together, the best
// aligned pairs first. Each round looks only at a spanning forest, because pairs that
// copies already connect need no look. It returns how many pairs it had to leave.
func (g *grouper) explore(ctx context.Context, aligned []scoredPair) (left int, _ error) {
	slices.SortFunc(aligned, func(p, q scoredPair) int {
		return cmp.Or(cmp.Compare(q.score, p.score), cmp.Compare(p.a.place, q.a.place), cmp.Compare(p.b.place, q.b.place))
	})
	crowds := newDisjointSets(len(g.contents))
	for _, p := range aligned {
		crowds.join(p.a.place, p.b.place)
	}
	misses := make([]int, len(g.contents))
	exhausted := func(c *content) bool {
		return misses[c.place] >= min(max(missesPerCrowd/crowds.sizeOf(c.place), fewestMisses), mostMisses)
	}

	copies := newDisjointSets(len(g.contents))
	for {
		var wanted []contentPair
		forest := slices.Clone(copies)
		left = 0
		for _, p := range aligned {
			switch {
			case g.examined(p.a, p.b) || copies.root(p.a.place) == copies.root(p.b.place):
			case exhausted(p.a) && exhausted(p.b):
				left++
			case forest.join(p.a.place, p.b.place):
				wanted = append(wanted, p.contentPair)
			}
		}
		if len(wanted) == 0 {
			return left, nil
		}
		if err := g.examine(ctx, wanted); err != nil {
			return 0, err
		}
		for _, p := range wanted {
			if g.looks[p].Relation == closelook.Copy {
				copies.join(p.a.place, p.b.place)
			} else {
				misses[p.a.place]++
				misses[p.b.place]++
			}
		}
	}
}
