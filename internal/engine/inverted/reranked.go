package inverted

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/method"
)

// rerankedBytes bounds the vectors of the pools that a trial re-ranks.
const rerankedBytes = 64 << 20

// rerankedPages measures what a search loses of a re-ranked page. A match that it misses
// may be on the page, or may have lifted another one there.
type rerankedPages struct {
	*trial
	reranker method.Reranker
	vectors  [][][]byte // of each match, for as many queries as fit
	exact    [][]int    // each query's page, as ranks among its true matches
}

func (t *trial) rerankedPages(ctx context.Context, reranker method.Reranker) (*rerankedPages, error) {
	queries := min(len(t.queries), rerankedBytes/(trialDepth*t.centres.Dims))
	r := &rerankedPages{trial: t, reranker: reranker}
	for _, matches := range t.matches[:queries] {
		r.vectors = append(r.vectors, make([][]byte, len(matches)))
	}
	err := t.eachMatch(ctx, queries, t.fetchVectors, func(q, rank int, p *postings) {
		r.vectors[q][rank] = bytes.Clone(t.vectorAt(p.values, t.matches[q][rank].place))
	})
	if err != nil {
		return nil, err
	}
	for q := range queries {
		r.exact = append(r.exact, r.page(q, func(trueMatch) bool { return true }))
	}
	return r, nil
}

// page returns the ranks of the matches that re-ranking puts first, if only some are found.
func (r *rerankedPages) page(q int, isFound func(trueMatch) bool) []int {
	var ranks []int
	var pool [][]byte
	for rank, match := range r.matches[q] {
		if len(pool) < poolDepth && isFound(match) {
			ranks = append(ranks, rank)
			pool = append(pool, r.vectors[q][rank])
		}
	}
	scoreOfRank := make([]float32, len(r.matches[q]))
	for i, score := range r.reranker.Rerank(r.queries[q], pool) {
		scoreOfRank[ranks[i]] = score
	}
	slices.SortStableFunc(ranks, func(a, b int) int { return cmp.Compare(scoreOfRank[b], scoreOfRank[a]) })
	return ranks[:min(len(ranks), pageDepth)]
}

// recall is the share of the exact pages that a search with some routing and margin keeps.
func (r *rerankedPages) recall(way routing, margin int) float64 {
	kept := 0
	for q, exact := range r.exact {
		isFound := func(match trueMatch) bool {
			return r.neededReach(q, poolDepth, match) <= way.Reach && r.neededMargin(q, poolDepth, match) <= margin
		}
		if !slices.ContainsFunc(r.matches[q][:poolDepth], func(match trueMatch) bool { return !isFound(match) }) {
			kept += pageDepth
			continue
		}
		for _, rank := range r.page(q, isFound) {
			if slices.Contains(exact, rank) {
				kept++
			}
		}
	}
	return float64(kept) / float64(len(r.exact)*pageDepth)
}
