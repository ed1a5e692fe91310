package audit

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/nearset-search/nearset/internal/base/kmeans"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/engine/rank"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

const (
	sampleSize      = 20_000
	defaultClusters = 100 // at most

	// k-means starts again from other centres until it has compared this many rows and
	// centres a round, or maxStarts times, and keeps its best outcome.
	startBudget = 4_000_000
	maxStarts   = 20
)

// sample is some of a collection's vectors, end to end.
type sample struct {
	packed     []byte
	dimensions int
}

func (s sample) len() int { return len(s.packed) / s.dimensions }

// sampleVectors draws evenly from the rows that have a vector, by reservoir sampling.
func sampleVectors(ctx context.Context, snapshot *index.Snapshot, m measure.Measure) (sample, error) {
	s := sample{dimensions: m.VectorLength()}
	random := rand.New(rand.NewPCG(1, 1))
	seen := 0
	for span, err := range snapshot.Signatures(ctx, m.Column, 0, snapshot.Len()) {
		if err != nil {
			return s, err
		}
		for i := range span.Len() {
			seen++
			if seen <= sampleSize {
				s.packed = append(s.packed, span.At(i)...)
			} else if place := random.IntN(seen); place < sampleSize {
				copy(s.packed[place*s.dimensions:], span.At(i))
			}
		}
	}
	return s, nil
}

// mean is that of the sample's vectors, each at length 1. Its dot product with a vector of
// length 1 is that vector's mean cosine with them.
func (s sample) mean() []float32 {
	mean := make([]float32, s.dimensions)
	for stored := range slices.Chunk(s.packed, s.dimensions) {
		for i, value := range method.UnitLength(method.SignedValues(stored)) {
			mean[i] += value / float32(s.len())
		}
	}
	return mean
}

func (s sample) fitCentres(ctx context.Context, count int) (best kmeans.Centres, _ error) {
	random := rand.New(rand.NewPCG(2, 2))
	bestFit := math.Inf(-1)
	for range min(max(1, startBudget/(s.len()*count)), maxStarts) {
		centres := kmeans.Seed(s.packed, s.dimensions, count, random)
		if err := centres.Fit(ctx, s.packed, 1); err != nil {
			return best, err
		}
		nearest, err := centres.Assign(ctx, s.packed, 1)
		if err != nil {
			return best, err
		}
		fit := 0.0
		for i, centre := range nearest {
			fit += float64(cosine(s.packed[i*s.dimensions:][:s.dimensions], centres.Row(centre)))
		}
		if fit > bestFit {
			best, bestFit = centres, fit
		}
	}
	return best, nil
}

// addClusters puts every image that has a vector in one of at most count clusters.
func (r *report) addClusters(ctx context.Context, snapshot *index.Snapshot, column index.Column, s sample, count int) error {
	if s.len() == 0 {
		return nil
	}
	if count == 0 {
		count = min(int(math.Ceil(math.Sqrt(float64(snapshot.Len())/8))), defaultClusters)
	}
	centres, err := s.fitCentres(ctx, min(count, s.len()))
	if err != nil {
		return err
	}
	members := make([][]rank.Hit, centres.Len())
	for span, err := range snapshot.Signatures(ctx, column, 0, snapshot.Len()) {
		if err != nil {
			return err
		}
		nearest, err := centres.Assign(ctx, span.Packed(), 1)
		if err != nil {
			return err
		}
		for i, centre := range nearest {
			members[centre] = append(members[centre], rank.Hit{Row: span.First + i, Score: cosine(span.At(i), centres.Row(centre))})
		}
	}

	slices.SortStableFunc(members, func(a, b []rank.Hit) int { return cmp.Compare(len(b), len(a)) })
	for _, hits := range members {
		if len(hits) == 0 {
			break
		}
		slices.SortStableFunc(hits, func(a, b rank.Hit) int { return cmp.Compare(b.Score, a.Score) })
		keys := make([]string, len(hits))
		for i, hit := range hits {
			keys[i] = r.keys[hit.Row]
		}
		r.Clusters = append(r.Clusters, tasks.Cluster{Typical: keys[0], Keys: keys})
	}
	return nil
}
