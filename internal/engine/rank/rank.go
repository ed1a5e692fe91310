// Package rank finds the best k of a collection's rows, for some queries. Searches,
// matrices, evaluations and duplicates all rank through it.
package rank

import (
	"context"
	"slices"

	"github.com/nearset-search/nearset/internal/base/budget"
	"github.com/nearset-search/nearset/internal/engine/inverted"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/store/index"
)

// Ranker ranks the images of one generation by one method. It is safe for concurrent use.
type Ranker struct {
	Snapshot *index.Snapshot
	Measure  measure.Measure

	budget    *budget.Budget
	shortlist *shortlist         // or nil, if every row is a candidate
	lists     *inverted.Searcher // or nil, if every vector is read
	found     *foundSignatures
}

// New returns a ranker that works within b.
func New(snapshot *index.Snapshot, m measure.Measure, b *budget.Budget) Ranker {
	return Ranker{Snapshot: snapshot, Measure: m, budget: b}
}

// Query is a picture to rank the rows by.
type Query struct {
	Signature []byte       `json:"signature"`
	Digest    index.Digest `json:"digest"` // of its file, whose copies win their ties

	// ShortlistSignature is the picture as the ranker's shortlist sees it, if it has one.
	ShortlistSignature []byte `json:"-"`

	// Without is a few rows to leave out, such as the picture's own.
	Without []int `json:"without,omitempty"`
}

// Hit is a row of a snapshot and its likeness to a query.
type Hit struct {
	Row       int     `json:"row"`
	Score     float32 `json:"score"`
	Estimated bool    `json:"estimated,omitempty"`
}

func hitOf(row int, score method.Score) Hit {
	return Hit{Row: row, Score: score.Value, Estimated: score.Estimated}
}

// RowsOf returns the row of each hit.
func RowsOf(hits []Hit) []int {
	rows := make([]int, len(hits))
	for i, hit := range hits {
		rows[i] = hit.Row
	}
	return rows
}

// Queries returns indexed images as queries, each of which leaves its own row out.
func (r Ranker) Queries(ctx context.Context, rows []int) ([]Query, error) {
	entries, err := r.Snapshot.EntriesAt(ctx, rows)
	if err != nil {
		return nil, err
	}
	signatures, err := r.Snapshot.SignaturesAt(ctx, r.Measure.Column, rows)
	if err != nil {
		return nil, err
	}
	queries := make([]Query, len(rows))
	for i, row := range rows {
		signature := slices.Clone(signatures[i]) // which lets go of its block
		queries[i] = Query{Signature: signature, Digest: entries[i].Digest, Without: []int{row}}
	}
	return queries, nil
}

// Best returns, for each query, the k of rows that compare best with it, best first.
// Many queries cost far less together than apart, and equal ones cost as one. A query
// or a row that has no signature matches nothing.
//
// Vectors are scanned on the caller's thread: a caller with many queries holds one, and BatchBytes.
func (r Ranker) Best(ctx context.Context, queries []Query, rows Rows, k int) ([][]Hit, error) {
	best := make([][]Hit, len(queries))
	if k == 0 || rows.Len() == 0 {
		return best, nil
	}
	distinct, members := groupBySignature(queries)
	count := k
	for _, query := range queries {
		count = max(count, k+len(query.Without))
	}
	err := r.findCandidates(ctx, distinct, rows, count, func(group int, candidates []Hit) error {
		ordered, err := r.order(ctx, candidates)
		if err != nil {
			return err
		}
		for _, i := range members[group] {
			best[i] = ordered.bestFor(queries[i], k)
		}
		return nil
	})
	return best, err
}

// BestForOne is Best for a single query.
func (r Ranker) BestForOne(ctx context.Context, query Query, rows Rows, k int) ([]Hit, error) {
	best, err := r.Best(ctx, []Query{query}, rows, k)
	return best[0], err
}

// candidatesFunc takes the scored candidates of one query, in any order. They include
// the query's best rows, and all the rows whose score is perfect.
type candidatesFunc func(query int, candidates []Hit) error

func (r Ranker) findCandidates(ctx context.Context, queries []Query, rows Rows, count int, found candidatesFunc) error {
	switch {
	case r.shortlist != nil:
		return r.fromShortlist(ctx, queries, rows, found)
	case r.Measure.VectorLength() > 0 && len(queries) < batchQueries:
		return r.budget.Scan(ctx, func(ctx context.Context) error { return r.byDotProducts(ctx, queries, rows, count, found) })
	case r.Measure.VectorLength() > 0:
		return r.byDotProducts(ctx, queries, rows, count, found)
	default:
		return r.byEveryPair(ctx, queries, rows, count, found)
	}
}

// groupBySignature returns the queries that differ, and for each the places of those that equal it.
func groupBySignature(queries []Query) (distinct []Query, members [][]int) {
	type signatures struct{ own, shortlist string }
	groups := make(map[signatures]int, len(queries))
	for i, query := range queries {
		if len(query.Signature) == 0 {
			continue
		}
		key := signatures{string(query.Signature), string(query.ShortlistSignature)}
		group, known := groups[key]
		if !known {
			group = len(distinct)
			groups[key] = group
			distinct = append(distinct, query)
			members = append(members, nil)
		}
		members[group] = append(members[group], i)
	}
	return distinct, members
}

func (q Query) leavesOut(row int) bool { return slices.Contains(q.Without, row) }
