package rank_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/nearset-search/nearset/internal/base/bitset"
	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/engine/rank"
	"github.com/nearset-search/nearset/internal/imaging/scene"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/tasks"
)

// library indexes pictures that differ, and copies of the first. A tenth more come later,
// and so lie scattered in a layer of their own.
func library(t *testing.T, pictures, copies int, methods ...string) (*harness.Service, *index.Snapshot) {
	s, folder := harness.Start(t), t.TempDir()
	for i := range pictures + copies {
		seed := uint64(max(0, i-copies))
		harness.Write(t, folder, fmt.Sprintf("%04d.jpg", i*7919%(pictures+copies)), scene.JPEG(seed, 48, 16))
	}
	s.Index(t, "c", tasks.IndexRequest{Source: folder, Methods: methods})
	for i := range pictures / 10 {
		harness.Write(t, folder, fmt.Sprintf("%04d-later.jpg", 7*i), scene.JPEG(uint64(pictures+i), 48, 16))
	}
	s.Index(t, "c", tasks.IndexRequest{})
	snapshot, err := s.Resources.Indexes.Of("c").Snapshot(t.Context())
	harness.Check(t, err)
	return s, snapshot
}

func rankerOf(t *testing.T, s *harness.Service, snapshot *index.Snapshot, name string) (rank.Ranker, []rank.Query) {
	chosen, err := measure.Choose(t.Context(), snapshot.Index(), snapshot.Manifest, name, nil)
	harness.Check(t, err)
	ranker, rows := rank.New(snapshot, chosen, s.Resources.Budget), make([]int, snapshot.Len())
	for row := range rows {
		rows[row] = row
	}
	queries, err := ranker.Queries(t.Context(), rows)
	harness.Check(t, err)
	return ranker, queries
}

func TestBestEqualsSortingEveryRow(t *testing.T) {
	s, snapshot := library(t, 200, 100, "fusion", "cch")
	random := rand.New(rand.NewPCG(1, 1))
	for _, name := range []string{"fusion", "cch"} {
		ranker, all := rankerOf(t, s, snapshot, name)
		for _, density := range []float64{0, 0.01, 0.5, 1} {
			rows := rank.Rows{Range: rank.Range{From: random.IntN(20), To: snapshot.Len() - random.IntN(20)}, Only: bitset.New(snapshot.Len())}
			for row := range snapshot.Len() {
				if random.Float64() < density {
					rows.Only.Add(row)
				}
			}
			if density == 1 {
				rows = rank.All(snapshot)
			}
			var passing []int
			for row := rows.From; row < rows.To; row++ {
				if rows.Only == nil || rows.Only.Has(row) {
					passing = append(passing, row)
				}
			}
			for _, queries := range [][]rank.Query{all[7:8], all[:40]} {
				k := 1 + random.IntN(30)
				best, err := ranker.Best(t.Context(), queries, rows, k)
				harness.Check(t, err)
				for i, query := range queries {
					others := slices.DeleteFunc(slices.Clone(passing), func(row int) bool { return row == query.Without[0] })
					want, err := ranker.Score(t.Context(), query, others)
					harness.Check(t, cmp.Or(err, ranker.Sort(t.Context(), query, want)))
					if want = want[:min(k, len(want))]; !slices.Equal(best[i], want) {
						t.Fatalf("%s, with %g of the rows: got %v, want %v", name, density, best[i], want)
					}
				}
			}
		}
	}
}

func TestRemovedImagesCrowdOutNoMatch(t *testing.T) {
	testenv.Long(t)
	const pictures, removed = 600, 120
	s, folder := harness.Start(t), t.TempDir()
	name := func(i int) string { return fmt.Sprintf("%04d.jpg", i) }
	for i := range pictures {
		harness.Write(t, folder, name(i), scene.JPEG(uint64(max(i, removed)), 16, 16))
	}
	s.Index(t, "c", tasks.IndexRequest{Source: folder})
	for i := range removed {
		harness.Check(t, os.Remove(filepath.Join(folder, name(i))))
	}
	s.Index(t, "c", tasks.IndexRequest{})
	snapshot, err := s.Resources.Indexes.Of("c").Snapshot(t.Context())
	harness.Check(t, err)

	// Row 0 is the one copy that is left, and the lower layer still has the others.
	ranker, queries := rankerOf(t, s, snapshot, "fusion")
	together, err := ranker.Best(t.Context(), queries[:8], rank.All(snapshot), 3)
	harness.Check(t, err)
	alone, err := ranker.BestForOne(t.Context(), queries[0], rank.All(snapshot), 3)
	if err != nil || len(snapshot.Layers) != 2 || len(alone) != 3 || !slices.Equal(alone, together[0]) {
		t.Errorf("%d layers gave %v alone and %v together: %v", len(snapshot.Layers), alone, together[0], err)
	}
}

// counting counts the comparisons of a method.
type counting struct {
	method.Embedding
	comparisons *atomic.Int64
}

type countedSignature struct {
	method.Signature
	comparisons *atomic.Int64
}

func (c counting) Load(stored []byte) method.Signature {
	return countedSignature{c.Embedding.Load(stored), c.comparisons}
}

func (s countedSignature) Compare(other method.Signature) method.Score {
	s.comparisons.Add(1)
	return s.Signature.Compare(other.(countedSignature).Signature)
}

func TestCopiesCostAsOneQuery(t *testing.T) {
	testenv.Long(t)
	const copies = 300
	s, snapshot := library(t, 1, copies, "fusion")
	ranker, queries := rankerOf(t, s, snapshot, "fusion")
	var comparisons atomic.Int64
	ranker.Measure.Method = counting{ranker.Measure.Method.(method.Embedding), &comparisons}
	best, err := ranker.Best(t.Context(), queries, rank.All(snapshot), 20)
	if err != nil || len(best[copies]) != 20 || comparisons.Load() > 2*copies {
		t.Fatalf("%d comparisons gave %v, %v", comparisons.Load(), best[copies], err)
	}
}
