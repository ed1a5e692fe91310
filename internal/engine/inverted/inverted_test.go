package inverted_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/engine/inverted"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/engine/process"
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

// checkPages holds small pages against one large one, for a lone example and for a blend.
func checkPages(t *testing.T, s *harness.Service) {
	const pages, k = 22, 15
	byKey := func(a, b tasks.Match) int { return strings.Compare(a.Key, b.Key) }
	for i := range 30 {
		query := tasks.Query{Example: tasks.Example{Vector: vectorOf(-1 - i)}, K: pages * k}
		if i%3 == 0 {
			query.Unlike = []tasks.Example{{Key: keyOf(i)}}
			query.Like = []tasks.Example{{Key: keyOf(i + 1)}}
		}
		whole := ask(t, s, query).Matches
		if !slices.IsSortedFunc(whole, func(a, b tasks.Match) int { return cmp.Compare(b.Score, a.Score) }) {
			t.Errorf("query %d is out of order", i)
		}
		var paged []tasks.Match
		for query.K = k; query.Offset < pages*k; query.Offset += k {
			paged = append(paged, ask(t, s, query).Matches...)
		}
		slices.SortFunc(whole, byKey)
		slices.SortFunc(paged, byKey)
		if len(whole) != pages*k || !slices.Equal(paged, whole) {
			t.Errorf("the pages of query %d repeat or skip an image", i)
		}
	}
}

var file = scene.JPEG(1, 16, 16)

func collectionOfCopies(t *testing.T, folder string) *harness.Service {
	s := harness.Start(t)
	for i := range images {
		harness.Write(t, folder, keyOf(i), file)
	}
	s.Index(t, "c", tasks.IndexRequest{Source: folder, Methods: []string{"cch"}})
	return s
}

func TestListsAreBuiltSearchedAndKeptUp(t *testing.T) {
	folder := t.TempDir()
	s := collectionOfCopies(t, folder)
	importVectors(t, s, 0, images)
	defer func(rows int) { inverted.MinRows = rows }(inverted.MinRows)
	inverted.MinRows = 1000
	s.Index(t, "c", tasks.IndexRequest{})
	checkRecall(t, s, true)
	checkRecall(t, s, true, "side>-0.7")
	checkRecall(t, s, false, "number<3")
	checkPages(t, s)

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
	checkBatches(t, s)
	checkSmallCache(t, s)
}

// checkBatches also shows that a query's matches do not depend on the rest of its batch.
func checkBatches(t *testing.T, s *harness.Service) {
	ctx := t.Context()
	snapshot, err := s.Resources.Indexes.Of("c").Snapshot(ctx)
	harness.Check(t, err)
	chosen, err := measure.Choose(ctx, snapshot.Index(), snapshot.Manifest, "mine", nil)
	harness.Check(t, err)
	exact := rank.New(snapshot, chosen, s.Resources.Budget)
	ranker, err := exact.WithLists(ctx)
	harness.Check(t, err)
	queries, err := ranker.Queries(ctx, rand.New(rand.NewPCG(1, 1)).Perm(snapshot.Len()))
	harness.Check(t, err)
	best := func(r rank.Ranker, queries []rank.Query) [][]rank.Hit {
		lists, err := r.Best(ctx, queries, rank.All(snapshot), 20)
		harness.Check(t, err)
		return lists
	}
	together, kept := best(ranker, queries), 0
	if few := best(ranker, queries[:30]); !slices.EqualFunc(few, together[:30], slices.Equal) {
		t.Errorf("among few, %v; among all, %v", few, together[:30])
	}
	for i, hits := range best(exact, queries) {
		kept += len(slices.DeleteFunc(hits, func(hit rank.Hit) bool { return !slices.Contains(together[i], hit) }))
	}
	if 100*kept < 98*20*len(queries) {
		t.Errorf("%d queries kept %d of their best 20", len(queries), kept)
	}
}

// checkSmallCache has a server whose cache the vectors do not fit give the same answers.
func checkSmallCache(t *testing.T, s *harness.Service) {
	small := process.New(s.Resources.Store, 1, 512<<10)
	for i := range 20 {
		query := tasks.Query{Example: tasks.Example{Vector: vectorOf(-1 - i)}, Params: tasks.Params{"pool": "1"}}
		got, err := search.Search(t.Context(), small, "c", query)
		harness.Check(t, err)
		if want := ask(t, s, query); !slices.Equal(got.Matches, want.Matches) {
			t.Fatalf("got %v, want %v", got.Matches, want.Matches)
		}
	}
}

// On a circle, neighbours are so near that rounding to bytes decides their dot products.
func TestRoundingLosesNoMatch(t *testing.T) {
	testenv.Long(t)
	defer func(rows int) { inverted.MinRows = rows }(inverted.MinRows)
	inverted.MinRows = 1000
	s := collectionOfCopies(t, t.TempDir())
	request := tasks.ImportRequest{ImportOptions: tasks.ImportOptions{Method: "mine"}}
	for i := range images {
		request.Keys = append(request.Keys, keyOf(i))
		request.Vectors = append(request.Vectors, vectorOf(i)[:2])
	}
	harness.Do[tasks.ImportResult](t, s, "c", request)
	for i := range 300 {
		query := tasks.Query{Example: tasks.Example{Vector: vectorOf(-1 - i)[:2]}}
		quick := ask(t, s, query)
		query.Exhaustive = true
		if quick.Approximate == nil || !slices.Equal(quick.Matches, ask(t, s, query).Matches) {
			t.Errorf("query %d gave %+v", i, quick.Approximate)
		}
	}
}
