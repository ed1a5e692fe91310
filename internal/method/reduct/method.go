// Package reduct retrieves pictures by neighbourhood rough sets (Zhao and Xie, 2017).
// It measures 386 features, keeps a reduct of them, and ranks a query's best
// matches by the lower and upper approximations of their neighbourhoods.
package reduct

import (
	"bytes"
	"context"
	"time"

	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/method/rerank"
)

const (
	// mostFeatures is the longest vector that searches scan.
	mostFeatures = 256

	signatureLength = 127
)

// NRS is the neighbourhood rough set method.
var NRS = method.Definition{
	Name:       "nrs",
	Summary:    "Neighbourhood rough sets: a reduct of colour, layout, shape and texture features, ranked by shared neighbourhoods.",
	Side:       192,
	Revision:   1,
	PairCost:   15 * time.Nanosecond,
	SampleSize: 1000,
	Params: []method.Param{
		{Name: "features", Summary: "The most features, of 386, that the reduct may keep.", Default: "256", Min: 8, Max: mostFeatures, Whole: true, Indexed: true},
		{Name: "radius", Summary: "The reduct's δ, as a share of the usual distance to another class. Smaller keeps fewer features.", Default: "0.9", Min: 0.1, Max: 1, Indexed: true},
		{Name: "pool", Summary: "How many of the best matches are re-ranked.", Default: "256", Min: 1, Max: 1024, Whole: true},
		{Name: "neighbours", Summary: "The size of a neighbourhood when re-ranking.", Default: "12", Min: 1, Max: 256, Whole: true},
		{Name: "precision", Summary: "The share of a neighbourhood that must lie in a set for its lower approximation. 1 is strict.", Default: "0.3", Min: 0.05, Max: 1},
		{Name: "alpha", Summary: "The weight of the lower approximations against the upper ones.", Default: "0.35", Max: 1},
		{Name: "weight", Summary: "The share of the rough similarity in a score. The rest is the direct likeness.", Default: "0.5", Max: 0.99},
	},
	Fit: fit,
	New: newMethod,
}

type nrs struct {
	rerank.Space
	book   *codebook
	mean   *features
	reduct []int
	weight float64 // of the rough similarity in a re-ranked score
}

var (
	_ method.Embedding = (*nrs)(nil)
	_ method.Reranker  = (*nrs)(nil)
)

func newMethod(params method.Params, stored []byte) (method.Method, error) {
	m, err := decodeModel(stored, params.Int("features"))
	if err != nil {
		return nil, method.BadModel("nrs", err)
	}
	reduct := m.reduct()
	return &nrs{
		Space: rerank.Space{
			Length:     padded(len(reduct)),
			Pool:       params.Int("pool"),
			Neighbours: params.Int("neighbours"),
			Precision:  params.Number("precision"),
			Alpha:      params.Number("alpha"),
		},
		book:   newCodebook(m.Words[:]),
		mean:   &m.Mean,
		reduct: reduct,
		weight: params.Number("weight"),
	}, nil
}

// Sign implements method.Method.
func (n *nrs) Sign(ctx context.Context, pictures []*picture.Picture) ([][]byte, error) {
	return method.SignEach(ctx, pictures, n.sign)
}

func (n *nrs) sign(pic *picture.Picture) []byte {
	return measure(pic).features(n.book).vector(n.mean, n.reduct, signatureLength)
}

// Encode returns the signature that method.VectorOf made a vector of.
func (n *nrs) Encode(values []float32) ([]byte, error) {
	scaled, err := method.Scaled(values, n.Length, signatureLength)
	return method.SignedBytes(scaled), err
}

func (n *nrs) Load(stored []byte) method.Signature { return n.load(stored) }

func (n *nrs) load(stored []byte) *signature {
	values := n.Whole(stored)
	return &signature{reduct: n.reduct, values: values, energy: energy(values)}
}

// Rerank blends each direct likeness, which also breaks ties, with the rough similarity
// scaled to lie above the pool's last. Only a signature equal to the query scores 1.
func (n *nrs) Rerank(query []byte, pool [][]byte) []float32 {
	if len(pool) == 0 {
		return nil
	}
	loaded := n.load(query)
	direct := func(member []byte) float64 { return float64(loaded.likeness(n.load(member))) }
	floor := direct(pool[len(pool)-1])
	scores := n.Similarities(query, pool)
	for i, member := range pool {
		score := direct(member)
		lifted := floor + (1-floor)*float64(scores[i])
		scores[i] = scoreOf(float32(score + n.weight*(lifted-score)))
		if bytes.Equal(query, member) {
			scores[i] = 1
		}
	}
	return scores
}
