package inverted_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/engine/inverted"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/engine/rank"
	"github.com/nearset-search/nearset/internal/feature/search"
	"github.com/nearset-search/nearset/internal/imaging/scene"
	"github.com/nearset-search/nearset/tasks"
)

const images = 1500

func keyOf(i int) string { return fmt.Sprintf("%04d.jpg", i) }

// vectorOf is a random point on a sphere. Its first number tells the hemispheres apart.
func vectorOf(i int) tasks.Vector {
	random, vector := rand.New(rand.NewPCG(uint64(i), 1)), make(tasks.Vector, 5)
	for d := range vector {
		vector[d] = float32(random.NormFloat64())
	}
	return vector
}

func importVectors(t *testing.T, s *harness.Service, from, to int) {
	request := tasks.ImportRequest{ImportOptions: tasks.ImportOptions{Method: "mine"}}
	sides := tasks.AttributesRequest{ByKey: map[string]map[string]string{}}
	for i := from; i < to; i++ {
		request.Keys = append(request.Keys, keyOf(i))
		request.Vectors = append(request.Vectors, vectorOf(i))
		sides.ByKey[keyOf(i)] = map[string]string{"side": fmt.Sprint(vectorOf(i)[0]), "number": fmt.Sprint(i)}
	}
	harness.Do[tasks.ImportResult](t, s, "c", request)
	harness.Do[tasks.AttributesResult](t, s, "c", sides)
}

func ask(t *testing.T, s *harness.Service, query tasks.Query) tasks.Answer {
	query.Params = tasks.Params{"pool": "1"}
	answer, err := search.Search(t.Context(), s.Resources, "c", query)
	harness.Check(t, err)
	return answer
}

// checkRecall asks with vectors that the collection does not have.
func checkRecall(t *testing.T, s *harness.Service, approximate bool, where ...string) {
	t.Helper()
	kept, wanted := 0, 0
	for i := range 100 {
		query := tasks.Query{Example: tasks.Example{Vector: vectorOf(-1 - i)}, Where: where}
		quick := ask(t, s, query)
		query.Exhaustive = true
		exact := ask(t, s, query)
		if (quick.Approximate != nil) != approximate || exact.Approximate != nil || len(quick.Matches) != len(exact.Matches) {
			t.Fatalf("%q gave %+v, and exactly %+v", where, quick, exact)
		}
		for _, match := range exact.Matches {
			if slices.Contains(quick.Matches, match) {
				kept++
			}
		}
		wanted += len(exact.Matches)
	}
	if wanted == 0 || 100*kept < 98*wanted {
		t.Errorf("%q kept %d of %d", where, kept, wanted)
	}
}

func TestListsAreBuiltSearchedAndKeptUp(t *testing.T) {
	s, folder := harness.Start(t), t.TempDir()
	file := scene.JPEG(1, 16, 16)
	for i := range images {
		harness.Write(t, folder, keyOf(i), file)
	}
	s.Index(t, "c", tasks.IndexRequest{Source: folder, Methods: []string{"cch"}})
	importVectors(t, s, 0, images)
	defer func(rows int) { inverted.MinRows = rows }(inverted.MinRows)
	inverted.MinRows = 1000
	s.Index(t, "c", tasks.IndexRequest{})
	checkRecall(t, s, true)
	checkRecall(t, s, true, "side>-0.7")
	checkRecall(t, s, false, "number<3")
	if deep := ask(t, s, tasks.Query{Example: tasks.Example{Vector: vectorOf(-1)}, K: 200}); deep.Approximate != nil {
		t.Error("lists were used for 200 matches, which a scan of so few rows finds sooner")
	}

	// A removal, and a new image in a layer of its own.
	harness.Check(t, os.Remove(filepath.Join(folder, keyOf(7))))
	harness.Write(t, folder, keyOf(images), scene.JPEG(2, 16, 16))
	s.Index(t, "c", tasks.IndexRequest{})
	importVectors(t, s, images, images+1)
	for i, present := range map[int]bool{7: false, 8: true, images: true} {
		answer := ask(t, s, tasks.Query{Example: tasks.Example{Vector: vectorOf(i)}})
		if answer.Approximate == nil || (answer.Matches[0].Key == keyOf(i)) != present {
			t.Errorf("image %d gave %+v", i, answer)
		}
	}

	// An import into the large layer.
	harness.Do[tasks.ImportResult](t, s, "c", tasks.ImportRequest{ImportOptions: tasks.ImportOptions{Method: "mine"}, Keys: []string{keyOf(8)}, Vectors: []tasks.Vector{vectorOf(7)}})
	if answer := ask(t, s, tasks.Query{Example: tasks.Example{Vector: vectorOf(7)}}); answer.Approximate == nil || answer.Matches[0].Key != keyOf(8) {
		t.Errorf("got %+v", answer)
	}

	for _, exhaustive := range []bool{false, true} {
		if result := harness.Do[tasks.MatrixResult](t, s, "c", tasks.MatrixRequest{Method: "mine", Top: 5, Exhaustive: exhaustive}); (result.Approximate == nil) != exhaustive {
			t.Errorf("got %+v", result)
		}
	}
	checkBatchEqualsSingleQueries(t, s)
}

func checkBatchEqualsSingleQueries(t *testing.T, s *harness.Service) {
	ctx := t.Context()
	snapshot, err := s.Resources.Indexes.Of("c").Snapshot(ctx)
	harness.Check(t, err)
	chosen, err := measure.Choose(ctx, snapshot.Index(), snapshot.Manifest, "mine", nil)
	harness.Check(t, err)
	ranker, err := rank.New(snapshot, chosen, s.Resources.Budget).WithLists(ctx)
	harness.Check(t, err)
	queries, err := ranker.Queries(ctx, rand.New(rand.NewPCG(1, 1)).Perm(snapshot.Len()))
	harness.Check(t, err)
	together, err := ranker.Best(ctx, queries, rank.All(snapshot), 20)
	harness.Check(t, err)
	for i, query := range queries[:200] {
		if alone, err := ranker.BestForOne(ctx, query, rank.All(snapshot), 20); err != nil || !slices.Equal(alone, together[i]) {
			t.Fatalf("alone %v, together %v: %v", alone, together[i], err)
		}
	}
}
