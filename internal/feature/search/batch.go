package search

import (
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/base/vector"
	"github.com/nearset-search/nearset/internal/method"
)

const (
	// BatchCandidates is how many candidates ScanVectors holds at once.
	BatchCandidates = 1 << 19

	// A row whose dot product is lower than another's by one part in roundingShare
	// also scores lower. Rounding to bytes moves a score by a sixth of that at most,
	// as a standard deviation.
	roundingShare = 50
)

// ScanVectors is Scan of the whole collection for many probes, at a far lower cost for
// each. The method must be an Embedding. It keeps to the caller's thread.
func (r Ranker) ScanVectors(ctx context.Context, probes []Probe, count int) ([][]Hit, error) {
	found, pending := make([][]Hit, len(probes)), make([]int, len(probes))
	for i := range pending {
		pending[i] = i
	}
	for keep := count + 12 + count/4; len(pending) > 0; keep *= widening {
		var crowded []int
		for some := range slices.Chunk(pending, max(1, BatchCandidates/keep)) {
			candidates, err := r.largestDots(ctx, probes, some, keep)
			if err != nil {
				return nil, err
			}
			var settled []int
			var lists [][]Hit
			for j, i := range some {
				if hits := contenders(probes[i], candidates[j], count); len(hits) == keep {
					crowded = append(crowded, i)
				} else {
					settled, lists = append(settled, i), append(lists, hits)
				}
			}
			if err := r.scoreAll(ctx, probes, settled, lists); err != nil {
				return nil, err
			}
			for j, i := range settled {
				r.Sort(probes[i], lists[j])
				if found[i] = lists[j][:min(count, len(lists[j]))]; len(lists[j]) > 2*count {
					found[i] = slices.Clone(found[i]) // which lets go of the rest
				}
			}
		}
		pending = crowded
	}
	return found, nil
}

// largestDots returns the keep rows with the largest dot products for some of probes.
func (r Ranker) largestDots(ctx context.Context, probes []Probe, some []int, keep int) ([][]vector.Hit, error) {
	dimensions := r.Measure.Method.(method.Embedding).Dimensions()
	queries := make([]byte, 0, len(some)*dimensions)
	for _, i := range some {
		queries = append(queries, probes[i].Signature...)
	}
	batch := vector.NewBatch(queries, dimensions, keep)
	for span, err := range r.Snapshot.Signatures(ctx, r.Measure.Column, 0, r.Snapshot.Len()) {
		if err != nil {
			return nil, err
		}
		batch.Scan(span.Packed(), int32(span.First))
	}
	return batch.Hits(), ctx.Err()
}

// contenders returns, unscored, those of candidates that may be among the count best.
// A signature that equals the probe's always is, whatever its dot product.
func contenders(probe Probe, candidates []vector.Hit, count int) []Hit {
	end := min(count, len(candidates))
	bar := min(candidates[end-1].Dot, vector.Dot(probe.Signature, probe.Signature))
	bar -= max(bar, -bar) / roundingShare
	for end < len(candidates) && candidates[end].Dot >= bar {
		end++
	}
	hits := make([]Hit, end)
	for i := range hits {
		hits[i].Row = int(candidates[i].Row)
	}
	return hits
}

// scoreAll scores a list of hits for each of some of probes, in one pass over the signatures.
func (r Ranker) scoreAll(ctx context.Context, probes []Probe, some []int, lists [][]Hit) error {
	// The hits of a row are chained from last[row]. Link 0 ends every chain.
	type link struct{ list, place, next int32 }
	total := 1
	for _, hits := range lists {
		total += len(hits)
	}
	last, links, queries := make([]int32, r.Snapshot.Len()), make([]link, 1, total), make([]method.Signature, len(some))
	for list, hits := range lists {
		queries[list] = r.Measure.Load(probes[some[list]].Signature)
		for place, hit := range hits {
			links = append(links, link{int32(list), int32(place), last[hit.Row]})
			last[hit.Row] = int32(len(links) - 1)
		}
	}
	for span, err := range r.Snapshot.Signatures(ctx, r.Measure.Column, 0, len(last)) {
		if err != nil {
			return err
		}
		for i, at := range last[span.First:][:span.Len()] {
			if at == 0 {
				continue
			}
			for signature := r.Measure.Load(span.At(i)); at != 0; at = links[at].next {
				l := links[at]
				score := queries[l.list].Compare(signature)
				lists[l.list][l.place] = Hit{Row: span.First + i, Score: score.Value, Estimated: score.Estimated}
			}
		}
	}
	return nil
}
