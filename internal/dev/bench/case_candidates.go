package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/nearset-search/nearset/internal/base/vector"
	"github.com/nearset-search/nearset/internal/engine/inverted"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// heldOutQueries follow the vectors that are searched, and are not among them.
const heldOutQueries = 500

func nearestCandidates(b *bench) {
	n := b.scaled(million, inverted.MinRows)
	_, signatures := b.signedCollages(n + heldOutQueries)
	b.collageSite(n).besideVectorIndexes("`fusion`", signatures, fusionDimensions)

	wide := b.wideCollages(n + heldOutQueries)
	b.keptSite(fmt.Sprint("wide-collages-", n), func(s site, source string) {
		s.publish("c", source, []index.Column{measure.ImportedColumn("wide", wideSpace)}, n, func(i int) index.Row {
			return rowWith(i, wide[i*wideDimensions:][:wideDimensions])
		})
	}).besideVectorIndexes("384 dimensions", wide, wideDimensions)
}

// besideVectorIndexes searches in this process, as the peers do in theirs.
func (s site) besideVectorIndexes(name string, vectors []byte, dims int) {
	rows, queries := splitOffQueries(vectors, dims)
	work := fmt.Sprintf("The best 20 of %s, %s", count(len(rows)/dims), name)
	lists, graph := s.vectorPeer("lists", vectors, dims), s.vectorPeer("graph", vectors, dims)

	snapshot := must(s.resources().Indexes.Of("c").Snapshot(s.ctx))
	found := make([][]int32, heldOutQueries)
	search := func(turn int) {
		i := turn % heldOutQueries
		searcher := must(inverted.Open(s.ctx, snapshot, snapshot.Columns[0].ID, dims))
		require(searcher != nil, "the collection has no lists")
		found[i] = found[i][:0]
		for _, match := range must(searcher.Nearest(s.ctx, queries[i*dims:][:dims], tasks.DefaultK, tasks.DefaultK, nil)) {
			found[i] = append(found[i], match.Row)
		}
	}
	ours := s.warm(processID(os.Getpid()).cpu, search)
	s.share(work+": recall", countTrue(queries, rows, found, tasks.DefaultK), heldOutQueries*tasks.DefaultK, 98)
	s.faster(work, ours, rival{"FAISS, " + lists.Settings + ":", seconds(lists.One)}, 2)
	s.faster(work, ours, rival{"FAISS, for each of 5,000 queries at once:", seconds(lists.Many)}, noTarget)
	s.faster(work, ours, rival{"usearch, " + graph.Settings + ":", seconds(graph.One)}, 1)
}

func splitOffQueries(vectors []byte, dims int) (rows, queries []byte) {
	end := len(vectors) - heldOutQueries*dims
	return vectors[:end], vectors[end:]
}

// countTrue counts the rows that were found for each query and are among its best k, or tie with the last of those.
func countTrue(queries, rows []byte, found [][]int32, k int) (count int) {
	dims := len(queries) / len(found)
	for i, best := range vector.Nearest(queries, rows, dims, k) {
		count += len(slices.DeleteFunc(slices.Clone(found[i]), func(row int32) bool {
			return vector.Dot(queries[i*dims:][:dims], rows[int(row)*dims:]) < best[k-1].Dot
		}))
	}
	return count
}

// tunedPeer is a vector index at its quickest settings that find 98% of the best 20. Times are seconds for each query.
type tunedPeer struct {
	Settings     string  `json:"settings"`
	One          float64 `json:"one"`
	ManySettings string  `json:"many_settings"`
	Many         float64 `json:"many"`
}

func (b *bench) vectorPeer(script string, vectors []byte, dims int) (peer tunedPeer) {
	rows, queries := splitOffQueries(vectors, dims)
	stem := b.kept(fmt.Sprint("peer-", dims, "-", len(rows)/dims))
	check(json.Unmarshal([]byte(b.peer("recall+"+script, b.fileOf(rows), b.fileOf(queries), strconv.Itoa(dims), stem)), &peer))
	return peer
}

func (b *bench) fileOf(data []byte) string {
	path := filepath.Join(b.TempDir(), "data")
	check(os.WriteFile(path, data, 0o600))
	return path
}
