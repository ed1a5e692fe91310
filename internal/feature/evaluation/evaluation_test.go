package evaluation_test

import (
	"fmt"
	"image/png"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/feature/search"
	"github.com/nearset-search/nearset/tasks"
)

// byQueries works out each class's precision at 20 and mAP, and the whole's under "",
// from the answers to queries.
func byQueries(t *testing.T, s *harness.Service, query tasks.Query, keys []string, labels tasks.Labels) map[string]tasks.Retrieval {
	sums := map[string]tasks.Retrieval{}
	for _, query.Key = range keys {
		answer, err := search.Search(t.Context(), s.Resources, "c", query)
		harness.Check(t, err)
		class := labels.Of(query.Key)
		var found, early, precisions float64
		for i, match := range answer.Matches {
			if class != "" && labels.Of(match.Key) == class {
				found++
				precisions += found / float64(i+1)
			}
			if i < 20 {
				early = found
			}
		}
		for _, name := range []string{"", class} {
			if sum := sums[name]; found > 0 {
				sums[name] = tasks.Retrieval{Queries: sum.Queries + 1, PrecisionAt20: sum.PrecisionAt20 + early/20, MAP: sum.MAP + precisions/found}
			}
		}
	}
	return sums
}

func checkMethod(t *testing.T, got tasks.MethodEvaluation, sums map[string]tasks.Retrieval) {
	if len(got.Classes) != len(sums)-1 {
		t.Errorf("%s has %d classes, want %d", got.Method, len(got.Classes), len(sums)-1)
	}
	for _, class := range append(got.Classes, tasks.ClassEvaluation{Retrieval: got.Retrieval}) {
		want, n := sums[class.Class], float64(class.Queries)
		if class.Queries != want.Queries || !(math.Abs(class.MAP-want.MAP/n)+math.Abs(class.PrecisionAt20-want.PrecisionAt20/n) < 1e-9) {
			t.Errorf("%s, class %q: %+v, and queries add up to %+v", got.Method, class.Class, class.Retrieval, want)
		}
	}
}

func TestEvaluationRanksAsQueriesDo(t *testing.T) {
	testenv.Long(t)
	s, folder := harness.Start(t), harness.Pictures(t, 48)
	var keys []string
	for seed := range 48 {
		keys = append(keys, harness.Key(seed))
	}
	// Copies in other classes make ties.
	for i, key := range []string{"loose.jpg", "single/a.jpg", "twins/a.jpg", "twins/b.jpg", "twins/c.jpg", "twins/d.jpg"} {
		harness.Write(t, folder, key, harness.Picture(i%2))
		keys = append(keys, key)
	}
	s.Index(t, "c", tasks.IndexRequest{Source: folder, Methods: []string{"fusion", "cch", "tnm"}})
	params := map[string]tasks.Params{"fusion": {"pool": "10"}, "tnm": {"budget": "1000"}}

	job, err := s.Client.Enqueue(t.Context(), "c", tasks.EvaluationRequest{Methods: []string{"all"}, Params: tasks.Params{"pool": "10", "budget": "1000"}})
	harness.Check(t, err)
	result, err := tasks.Await[tasks.EvaluationResult](t.Context(), s.Client, job.ID)
	harness.Check(t, err)
	if len(result.Methods) != 3 || result.Method != "fusion" || result.MAP != result.Methods[0].MAP || result.Unlabelled != 1 || result.Alone != 1 {
		t.Fatalf("%+v", result)
	}
	for _, got := range result.Methods {
		query := tasks.Query{Method: got.Method, Params: params[got.Method], K: len(keys)}
		checkMethod(t, got, byQueries(t, s, query, keys, tasks.Labels{Folders: true}))
	}
	for _, name := range []string{result.Files.PrecisionRecall, result.Files.PrecisionAtK, result.Files.Classes} {
		body, _, err := s.Client.OpenResult(t.Context(), job.ID, name)
		harness.Check(t, err)
		_, err = png.Decode(body)
		harness.Check(t, err)
		harness.Check(t, body.Close())
	}

	labels := tasks.Labels{ByKey: map[string]string{"gone.jpg": "0"}}
	for i, key := range keys[20:] {
		labels.ByKey[key] = fmt.Sprint(i % 3)
	}
	result = harness.Do[tasks.EvaluationResult](t, s, "c", tasks.EvaluationRequest{Methods: []string{"cch"}, Labels: &labels})
	checkMethod(t, result.MethodEvaluation, byQueries(t, s, tasks.Query{Method: "cch", K: len(keys)}, keys, labels))
	if result.Unlabelled != 20 || result.Unmatched != 1 || !slices.Equal(result.UnmatchedKeys, []string{"gone.jpg"}) {
		t.Errorf("%+v", result)
	}

	// Under half of the rows are computed by themselves, and more are picked from the whole matrix.
	for _, count := range []int{9, 35} {
		clear(labels.ByKey)
		for i := range count {
			labels.ByKey[keys[i*5%len(keys)]] = fmt.Sprint(i % 3)
		}
		result = harness.Do[tasks.EvaluationResult](t, s, "c", tasks.EvaluationRequest{Methods: []string{"tnm"}, Params: params["tnm"], Labels: &labels})
		checkMethod(t, result.MethodEvaluation, byQueries(t, s, tasks.Query{Method: "tnm", Params: params["tnm"], K: len(keys)}, keys, labels))
	}
}

func TestASampleOfQueriesRanksTheWholeCollection(t *testing.T) {
	s, folder := harness.Start(t), t.TempDir()
	// A class's images are all alike, so any of them measures as the whole class does.
	for class, size := range []int{2, 9, 9, 20} {
		for i := range size {
			harness.Write(t, folder, fmt.Sprintf("%d/%d.jpg", class, i), harness.Picture(class))
		}
	}
	s.Index(t, "c", tasks.IndexRequest{Source: folder, Methods: []string{"cch", "tnm"}})
	for size, want := range map[int][]int{3: {1, 1, 1}, 14: {2, 4, 4, 4}, 32: {2, 9, 9, 12}, 99: {2, 9, 9, 20}} {
		request := tasks.EvaluationRequest{Methods: []string{"all"}, Params: tasks.Params{"budget": "1000"}, Queries: size}
		result := harness.Do[tasks.EvaluationResult](t, s, "c", request)
		for _, method := range result.Methods {
			var got []int
			for i, class := range method.Classes {
				got = append(got, class.Queries)
				others := map[string]float64{"0": 1, "1": 8, "2": 8, "3": 19}[class.Class]
				if class.Class != result.Classes[i].Class || class.MAP != 1 || math.Abs(class.PrecisionAt20-others/20) > 1e-9 {
					t.Errorf("%s with %d queries: %+v", method.Method, size, class)
				}
			}
			if !slices.Equal(got, want) || method.Queries != min(size, 40) {
				t.Errorf("%s took %d queries of %d, by class %v", method.Method, method.Queries, size, got)
			}
		}
	}
}

func TestTiesFavourNoClass(t *testing.T) {
	s, folder := harness.Start(t), t.TempDir()
	for i := range 200 {
		harness.Write(t, folder, fmt.Sprintf("%d/%d.jpg", i%2, i), harness.Picture(0))
	}
	s.Index(t, "c", tasks.IndexRequest{Source: folder, Methods: []string{"cch"}})
	for _, class := range harness.Do[tasks.EvaluationResult](t, s, "c", tasks.EvaluationRequest{}).Classes {
		if class.MAP < 0.4 || class.MAP > 0.62 {
			t.Errorf("among equal images, class %s has an mAP of %v", class.Class, class.MAP)
		}
	}
}

func TestUselessLabelsAreRefused(t *testing.T) {
	s, folder := harness.Start(t), t.TempDir()
	harness.Write(t, folder, "a.jpg", harness.Picture(0))
	harness.Write(t, folder, "b.jpg", harness.Picture(1))
	s.Index(t, "c", tasks.IndexRequest{Source: folder, Methods: []string{"cch"}})
	for want, labels := range map[string]*tasks.Labels{
		"not in folders":         nil,
		`keys are like "a.jpg"`:  {ByKey: map[string]string{"photos/a.jpg": "x"}},
		"has two images":         {ByKey: map[string]string{"a.jpg": "x", "b.jpg": "y"}},
		"any ranking is perfect": {ByKey: map[string]string{"a.jpg": "x", "b.jpg": "x"}},
	} {
		if _, err := harness.Try[tasks.EvaluationResult](t, s, "c", tasks.EvaluationRequest{Labels: labels}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
