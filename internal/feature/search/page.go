package search

import (
	"cmp"
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/engine/rank"
	"github.com/nearset-search/nearset/tasks"
)

// A search that is not exact finds more the deeper it goes, so its pages would shift and repeat
// images. They are therefore cut from tiers of fixed depths, each of which keeps those before it.

// tierGrowth is how many times deeper a tier is than the one before.
const tierGrowth = 4

// page is the matches that a query's offset and k choose, and how they were searched.
type page struct {
	hits        []rank.Hit
	shortlist   *tasks.Shortlist
	approximate *tasks.Approximation
}

func (p *plan) page(ctx context.Context) (found page, _ error) {
	wanted := p.query.Offset + cmp.Or(p.query.K, tasks.DefaultK)
	var ranked []rank.Hit
	for depth, reached := p.firstDepth(), 0; reached < wanted; depth = min(tierGrowth*depth, tasks.MaxK) {
		tier, err := p.reaching(ctx, depth)
		if err != nil {
			return found, err
		}
		approximate := tier.Approximation(p.rows)
		if isExact := approximate == nil && tier.shortlist == nil && !p.blends(); isExact {
			depth = wanted
		}
		hits, err := tier.best(ctx, depth)
		if err != nil {
			return found, err
		}
		ranked = extended(ranked, hits, depth)
		reached = depth
		found.shortlist = cmp.Or(tier.shortlist, found.shortlist)
		found.approximate = cmp.Or(approximate, found.approximate)
	}
	found.hits = ranked[min(len(ranked), p.query.Offset):min(len(ranked), wanted)]
	// A deeper tier may have a match that belongs in the one before.
	slices.SortStableFunc(found.hits, func(a, b rank.Hit) int { return cmp.Compare(b.Score, a.Score) })
	return found, nil
}

// firstDepth is the most matches that cost no more than a default page.
func (p *plan) firstDepth() int {
	switch {
	case p.blends():
		return leastBlendDepth
	case p.cheap != nil:
		return rank.ShortlistSize(p.Measure.Definition) - tasks.MaxExamples
	default:
		return rank.Depth(p.Measure, tasks.DefaultK)
	}
}

// extended adds to ranked the hits that it lacks, until it has count.
func extended(ranked, hits []rank.Hit, count int) []rank.Hit {
	if len(ranked) == 0 {
		return hits[:min(len(hits), count)]
	}
	isRanked := make(map[int]bool, len(ranked))
	for _, hit := range ranked {
		isRanked[hit.Row] = true
	}
	for _, hit := range hits {
		if len(ranked) < count && !isRanked[hit.Row] {
			ranked = append(ranked, hit)
		}
	}
	return ranked
}
