package duplicates

import (
	"cmp"
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/engine/copies"
	"github.com/nearset-search/nearset/internal/imaging/closelook"
)

// These bound the close looks that find nothing, as among the frames of a time lapse.
const (
	missesPerContent = 4   // looks that show it something other than a copy
	missesPerCrowd   = 256 // fruitless looks among all that aligned pairs connect
	missesPerFind    = 4   // what each fruitful look adds to those
)

// account counts the misses of a content, or of a crowd. Pairs of equal dimensions are
// counted apart from the rest, so that a scene's frames cannot use up the looks that
// their resized copies need.
type account struct {
	place      int32
	equalSizes bool
}

func (p contentPair) account(place int32) account {
	a, b := p.a.first(), p.b.first()
	return account{place, a.Width == b.Width && a.Height == b.Height}
}

// explorer is the state of explore.
type explorer struct {
	*grouper
	crowds, copies             disjointSets
	contentMisses, crowdMisses map[account]int
}

// explore takes the close looks that tell which contents belong together, the best
// aligned pairs first. It returns how many pairs it had to leave.
func (g *grouper) explore(ctx context.Context, aligned []scoredPair) (left int, _ error) {
	slices.SortFunc(aligned, func(p, q scoredPair) int {
		return cmp.Or(p.match.Compare(q.match), cmp.Compare(p.a.place, q.a.place), cmp.Compare(p.b.place, q.b.place))
	})
	e := explorer{
		grouper: g, crowds: newDisjointSets(len(g.contents)), copies: newDisjointSets(len(g.contents)),
		contentMisses: map[account]int{}, crowdMisses: map[account]int{},
	}
	for _, p := range aligned {
		e.crowds.join(p.a.place, p.b.place)
	}
	for {
		wanted, left := e.nextRound(aligned)
		if len(wanted) == 0 {
			return left, nil
		}
		if err := g.examine(ctx, wanted); err != nil {
			return 0, err
		}
		for _, p := range wanted {
			e.settle(p, g.looks[p])
		}
	}
}

func (e *explorer) crowdOf(p contentPair) account { return p.account(e.crowds.root(p.a.place)) }

// nextRound picks only a spanning forest, because pairs that copies connect need no look.
// It counts each look as a miss of its crowd, until settle knows better.
func (e *explorer) nextRound(aligned []scoredPair) (wanted []contentPair, left int) {
	forest := slices.Clone(e.copies)
	for _, scored := range aligned {
		p := scored.contentPair
		switch {
		case e.examined(p.a, p.b) || e.copies.root(p.a.place) == e.copies.root(p.b.place):
		case min(e.contentMisses[p.account(p.a.place)], e.contentMisses[p.account(p.b.place)]) >= missesPerContent:
			// Both have had their likeliest partners.
		case e.crowdMisses[e.crowdOf(p)] >= missesPerCrowd:
			left++
		case forest.join(p.a.place, p.b.place):
			wanted = append(wanted, p)
			e.crowdMisses[e.crowdOf(p)]++
		}
	}
	return wanted, left
}

func (e *explorer) settle(p contentPair, look copies.Look) {
	if look.Relation == closelook.Copy {
		e.copies.join(p.a.place, p.b.place)
	} else {
		e.contentMisses[p.account(p.a.place)]++
		e.contentMisses[p.account(p.b.place)]++
	}
	if look.Relation >= closelook.Edited {
		e.crowdMisses[e.crowdOf(p)] -= 1 + missesPerFind
	}
}
