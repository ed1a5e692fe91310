package index_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/engine/measure"
	"github.com/nearset-search/nearset/internal/engine/process"
	"github.com/nearset-search/nearset/internal/feature/search"
	"github.com/nearset-search/nearset/internal/imaging/picture"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/store/collection"
	"github.com/nearset-search/nearset/internal/store/document"
	"github.com/nearset-search/nearset/internal/store/index"
	"github.com/nearset-search/nearset/storage"
	"github.com/nearset-search/nearset/tasks"
)

// go test ./internal/store/index -run EachFormat -rewrite-fixture
var rewrite = flag.Bool("rewrite-fixture", false, "store the newest format's fixture anew; never once that has been released")

func fixtureOf(format int) string { return filepath.Join("testdata", fmt.Sprint("format-", format)) }

// recording is what the release that stored a fixture read from it.
type recording struct {
	Entries   []index.Entry
	Skips     []index.Skip
	Answers   map[string][]tasks.Match // by method and example
	Copies    [][]string
	Given     map[string]string `json:",omitempty"` // by column and key
	Facts     []picture.Facts   `json:",omitempty"`
	Forgotten []index.Digest    `json:",omitempty"`
}

func record(t *testing.T, folder string) recording {
	store := copyOf(t, filepath.Join(folder, "store")) // a reader may write to its store
	s, ctx := harness.Connect(t, harness.EmbeddedRedis(t), store), t.Context()
	s.AddWorker(t)
	x := s.Resources.Indexes.Of("c")
	definition, err := collection.Load(ctx, s.Resources.Store, "c")
	harness.Check(t, err)
	snapshot, err := x.Snapshot(ctx)
	harness.Check(t, err)
	if len(snapshot.Layers) != 2 {
		t.Fatalf("the fixture has %d layers", len(snapshot.Layers))
	}

	r := recording{Answers: map[string][]tasks.Match{}}
	for entry, err := range snapshot.Entries(ctx, 0, snapshot.Len()) {
		harness.Check(t, err)
		r.Entries = append(r.Entries, entry)
	}
	r.Given, r.Facts = givenAndFacts(t, snapshot, r.Entries)
	forgotten, err := x.Forgotten(ctx)
	harness.Check(t, err)
	r.Forgotten = slices.SortedFunc(maps.Keys(forgotten), func(a, b index.Digest) int { return bytes.Compare(a[:], b[:]) })
	r.Skips, err = x.Skips(ctx, "", 10)
	harness.Check(t, err)
	// The upload shows whether a new signature still goes with the stored ones.
	upload, err := os.ReadFile(filepath.Join(folder, "query.jpg"))
	harness.Check(t, err)
	for _, chosen := range definition.Methods {
		for name, example := range map[string]tasks.Example{"key": {Key: harness.Key(0)}, "upload": {Image: upload}} {
			answer, err := search.Search(ctx, s.Resources, "c", tasks.Query{Example: example, Method: chosen})
			harness.Check(t, err)
			r.Answers[chosen+" by "+name] = answer.Matches
		}
	}
	for _, group := range harness.Do[tasks.DuplicatesResult](t, s, "c", tasks.DuplicatesRequest{}).Groups {
		r.Copies = append(r.Copies, group.Keys)
	}
	return r
}

func givenAndFacts(t *testing.T, snapshot *index.Snapshot, entries []index.Entry) (given map[string]string, all []picture.Facts) {
	for row, entry := range entries {
		stored, err := snapshot.Signature(t.Context(), measure.Facts, row)
		harness.Check(t, err)
		if facts, ok := measure.ReadFacts(stored); ok {
			all = append(all, facts)
		}
		for _, column := range snapshot.GivenColumns() {
			value, err := snapshot.Signature(t.Context(), column, row)
			harness.Check(t, err)
			if given == nil {
				given = map[string]string{}
			}
			given[column.Method+" of "+entry.Key] = fmt.Sprintf("%x", value)
		}
	}
	return given, all
}

func fixtureSource(t *testing.T) string {
	source := harness.Pictures(t, 8)
	harness.Write(t, source, "notes.txt", []byte("no image"))
	return source
}

func changeFixtureSource(t *testing.T, source string) {
	harness.Write(t, source, "copy é.jpg", harness.Picture(2))
	harness.Check(t, os.Remove(filepath.Join(source, harness.Key(5))))
}

// storeFixture makes two layers: the newer has an addition and a removal.
func storeFixture(t *testing.T, fixture string) {
	s, source := harness.Start(t), fixtureSource(t)
	harness.Write(t, source, "forgotten.jpg", harness.Picture(20))
	harness.Write(t, source, "more.jpg", harness.Picture(21))
	s.Index(t, "c", tasks.IndexRequest{Source: source, Methods: []string{"fusion", "cch"}, Params: tasks.Params{"fusion.dimensions": "64"}})
	_, err := s.Client.Forget(t.Context(), "c", "forgotten.jpg")
	harness.Check(t, err)
	changeFixtureSource(t, source)
	s.Index(t, "c", tasks.IndexRequest{})
	harness.Do[tasks.AttributesResult](t, s, "c", tasks.AttributesRequest{ByKey: map[string]map[string]string{"copy é.jpg": {"seller": "Zoë"}, harness.Key(1): {"price": "12.5"}}})
	harness.Do[tasks.ImportResult](t, s, "c", tasks.ImportRequest{
		ImportOptions: tasks.ImportOptions{Method: "mine"},
		Keys:          []string{harness.Key(0), harness.Key(3), "copy é.jpg"},
		Vectors:       []tasks.Vector{{1, 0, 0, 2}, {0, 1, 0, 2}, {1, 1, 3, 0}},
	})

	harness.Check(t, os.RemoveAll(fixture))
	copyStore(t, s.Resources, filepath.Join(fixture, "store"))
	harness.Write(t, fixture, "query.jpg", harness.Picture(11))
	recorded, err := json.Marshal(record(t, fixture))
	harness.Check(t, err)
	harness.Write(t, fixture, "recording.json", recorded)
}

func copyStore(t *testing.T, resources *process.Resources, folder string) {
	for _, prefix := range []string{"collections/", "indexes/"} {
		for object, err := range resources.Store.List(t.Context(), prefix, "") {
			harness.Check(t, err)
			data, _, err := storage.ReadAll(t.Context(), resources.Store, object.Key, object.Size)
			harness.Check(t, err)
			harness.Write(t, folder, object.Key, data)
		}
	}
}

func TestEachFormatGivesItsRecordedAnswers(t *testing.T) {
	if *rewrite {
		storeFixture(t, fixtureOf(document.Format))
	}
	for format := 1; format <= document.Format; format++ {
		t.Run(fmt.Sprint(format), func(t *testing.T) { wantAsRecorded(t, fixtureOf(format)) })
	}
}

func wantAsRecorded(t *testing.T, fixture string) {
	var want recording
	recorded, err := os.ReadFile(filepath.Join(fixture, "recording.json"))
	harness.Check(t, err)
	harness.Check(t, json.Unmarshal(recorded, &want))
	got := record(t, fixture)
	// Only format 1 has nrs. Its release printed likenesses, from which scores now rise steadily.
	for _, matches := range [][]tasks.Match{want.Answers["nrs by key"], want.Answers["nrs by upload"]} {
		for i := range matches {
			matches[i].Score = method.ScoreAt(2.6 * float64(1-matches[i].Score))
		}
	}

	// Processors differ in the last bits of a sum.
	near := func(a, b tasks.Match) bool { return a.Key == b.Key && math.Abs(float64(a.Score-b.Score)) < 1e-4 }
	for name, matches := range want.Answers {
		// The order of equal scores is not promised.
		byKey := func(a, b tasks.Match) int { return strings.Compare(a.Key, b.Key) }
		slices.SortFunc(matches, byKey)
		slices.SortFunc(got.Answers[name], byKey)
		if !slices.EqualFunc(got.Answers[name], matches, near) {
			t.Errorf("%s gave\n%v\nand it was recorded as\n%v", name, got.Answers[name], matches)
		}
	}
	for _, group := range slices.Concat(got.Copies, want.Copies) {
		slices.Sort(group) // which one is kept is not the format's business
	}
	got.Answers, want.Answers = nil, nil
	if !reflect.DeepEqual(got, want) {
		t.Errorf("the index holds\n%+v\nand it was recorded as\n%+v", got, want)
	}
}
