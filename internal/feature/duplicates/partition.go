package duplicates

import (
	"cmp"
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/engine/copies"
	"github.com/nearset-search/nearset/tasks"
)

// A family is contents that a chain of related pairs connects. Each keeper in turn is
// compared with all of it that is still free, in one sweep. When the sweeps are spent,
// keepers make do with the looks that have been taken.
type family struct {
	contents []*content // the likeliest keeper first
	sweeps   int

	keeper *content          // which has had its sweep, and has not yet collected its members
	beaten map[*content]bool // the keepers before it
}

const (
	fewestSweeps   = 3
	looksPerFamily = 256 // in one that is small enough to have more sweeps
)

// partitioning is the state of one call of partition.
type partitioning struct {
	*grouper
	loosest tasks.Relation
	joins   func(copies.Look) bool
	taken   []bool // by place
	stars   []star
}

// partition puts each content that is its own stand-in into one star. The others only
// connect their stand-ins. Every round takes the looks of all families together.
func (g *grouper) partition(ctx context.Context, standIn []*content, loosest tasks.Relation, joins func(copies.Look) bool) ([]star, error) {
	p := partitioning{grouper: g, loosest: loosest, joins: joins, taken: make([]bool, len(g.contents))}
	for _, c := range g.contents {
		p.taken[c.place] = standIn[c.place] != c
	}
	families := p.families(standIn)
	for {
		var wanted []contentPair
		for _, f := range families {
			wanted = append(wanted, p.advance(f)...)
		}
		if len(wanted) == 0 {
			return p.stars, ctx.Err()
		}
		if err := g.examine(ctx, wanted); err != nil {
			return nil, err
		}
	}
}

func (p *partitioning) families(standIn []*content) (families []*family) {
	connected := newDisjointSets(len(p.contents))
	for _, c := range p.contents {
		for _, other := range p.related[c] {
			if p.looks[contentPair{c, other}].Named().Within(p.loosest) {
				connected.join(standIn[c.place].place, standIn[other.place].place)
			}
		}
	}
	byRoot := map[int32]*family{}
	for _, c := range p.contents {
		if p.taken[c.place] {
			continue
		}
		root := connected.root(c.place)
		if byRoot[root] == nil {
			byRoot[root] = &family{sweeps: max(looksPerFamily/connected.sizeOf(root), fewestSweeps)}
			families = append(families, byRoot[root])
		}
		byRoot[root].contents = append(byRoot[root].contents, c)
	}
	return families
}

// advance makes stars of a family until it needs looks, and returns those.
func (p *partitioning) advance(f *family) (wanted []contentPair) {
	for len(f.contents) > 0 && len(wanted) == 0 {
		switch {
		case p.taken[f.contents[0].place]:
			f.contents = f.contents[1:]
		case f.keeper == nil:
			f.beaten = map[*content]bool{}
			f.keeper = p.climb(f.contents[0], f.beaten)
			wanted = p.sweep(f)
		case f.sweeps > 0 && p.betterThan(f.keeper, f.beaten) != nil:
			f.keeper = p.climb(f.keeper, f.beaten)
			wanted = p.sweep(f)
		default:
			p.collect(f.keeper)
			f.keeper = nil
		}
	}
	return wanted
}

// climb goes from one content to a better keeper for as long as the looks show one.
// Their verdicts may go round in a circle, so none is visited twice.
func (p *partitioning) climb(from *content, beaten map[*content]bool) *content {
	for {
		better := p.betterThan(from, beaten)
		if better == nil {
			return from
		}
		beaten[from] = true
		from = better
	}
}

// betterThan returns the likeliest of the free contents that outrank c, or nil.
func (p *partitioning) betterThan(c *content, beaten map[*content]bool) (better *content) {
	for _, other := range p.related[c] {
		look := p.looks[contentPair{c, other}]
		if p.taken[other.place] || beaten[other] || !look.Named().Within(p.loosest) {
			continue
		}
		outcome, _ := compareBy(keeperOrder, c.first(), other.first(), look)
		if outcome > 0 && (better == nil || other.place < better.place) {
			better = other
		}
	}
	return better
}

func (p *partitioning) sweep(f *family) (wanted []contentPair) {
	if f.sweeps == 0 {
		return nil
	}
	f.sweeps--
	for _, other := range f.contents {
		if other != f.keeper && !p.taken[other.place] && !p.examined(f.keeper, other) {
			wanted = append(wanted, contentPair{f.keeper, other})
		}
	}
	return wanted
}

// collect makes a keeper's star, in which no two contents were decided to be different.
func (p *partitioning) collect(keeper *content) {
	p.taken[keeper.place] = true
	found := star{keeper: keeper}
	var disputed []*content // the members that are different from anything at all
	slices.SortFunc(p.related[keeper], func(a, b *content) int { return cmp.Compare(a.place, b.place) })
	for _, other := range p.related[keeper] {
		digest := other.first().Digest
		different := func(member *content) bool { return p.decided.Different(member.first().Digest, digest) }
		if p.taken[other.place] || !p.joins(p.looks[contentPair{keeper, other}]) || slices.ContainsFunc(disputed, different) {
			continue
		}
		p.taken[other.place] = true
		found.members = append(found.members, other)
		if p.decided.HasDifferent(digest) {
			disputed = append(disputed, other)
		}
	}
	p.stars = append(p.stars, found)
}
