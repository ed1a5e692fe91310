package search

import (
	"context"
	"slices"
)

// blend ranks by several examples. The candidates are each positive example's best
// matches, and every example scores every candidate.
func (p *plan) blend(ctx context.Context, k int) ([]Hit, error) {
	const leastDepth = 200
	var candidates []int
	opinions := make([]map[int]Hit, len(p.examples))
	for i, e := range p.examples {
		opinions[i] = map[int]Hit{}
		hits, err := p.rank(ctx, e, max(2*k, leastDepth))
		if err != nil {
			return nil, err
		}
		for _, hit := range hits {
			opinions[i][hit.Row] = hit
		}
		if i < p.liked {
			candidates = append(candidates, rowsOf(hits)...)
		}
	}
	slices.Sort(candidates)
	candidates = slices.Compact(candidates)

	for i, e := range p.examples {
		unranked := slices.DeleteFunc(slices.Clone(candidates), func(row int) bool { _, ranked := opinions[i][row]; return ranked })
		hits, err := p.Compare(ctx, e.probes[0], unranked)
		if err != nil {
			return nil, err
		}
		for _, hit := range hits {
			opinions[i][hit.Row] = hit
		}
	}

	hits, scores := make([]Hit, len(candidates)), make([]float32, len(p.examples))
	for c, row := range candidates {
		hits[c].Row = row
		for i := range scores {
			scores[i] = opinions[i][row].Score
			hits[c].Estimated = hits[c].Estimated || opinions[i][row].Estimated
		}
		hits[c].Score = blended(scores[:p.liked], scores[p.liked:])
	}
	p.Sort(p.examples[0].probes[0], hits)
	return hits, nil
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
