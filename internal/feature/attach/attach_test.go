package attach_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/nearset-search/nearset/internal/base/npy"
	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/feature/attach"
	"github.com/nearset-search/nearset/internal/feature/search"
	"github.com/nearset-search/nearset/tasks"
)

const images = 40

func start(t *testing.T) (s *harness.Service, folder string) {
	s, folder = harness.Start(t), harness.Pictures(t, images)
	s.Index(t, "c", tasks.IndexRequest{Source: folder, Methods: []string{"cch"}})
	return s, folder
}

func found(t *testing.T, s *harness.Service, query tasks.Query) (keys []string) {
	t.Helper()
	answer, err := search.Search(t.Context(), s.Resources, "c", query)
	harness.Check(t, err)
	for _, match := range answer.Matches {
		keys = append(keys, match.Key)
	}
	return keys
}

func TestAttributesFilterSearches(t *testing.T) {
	s, folder := start(t)
	request := tasks.AttributesRequest{ByKey: map[string]map[string]string{"absent.jpg": {"seller": "x"}}}
	for seed := range images - 10 {
		request.ByKey[harness.Key(seed)] = map[string]string{"Seller": []string{"Ann", "Bo", "ANN"}[seed%3], "price": fmt.Sprint(seed)}
	}
	result, err := s.Client.SetAttributes(t.Context(), "c", request)
	if err != nil || result.Set != images-10 || !slices.Equal(result.UnknownKeys, []string{"absent.jpg"}) {
		t.Fatalf("%+v, %v", result, err)
	}
	upload := tasks.Example{Image: harness.Picture(99)}
	check := func(where []string, passes func(seed int) bool) {
		t.Helper()
		want := slices.DeleteFunc(found(t, s, tasks.Query{Example: upload, K: images}), func(key string) bool {
			for seed := range images {
				if harness.Key(seed) == key {
					return !passes(seed)
				}
			}
			return true
		})
		query := tasks.Query{Example: upload, Where: where, K: 3}
		got := found(t, s, query)
		query.Offset, query.K, query.Exhaustive = 3, images, true
		queued, err := s.Client.Search(t.Context(), "c", query)
		harness.Check(t, err)
		for _, match := range queued.Matches {
			got = append(got, match.Key)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q gave %q, want %q", where, got, want)
		}
	}
	check([]string{"seller=ann", "price>=20"}, func(seed int) bool { return seed%3 != 1 && seed >= 20 && seed < 30 })
	check([]string{"seller!=ann", "format=jpg", "width>10", "modified>2001", "taken="}, func(seed int) bool { return seed%3 == 1 || seed >= 30 })
	check([]string{"seller=https://example.com/?a=1&width=5"}, func(int) bool { return false })
	check([]string{"bytes>1GB"}, func(int) bool { return false })

	// Other attributes stay when one is removed, and all stay when the file changes.
	_, err = s.Client.SetAttributes(t.Context(), "c", tasks.AttributesRequest{ByKey: map[string]map[string]string{harness.Key(1): {"seller": ""}}})
	harness.Check(t, err)
	harness.Write(t, folder, harness.Key(1), harness.Picture(77))
	s.Index(t, "c", tasks.IndexRequest{Full: true})
	check([]string{"seller=", "price<5"}, func(seed int) bool { return seed == 1 })

	for where, cause := range map[string]string{
		"seler=ann": "price, seller", "seller>1": "all numbers", "price=2023-01-05": "is a number", `seller!="ann"`: "quotes",
		"seller=ann AND price<5": "two conditions", "seller=ann,width>1": "two conditions", "seller=ann || seller=bo": "two conditions",
	} {
		if _, err := search.Search(t.Context(), s.Resources, "c", tasks.Query{Example: upload, Where: []string{where}}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: %v", where, err)
		}
	}
}

func TestKeysAreMatchedAsPeopleTypeThem(t *testing.T) {
	s, folder := harness.Start(t), t.TempDir()
	for seed, key := range []string{"a/1.jpg", "a/2.jpg", "a/3.jpg", "cafe\u0301.jpg"} {
		harness.Write(t, folder, key, harness.Picture(seed))
	}
	s.Index(t, "c", tasks.IndexRequest{Source: folder, Methods: []string{"cch"}})
	result, err := s.Client.SetAttributes(t.Context(), "c", tasks.AttributesRequest{ByKey: map[string]map[string]string{
		`a\1.jpg`: {"n": "1"}, "./a/2.jpg ": {"n": "1"}, "café.jpg": {"n": "1"}, "a/3.jpg": {"n": "2"}, "./a/3.jpg": {"n": "1"},
	}})
	if err != nil || result.Set != 4 || !slices.Equal(result.UnknownKeys, []string{"./a/3.jpg"}) {
		t.Fatalf("%+v, %v", result, err)
	}
	got := found(t, s, tasks.Query{Example: tasks.Example{Image: harness.Picture(9)}, Where: []string{"n=1"}})
	if slices.Sort(got); !slices.Equal(got, []string{"a/1.jpg", "a/2.jpg", "cafe\u0301.jpg"}) {
		t.Errorf("got %q", got)
	}
}

func TestImportedVectorsComeInTheOrderOfTheirCosine(t *testing.T) {
	s, _ := start(t)
	request := tasks.ImportRequest{ImportOptions: tasks.ImportOptions{Method: "mine"}}
	for seed := range images {
		// Each is farther from the query than the last, and a third lie on its other side.
		angle := (0.5 + 0.03*float64(seed)) * []float64{1, 1, -1}[seed%3]
		request.Keys = append(request.Keys, harness.Key(seed))
		request.Vectors = append(request.Vectors, tasks.Vector{float32(math.Cos(angle)), float32(math.Sin(angle))})
	}
	_, err := s.Client.Import(t.Context(), "c", request)
	harness.Check(t, err)
	query := tasks.Query{Example: tasks.Example{Vector: tasks.Vector{1, 0}}, K: images}
	if got := found(t, s, query); !slices.Equal(got, request.Keys) {
		t.Errorf("got %q", got)
	}
	query.Params = tasks.Params{"rerank": "1"}
	if slices.Equal(found(t, s, query), request.Keys) {
		t.Error("re-ranking changed nothing")
	}
}

// vectorOf puts the images of a theme close together, in the order of their seeds.
func vectorOf(seed int) tasks.Vector {
	vector := make(tasks.Vector, 11)
	vector[seed%10], vector[10] = 1, float32(seed/10)/5
	return vector
}

func TestImportedVectorsAreAMethod(t *testing.T) {
	s, folder := start(t)
	request := tasks.ImportRequest{ImportOptions: tasks.ImportOptions{Method: "mine"}}
	const imported = 30
	for seed := range imported {
		request.Keys = append(request.Keys, harness.Key(seed))
		request.Vectors = append(request.Vectors, vectorOf(seed))
	}
	if result, err := s.Client.Import(t.Context(), "c", request); err != nil || result.Imported != imported {
		t.Fatalf("%+v, %v", result, err)
	}
	byVector := tasks.Query{Example: tasks.Example{Vector: vectorOf(3)}, K: images}
	before := found(t, s, byVector)
	if len(before) != imported || !slices.Equal(before[:3], []string{harness.Key(3), harness.Key(13), harness.Key(23)}) {
		t.Fatalf("got %q", before)
	}

	t.Run("an image is no example for them", func(t *testing.T) {
		byImage := tasks.Query{Example: tasks.Example{Image: harness.Picture(1)}, Method: "mine"}
		if _, err := search.Search(t.Context(), s.Resources, "c", byImage); err == nil || !strings.Contains(err.Error(), "were imported") {
			t.Error(err)
		}
	})
	t.Run("matrices and evaluations take them", func(t *testing.T) {
		evaluated := harness.Do[tasks.EvaluationResult](t, s, "c", tasks.EvaluationRequest{Methods: []string{"mine", "cch"}})
		if evaluated.MAP != 1 || evaluated.Queries != imported || evaluated.Unsigned != images-imported {
			t.Errorf("%+v", evaluated)
		}
		for _, top := range []int{0, images} {
			if result := harness.Do[tasks.MatrixResult](t, s, "c", tasks.MatrixRequest{Method: "mine", Top: top, Rerank: top > 0, Format: tasks.CSV}); result.Rows != images {
				t.Errorf("%+v", result)
			}
		}
		s.Index(t, "other", tasks.IndexRequest{Source: harness.Pictures(t, 2), Methods: []string{"cch"}})
		if _, err := harness.Try[tasks.MatrixResult](t, s, "c", tasks.MatrixRequest{Method: "mine", Against: "other"}); err == nil || !strings.Contains(err.Error(), "import") {
			t.Error(err)
		}
	})
	t.Run("a bad import changes nothing", func(t *testing.T) {
		type row struct {
			Key    string    `parquet:"key"`
			Vector []float32 `parquet:"vector,list"`
		}
		good := row{harness.Key(33), vectorOf(3)}
		for cause, rows := range map[string][]row{
			"has 3 numbers": {good, {harness.Key(4), []float32{1, 2, 3}}},
			"--replace":     {{harness.Key(4), []float32{1, 2, 3}}},
			"NaN":           {good, {harness.Key(4), append(vectorOf(4)[1:], float32(math.NaN()))}},
			"zeros":         {good, {harness.Key(4), make([]float32, 11)}},
			"absent.jpg":    {good, {"absent.jpg", vectorOf(4)}},
			"two vectors":   {good, good},
		} {
			var file bytes.Buffer
			harness.Check(t, parquet.Write(&file, rows))
			vectors, err := attach.OpenVectors(bytes.NewReader(file.Bytes()), int64(file.Len()), nil)
			harness.Check(t, err)
			_, err = attach.Target{Resources: s.Resources, Collection: "c"}.Import(t.Context(), request.ImportOptions, vectors)
			if err == nil || !strings.Contains(err.Error(), cause) || !slices.Equal(found(t, s, byVector), before) {
				t.Errorf("want %q, got %v", cause, err)
			}
		}
	})
	t.Run("a vector goes when its image changes", func(t *testing.T) {
		harness.Write(t, folder, harness.Key(3), harness.Picture(77))
		s.Index(t, "c", tasks.IndexRequest{Full: true})
		if after := found(t, s, byVector); !slices.Equal(after, before[1:]) {
			t.Errorf("got %q", after)
		}
	})
	t.Run("others replace them", func(t *testing.T) {
		array, _ := binary.Append(npy.Header("<f4", 2, 2), binary.LittleEndian, []float32{1, 0, 0, 1})
		keys := "\ufeffkey\r\n" + harness.Key(5) + "\r\nabsent.jpg\r\n\r\n"
		vectors, err := attach.OpenVectors(bytes.NewReader(array), int64(len(array)), []byte(keys))
		harness.Check(t, err)
		_, err = attach.Target{Resources: s.Resources, Collection: "c"}.Import(t.Context(), tasks.ImportOptions{Method: "mine", Replace: true, SkipUnknown: true}, vectors)
		harness.Check(t, err)
		if after := found(t, s, tasks.Query{Example: tasks.Example{Vector: tasks.Vector{1, 1}}}); !slices.Equal(after, []string{harness.Key(5)}) {
			t.Errorf("got %q", after)
		}
	})
}
