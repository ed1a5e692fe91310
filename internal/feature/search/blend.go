package search

import (
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/engine/rank"
)

// leastBlendDepth is the fewest matches that a blend is made for.
const leastBlendDepth = 100

// blend ranks by several examples. The candidates are each positive example's best
// matches, and every example scores every candidate.
func (p *plan) blend(ctx context.Context, k int) ([]rank.Hit, error) {
	liked := len(p.query.Positives())
	var candidates []int
	hitsByRow := make([]map[int]rank.Hit, len(p.examples))
	for i, e := range p.examples {
		hitsByRow[i] = map[int]rank.Hit{}
		hits, err := p.ranking(ctx, e, 2*k)
		if err != nil {
			return nil, err
		}
		for _, hit := range hits {
			hitsByRow[i][hit.Row] = hit
		}
		if i < liked {
			candidates = append(candidates, rank.RowsOf(hits)...)
		}
	}
	slices.Sort(candidates)
	candidates = slices.Compact(candidates)

	for i, e := range p.examples {
		unranked := slices.DeleteFunc(slices.Clone(candidates), func(row int) bool { _, ranked := hitsByRow[i][row]; return ranked })
		hits, err := p.Score(ctx, e, unranked)
		if err != nil {
			return nil, err
		}
		for _, hit := range hits {
			hitsByRow[i][hit.Row] = hit
		}
	}

	hits, scores := make([]rank.Hit, len(candidates)), make([]float32, len(p.examples))
	for c, row := range candidates {
		hits[c].Row = row
		for i := range scores {
			scores[i] = hitsByRow[i][row].Score
			hits[c].Estimated = hits[c].Estimated || hitsByRow[i][row].Estimated
		}
		hits[c].Score = blended(scores[:liked], scores[liked:])
	}
	return hits, p.Sort(ctx, p.examples[0], hits)
}

// blended is the mean likeness to the positive examples, times min(1, d⁻/d⁺), where
// d⁺ and d⁻ are the distances (1 − score) to the nearest positive and negative one.
// An image that is nearer to a positive example keeps its score.
func blended(liked, unliked []float32) (score float32) {
	for _, s := range liked {
		score += s
	}
	score /= float32(len(liked))
	if len(unliked) == 0 {
		return score
	}
	if toLiked, toUnliked := 1-slices.Max(liked), 1-slices.Max(unliked); toUnliked < toLiked {
		score *= toUnliked / toLiked
	}
	return score
}
