package duplicates

import (
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/engine/copies"
	"github.com/nearset-search/nearset/internal/imaging/fingerprint"
	"github.com/nearset-search/nearset/internal/store/decision"
	"github.com/nearset-search/nearset/tasks"
)

type contentPair struct{ a, b *content }

type scoredPair struct {
	contentPair
	match fingerprint.Match
}

// star is a keeper and the contents that were each compared with that keeper itself,
// so that a chain of small differences never joins two pictures.
type star struct {
	keeper  *content
	members []*content
}

// grouper collects contents around their keepers. What it finds depends only on the
// looks that it asks for, and not on which of them were remembered.
type grouper struct {
	contents []*content // by place
	against  bool
	decided  *decision.Set

	// lookAt returns a look for each pair. That of a pair which cannot be compared is empty.
	lookAt func(context.Context, []contentPair) ([]copies.Look, error)

	looks   map[contentPair]copies.Look // in both orders
	related map[*content][]*content     // what the looks did not find unrelated
}

func newGrouper(contents []*content, against bool, decided *decision.Set, lookAt func(context.Context, []contentPair) ([]copies.Look, error)) *grouper {
	return &grouper{
		contents: contents, against: against, decided: decided, lookAt: lookAt,
		looks: map[contentPair]copies.Look{}, related: map[*content][]*content{},
	}
}

// group returns the groups, and for each content in them, the contents that it holds
// entirely. Those are found first, so that what is removable does not depend on how
// loose a relation is reported.
func (g *grouper) group(ctx context.Context, loosest tasks.Relation) (groups []star, held map[*content][]*content, _ error) {
	standIn := slices.Clone(g.contents)
	holders, err := g.partition(ctx, standIn, tasks.RelationCopy, copies.Look.Holds)
	if err != nil {
		return nil, nil, err
	}
	held = map[*content][]*content{}
	for _, holder := range holders {
		held[holder.keeper] = holder.members
		for _, member := range holder.members {
			standIn[member.place] = holder.keeper
		}
	}
	groups, err = g.partition(ctx, standIn, loosest, func(look copies.Look) bool { return look.Named().Within(loosest) })
	return groups, held, err
}

// examined is true of a pair that has had its look, or must have none.
func (g *grouper) examined(a, b *content) bool {
	_, known := g.looks[contentPair{a, b}]
	return known || !g.comparable(a, b) || g.decided.Different(a.first().Digest, b.first().Digest)
}

// comparable keeps either collection from being compared with itself, unless a file of
// the checked one is kept ahead of the reference's, and so stands for them.
func (g *grouper) comparable(keeper, other *content) bool {
	if !g.against || keeper.inReference() != other.inReference() {
		return true
	}
	first := keeper.first()
	return !other.inReference() && (first.protected || first.mark == decision.Keeper)
}

func (g *grouper) examine(ctx context.Context, pairs []contentPair) error {
	looks, err := g.lookAt(ctx, pairs)
	if err != nil {
		return err
	}
	for i, p := range pairs {
		g.looks[p] = looks[i]
		g.looks[contentPair{p.b, p.a}] = looks[i].Reversed()
		if looks[i].Named() != "" {
			g.related[p.a] = append(g.related[p.a], p.b)
			g.related[p.b] = append(g.related[p.b], p.a)
		}
	}
	return nil
}
