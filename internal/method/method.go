// Package method is the contract between a way of comparing pictures and
// everything that uses one: indexing, search, matrices, evaluation and the UI.
package method

import (
	"context"
	"time"

	"github.com/nearset-search/nearset/internal/imaging/picture"
)

// Definition describes a method before it has parameters or a model.
type Definition struct {
	Name    string
	Summary string

	// Side is the length of the longer side of the pictures it is given, unless
	// it is a Scaler.
	Side int

	// Revision goes up whenever the same picture would get a different
	// signature. The next reindex then fits and signs again.
	Revision int

	// PairCost is the rough CPU time of one comparison. It sizes matrix tiles
	// and decides when a search starts from a shortlist.
	PairCost time.Duration

	Params []Param

	// Fit learns a model from at most SampleSize pictures of a collection. It
	// is nil for a method that needs no model. It accepts any sample that holds
	// a picture, and returns the same bytes for the same sample.
	Fit        func(ctx context.Context, sample Sample, params Params) (model []byte, err error)
	SampleSize int

	// FitRevision goes up when Fit is mended. An older model still signs and
	// compares, until the next reindex that can read every image replaces it.
	FitRevision int

	// Supervised says that Fit can learn from labels. Other fits are given none.
	Supervised bool

	// New builds the method from validated parameters and what Fit returned. It
	// refuses any other model with ErrBadModel.
	New func(params Params, model []byte) (Method, error)

	// Pretrained is set, and Fit and New are not, if the model is loaded rather than fitted.
	Pretrained *Pretrained
}

// Method makes and reads signatures. It is safe for concurrent use.
type Method interface {
	// Sign returns the stored form of each picture's signature, never empty. A
	// signature does not depend on the rest of its batch. Sign keeps one thread busy.
	// An error is not a picture's fault: the method cannot sign at all.
	Sign(ctx context.Context, pictures []*picture.Picture) ([][]byte, error)

	// Load prepares what Sign returned for comparing. It may keep stored.
	Load(stored []byte) Signature
}

// Signature is one picture as a method sees it. It is safe for concurrent use,
// and is compared only with signatures loaded by the same Method.
type Signature interface {
	// Compare is symmetric to the bit, and gives 1 for equal signatures.
	Compare(other Signature) Score

	// Explain shows what Compare found.
	Explain(other Signature) Explanation

	// Describe returns the signature in readable form.
	Describe() Description
}

// Score is how alike two pictures are, from 0 to 1.
type Score struct {
	Value float32

	// Estimated is set when the method ran out of its work budget for the pair.
	Estimated bool
}

// Description is a struct that marshals to a JSON object.
type Description any

// Embedding is a Method whose stored signatures are vectors of signed bytes,
// all of one length, whose dot products order pairs as Compare does, up to
// rounding. Searches scan them with the vector kernels and compare only the best.
type Embedding interface {
	Method
	Dimensions() int
}

// Reranker is a Method that ranks better when it sees a query's best matches
// together than it does pair by pair.
type Reranker interface {
	Method

	// PoolSize is how many of the best matches Rerank wants.
	PoolSize() int

	// Rerank scores each stored signature of pool, which is ordered best first
	// by Compare, against the query. No score is below the Compare score of the
	// pool's last member, so what lies outside the pool stays behind it.
	Rerank(query []byte, pool [][]byte) []float32

	// SharedNeighbours returns the members of pool, by position, that lie in the
	// neighbourhoods of both the query and pool[member].
	SharedNeighbours(query []byte, pool [][]byte, member int) []int
}
