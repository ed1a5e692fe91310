package search_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/engine/rank"
	"github.com/nearset-search/nearset/internal/feature/search"
	"github.com/nearset-search/nearset/internal/imaging/scene"
	"github.com/nearset-search/nearset/internal/method/tolerance"
	"github.com/nearset-search/nearset/tasks"
)

func byKey(seed int) tasks.Example { return tasks.Example{Key: harness.Key(seed)} }

func ask(t *testing.T, s *harness.Service, query tasks.Query) []tasks.Match {
	t.Helper()
	answer, err := search.Search(t.Context(), s.Resources, "c", query)
	harness.Check(t, err)
	return answer.Matches
}

func rankOf(matches []tasks.Match, key string) int {
	return slices.IndexFunc(matches, func(m tasks.Match) bool { return m.Key == key })
}

func TestQueries(t *testing.T) {
	const count = 90
	s := harness.Start(t)
	s.Index(t, "c", tasks.IndexRequest{Source: harness.Pictures(t, count), Methods: []string{"cch", "fusion", "circts"}})

	t.Run("a key is left out, and fewer matches are the start of more", func(t *testing.T) {
		for _, method := range []string{"fusion", "cch", "circts"} {
			all, few := ask(t, s, tasks.Query{Example: byKey(4), Method: method, K: 500}), ask(t, s, tasks.Query{Example: byKey(4), Method: method, K: 3})
			if len(all) != count-1 || rankOf(all, harness.Key(4)) >= 0 || !slices.Equal(few, all[:3]) {
				t.Errorf("%s gave %v and %v", method, few, all)
			}
		}
	})
	t.Run("an upload and its resized copy find the image first", func(t *testing.T) {
		for seed := range 20 {
			for _, upload := range [][]byte{harness.Picture(seed), scene.JPEG(uint64(seed), 480, 320)} {
				if first := ask(t, s, tasks.Query{Example: tasks.Example{Image: upload}})[0]; first.Key != harness.Key(seed) {
					t.Errorf("%s found %v first", harness.Key(seed), first)
				}
			}
		}
	})
	t.Run("the prefix applies before the cut", func(t *testing.T) {
		prefix := scene.Theme(1) + "/"
		matches := ask(t, s, tasks.Query{Example: byKey(0), Prefix: prefix, K: 3})
		if len(matches) != 3 || slices.ContainsFunc(matches, func(m tasks.Match) bool { return !strings.HasPrefix(m.Key, prefix) }) {
			t.Errorf("got %v", matches)
		}
		if none := ask(t, s, tasks.Query{Example: byKey(0), Prefix: "nothing/"}); len(none) != 0 {
			t.Errorf("got %v", none)
		}
	})
	t.Run("the minimum score cuts", func(t *testing.T) {
		all := ask(t, s, tasks.Query{Example: byKey(0)})
		if cut := ask(t, s, tasks.Query{Example: byKey(0), MinScore: all[4].Score}); !slices.Equal(cut, all[:5]) {
			t.Errorf("got %v of %v", cut, all)
		}
	})
	t.Run("examples pull and push", func(t *testing.T) {
		plain := ask(t, s, tasks.Query{Example: byKey(0), K: count})
		twin := tasks.Example{Image: harness.Picture(1)}
		pulled := ask(t, s, tasks.Query{Example: byKey(0), Like: []tasks.Example{twin}, K: count})
		if before, after := rankOf(plain, harness.Key(1)), rankOf(pulled, harness.Key(1)); after >= before {
			t.Errorf("a liked image went from rank %d to %d", before, after)
		}
		var best int
		_, _ = fmt.Sscanf(plain[0].Key[strings.Index(plain[0].Key, "/")+1:], "%d", &best)
		pushed := ask(t, s, tasks.Query{Example: byKey(0), Unlike: []tasks.Example{{Image: harness.Picture(best)}}, K: count})
		if place := rankOf(pushed, plain[0].Key); place < count/2 {
			t.Errorf("an unliked image only fell to rank %d", place)
		}
	})
	t.Run("a region finds what is in it", func(t *testing.T) {
		collage := image.NewRGBA(image.Rect(0, 0, 384, 128))
		draw.Draw(collage, collage.Rect, scene.Draw(2, 192, 128), image.Point{}, draw.Src)
		draw.Draw(collage, collage.Rect.Add(image.Pt(192, 0)), scene.Draw(3, 192, 128), image.Point{}, draw.Src)
		var file bytes.Buffer
		harness.Check(t, png.Encode(&file, collage))
		for seed, x := range map[int]float64{2: 0, 3: 0.5} {
			example := tasks.Example{Image: file.Bytes(), Region: &tasks.Region{X: x, Width: 0.5, Height: 1}}
			if first := ask(t, s, tasks.Query{Example: example})[0]; first.Key != harness.Key(seed) {
				t.Errorf("the half at %g found %v", x, first)
			}
		}
	})
	t.Run("queued queries answer as direct ones, and fail alone", func(t *testing.T) {
		for _, size := range []int{2, 80} {
			for _, exhaustive := range []bool{false, true} {
				queries := []tasks.Query{{Example: tasks.Example{Key: "absent"}}}
				for seed := 1; seed < size; seed++ {
					queries = append(queries, tasks.Query{Example: byKey(seed), Method: "circts", Exhaustive: exhaustive})
				}
				answers := harness.Do[tasks.QueryResult](t, s, "c", tasks.QueryRequest{Queries: queries}).Answers
				if last := size - 1; answers[0].Error == "" || !slices.Equal(answers[last].Matches, ask(t, s, queries[last])) {
					t.Errorf("%d queries, exhaustive %t, gave %v … %v", size, exhaustive, answers[0], answers[last])
				}
			}
		}
	})
	t.Run("bad queries name their cause", func(t *testing.T) {
		for cause, query := range map[string]tasks.Query{
			"no method":    {Example: byKey(0), Method: "best"},
			"indexed with": {Example: byKey(0), Method: "tnm"},
			"no parameter": {Example: byKey(0), Params: tasks.Params{"speed": "9"}},
			"no image":     {Example: tasks.Example{Key: "absent"}},
			"cannot use":   {Example: tasks.Example{Image: []byte("text")}},
			"region":       {Example: tasks.Example{Key: harness.Key(0), Region: &tasks.Region{X: 2, Width: 1, Height: 1}}},
		} {
			if _, err := search.Search(t.Context(), s.Resources, "c", query); !problem.Is(err) || !strings.Contains(err.Error(), cause) {
				t.Errorf("want %q, got %v", cause, err)
			}
		}
		if _, err := search.Search(t.Context(), s.Resources, "other", tasks.Query{Example: byKey(0)}); !errors.Is(err, problem.ErrNotFound) {
			t.Errorf("an absent collection gave %v", err)
		}
	})
}

func TestACostlyMethodStartsFromAShortlist(t *testing.T) {
	testenv.Long(t)
	count := rank.ShortlistSize(tolerance.IT2FNM1) + 50
	s, folder := harness.Start(t), t.TempDir()
	for seed := range count {
		harness.Write(t, folder, harness.Key(seed), scene.JPEG(uint64(seed), 96, 12))
	}
	s.Index(t, "c", tasks.IndexRequest{Source: folder, Methods: []string{"it2fnm1"}})
	query := tasks.Query{Example: tasks.Example{Image: scene.JPEG(7, 96, 12)}, Method: "it2fnm1"}
	quick, err := search.Search(t.Context(), s.Resources, "c", query)
	if err != nil || quick.Shortlist == nil || quick.Shortlist.Method != "cch" || quick.Matches[0].Key != harness.Key(7) {
		t.Fatalf("got %+v, %v", quick, err)
	}
	seen := map[string]bool{}
	for offset := 0; offset < count; offset += 995 { // the second page ends within the shortlist, and the third past it
		paged := query
		paged.Offset, paged.K = offset, 995
		for _, match := range ask(t, s, paged) {
			seen[match.Key] = true
		}
	}
	if len(seen) != count {
		t.Errorf("the pages have %d of the %d images", len(seen), count)
	}
	query.Exhaustive = true
	whole, err := s.Client.Search(t.Context(), "c", query)
	if err != nil || whole.Shortlist != nil || !slices.Equal(whole.Matches, ask(t, s, query)) {
		t.Fatalf("got %+v, %v", whole, err)
	}
}

func TestTiesFavourNoFolder(t *testing.T) {
	s, folder := harness.Start(t), t.TempDir()
	for i := range 40 {
		harness.Write(t, folder, fmt.Sprintf("%c/%d.jpg", 'a'+i/20, i), harness.Picture(1))
	}
	s.Index(t, "c", tasks.IndexRequest{Source: folder, Methods: []string{"cch"}})
	matches := ask(t, s, tasks.Query{Example: tasks.Example{Image: harness.Picture(2)}})
	if fromA := len(slices.DeleteFunc(matches, func(m tasks.Match) bool { return m.Key[0] != 'a' })); fromA < 5 || fromA > 15 {
		t.Fatalf("%d of the 20 best of equal images are from the first folder", fromA)
	}
}
