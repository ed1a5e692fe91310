package matrix_test

import (
	"bytes"
	"encoding/binary"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/nearset-search/nearset/internal/base/spreadsheet"
	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/dev/testenv"
	"github.com/nearset-search/nearset/internal/engine/rank"
	"github.com/nearset-search/nearset/internal/feature/search"
	"github.com/nearset-search/nearset/internal/imaging/scene"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/internal/store/layout"
	"github.com/nearset-search/nearset/tasks"
)

// finished is a matrix job that has succeeded.
type finished struct {
	*testing.T
	tasks.MatrixResult
	service *harness.Service
	id      string
}

func run(t *testing.T, s *harness.Service, collection string, request tasks.MatrixRequest) finished {
	t.Helper()
	job, err := s.Client.Enqueue(t.Context(), collection, request)
	harness.Check(t, err)
	return await(t, s, job.ID)
}

func await(t *testing.T, s *harness.Service, id string) finished {
	t.Helper()
	result, err := tasks.Await[tasks.MatrixResult](t.Context(), s.Client, id)
	harness.Check(t, err)
	return finished{t, result, s, id}
}

func (f finished) file(name string) []byte {
	body, _, err := f.service.Client.OpenResult(f.Context(), f.id, name)
	harness.Check(f, err)
	defer body.Close()
	data, err := io.ReadAll(body)
	harness.Check(f, err)
	return data
}

func (f finished) keys(name string) (keys []string) {
	harness.Check(f, json.Unmarshal(f.file(name), &keys))
	return keys
}

func (f finished) table() [][]string {
	records, err := csv.NewReader(bytes.NewReader(f.file(f.Files.Matrix))).ReadAll()
	harness.Check(f, err)
	return records
}

func array[T float32 | int32](f finished, name, dtype string, columns int) [][]T {
	data := f.file(name)
	start := 10 + int(binary.LittleEndian.Uint16(data[8:]))
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%d, %d), }", dtype, f.Rows, columns)
	if string(data[:8]) != "\x93NUMPY\x01\x00" || start%64 != 0 || data[start-1] != '\n' ||
		strings.TrimSpace(string(data[10:start])) != header || len(data) != start+4*f.Rows*columns {
		f.Fatalf("%s has %d bytes, and starts %q", name, len(data), data[:start])
	}
	rows := make([][]T, f.Rows)
	for i := range rows {
		rows[i] = make([]T, columns)
		_, _ = binary.Decode(data[start+4*i*columns:], binary.LittleEndian, rows[i])
	}
	return rows
}

// matches reads a matrix with Top as a query's answers.
func (f finished) matches(columnKeys []string) [][]tasks.Match {
	scores, columns := array[float32](f, f.Files.Matrix, "<f4", f.Top), array[int32](f, f.Files.Neighbours, "<i4", f.Top)
	lists := make([][]tasks.Match, f.Rows)
	for i := range lists {
		for j, column := range columns[i] {
			lists[i] = append(lists[i], tasks.Match{Key: columnKeys[column], Score: scores[i][j]})
		}
	}
	return lists
}

func files(t *testing.T, folder string, keys []string) (examples []tasks.Example) {
	for _, key := range keys {
		data, err := os.ReadFile(filepath.Join(folder, key))
		harness.Check(t, err)
		examples = append(examples, tasks.Example{Image: data})
	}
	return examples
}

func signatures(t *testing.T, s *harness.Service, choice search.Choice, examples []tasks.Example) []method.Signature {
	_, loaded, err := search.Load(t.Context(), s.Resources, choice, examples...)
	harness.Check(t, err)
	return loaded
}

func checkCells(f finished, rows, columns []method.Signature) {
	var estimated int64
	for i, row := range array[float32](f, f.Files.Matrix, "<f4", len(columns)) {
		for j, cell := range row {
			want := rows[i].Compare(columns[j])
			if cell != want.Value {
				f.Fatalf("cell %d,%d is %v, and compare gives %v", i, j, cell, want.Value)
			}
			if want.Estimated {
				estimated++
			}
		}
	}
	if f.Estimated != estimated {
		f.Errorf("%d cells are said to be estimated, and %d are", f.Estimated, estimated)
	}
}

func checkMatches(f finished, collection string, query tasks.Query, examples []tasks.Example, columnKeys []string) {
	for i, got := range f.matches(columnKeys) {
		query.Example = examples[i]
		want, err := search.Search(f.Context(), f.service.Resources, collection, query)
		harness.Check(f, err)
		if !slices.EqualFunc(got, want.Matches, func(a, b tasks.Match) bool { return a.Key == b.Key && a.Score == b.Score }) {
			f.Fatalf("row %d has %v, and its query gives %v", i, got, want.Matches)
		}
		if fmt.Sprint(f.Shortlist) != fmt.Sprint(want.Shortlist) {
			f.Fatalf("the shortlist is %v, and a query's is %v", f.Shortlist, want.Shortlist)
		}
	}
}

// checkBestCells holds each row of a matrix with Top against the whole row, sorted.
func checkBestCells(f finished, choice search.Choice) {
	snapshot, err := f.service.Resources.Indexes.Of(choice.Collection).Snapshot(f.Context())
	harness.Check(f, err)
	keys := f.keys(f.Files.Keys)
	loaded := signatures(f.T, f.service, choice, byKey(keys))
	for i, got := range f.matches(keys) {
		var want []rank.Hit
		for j, other := range loaded {
			if j != i {
				want = append(want, rank.Hit{Row: j, Score: loaded[i].Compare(other).Value})
			}
		}
		want = slices.DeleteFunc(want, func(hit rank.Hit) bool { return hit.Score < got[len(got)-1].Score })
		entry, err := snapshot.EntryAt(f.Context(), i)
		harness.Check(f, err)
		harness.Check(f, rank.Ranker{Snapshot: snapshot}.Sort(f.Context(), rank.Query{Digest: entry.Digest}, want))
		if !slices.EqualFunc(got, want[:f.Top], func(a tasks.Match, b rank.Hit) bool { return a.Key == keys[b.Row] && a.Score == b.Score }) {
			f.Fatalf("row %d has %v, and its best cells are %v", i, got, want[:f.Top])
		}
	}
}

func byKey(keys []string) (examples []tasks.Example) {
	for _, key := range keys {
		examples = append(examples, tasks.Example{Key: key})
	}
	return examples
}

func TestMatricesAgreeWithCompareAndQuery(t *testing.T) {
	s, folder, otherFolder := harness.Start(t), harness.Pictures(t, 30), t.TempDir()
	for _, key := range []string{"twin/a.jpg", "twin/b.jpg"} {
		harness.Write(t, folder, key, harness.Picture(3))
	}
	for seed := 27; seed < 36; seed++ {
		harness.Write(t, otherFolder, harness.Key(seed), harness.Picture(seed))
	}
	methods := []string{"fusion", "cch", "pfg", "tnm"}
	s.Index(t, "c", tasks.IndexRequest{Source: folder, Methods: methods})
	s.Index(t, "other", tasks.IndexRequest{Source: otherFolder, Methods: []string{"fusion", "cch"}})

	for _, name := range methods {
		t.Run(name, func(t *testing.T) {
			choice := search.Choice{Collection: "c", Method: name}
			if name == "tnm" {
				choice.Params = tasks.Params{"budget": "1000"}
			}
			request := tasks.MatrixRequest{Method: name, Params: choice.Params}
			dense := run(t, s, "c", request)
			keys := dense.keys(dense.Files.Keys)
			if len(keys) != 32 || !slices.IsSorted(keys) || (dense.Estimated > 0) != (name == "tnm") {
				t.Fatalf("%+v, with the keys %q", dense.MatrixResult, keys)
			}
			rows := signatures(t, s, choice, files(t, folder, keys))
			checkCells(dense, rows, rows)

			request.Against = "other"
			across := run(t, s, "c", request)
			others := files(t, otherFolder, across.keys(across.Files.ColumnKeys))
			checkCells(across, rows, signatures(t, s, choice, others))

			for _, k := range []int{1, 40} {
				request.Against, request.Top, request.Rerank = "", k, false
				checkBestCells(run(t, s, "c", request), choice)
				request.Rerank = true
				query := tasks.Query{Method: name, Params: choice.Params, K: k}
				checkMatches(run(t, s, "c", request), "c", query, byKey(keys), keys)
				request.Against = "c"
				checkMatches(run(t, s, "other", request), "c", query, others, keys)
			}
		})
	}

	t.Run("a file that has changed cannot be signed again", func(t *testing.T) {
		harness.Write(t, otherFolder, harness.Key(30), harness.Picture(99))
		_, err := harness.Try[tasks.MatrixResult](t, s, "c", tasks.MatrixRequest{Against: "other"})
		if err == nil || !strings.Contains(err.Error(), harness.Key(30)) || !strings.Contains(err.Error(), "reindex other") {
			t.Error(err)
		}
	})
}

// With more images than fit a shortlist or a re-ranker's pool, and more copies of one
// than a scan keeps at first.
func TestTopOfALargeCollectionAgreesWithQuery(t *testing.T) {
	testenv.Long(t)
	s, folder, fewFolder := harness.Start(t), t.TempDir(), harness.Pictures(t, 2)
	for i := range 2001 {
		harness.Write(t, folder, fmt.Sprintf("%04d.jpg", i), scene.JPEG(uint64(min(i%700, 660)), 48, 8))
	}
	s.Index(t, "many", tasks.IndexRequest{Source: folder, Methods: []string{"fusion", "nrs", "it2fnm1"}})
	s.Index(t, "few", tasks.IndexRequest{Source: fewFolder, Methods: []string{"cch"}})

	for _, name := range []string{"fusion", "nrs"} {
		checkBestCells(run(t, s, "many", tasks.MatrixRequest{Method: name, Top: 20}), search.Choice{Collection: "many", Method: name})
	}
	all := run(t, s, "many", tasks.MatrixRequest{Top: 5, Rerank: true, Params: tasks.Params{"pool": "20"}})
	keys := all.keys(all.Files.Keys)
	checkMatches(all, "many", tasks.Query{K: 5, Params: tasks.Params{"pool": "20"}}, byKey(keys), keys)

	params := tasks.Params{"budget": "1000"}
	costly := run(t, s, "few", tasks.MatrixRequest{Against: "many", Method: "it2fnm1", Params: params, Top: 5})
	if costly.Shortlist == nil {
		t.Error("every pair was compared")
	}
	checkMatches(costly, "many", tasks.Query{Method: "it2fnm1", Params: params, K: 5}, files(t, fewFolder, costly.keys(costly.Files.Keys)), keys)

	// The other collection's signatures are in many pieces.
	across := run(t, s, "few", tasks.MatrixRequest{Against: "many"})
	choice := search.Choice{Collection: "few"}
	checkCells(across, signatures(t, s, choice, byKey(across.keys(across.Files.Keys))), signatures(t, s, choice, files(t, folder, keys)))
}

func TestTilesOutlastWorkersAndDamage(t *testing.T) {
	s := harness.Connect(t, harness.EmbeddedRedis(t), t.TempDir())
	stop := s.AddWorker(t)
	folder, request := harness.Pictures(t, 90), tasks.MatrixRequest{Params: tasks.Params{"budget": "1000"}}
	s.Index(t, "c", tasks.IndexRequest{Source: folder, Methods: []string{"tnm"}})
	alone := run(t, s, "c", request)
	want := alone.file(alone.Files.Matrix)
	rows := signatures(t, s, search.Choice{Collection: "c", Params: request.Params}, byKey(alone.keys(alone.Files.Keys)))
	checkCells(alone, rows, rows)

	// A file in the way of the results fails the job once its tiles are made.
	stop()
	job, err := s.Client.Enqueue(t.Context(), "c", request)
	harness.Check(t, err)
	obstacle := strings.TrimSuffix(layout.ResultKey(job.ID, ""), "/")
	harness.Write(t, s.Store, obstacle, nil)
	for range 3 {
		s.AddWorker(t)
	}
	for state, err := range s.Client.Follow(t.Context(), job.ID) {
		harness.Check(t, err)
		if receipts, _ := filepath.Glob(filepath.Join(s.Store, layout.WorkPrefix(job.ID), "receipts", "*")); len(receipts) >= 4 && !state.Ended() {
			_, err = s.Client.Cancel(t.Context(), job.ID)
			harness.Check(t, err)
		}
	}
	tiles, _ := filepath.Glob(filepath.Join(s.Store, layout.WorkPrefix(job.ID), "pieces", "*"))
	if len(tiles) < 4 {
		t.Fatalf("only %d tiles were kept", len(tiles))
	}
	damaged, err := os.ReadFile(tiles[0])
	harness.Check(t, err)
	damaged[5] ^= 1
	harness.Check(t, errors.Join(os.WriteFile(tiles[0], damaged, 0o644), os.Truncate(tiles[1], 3), os.Remove(tiles[2]), os.Remove(filepath.Join(s.Store, obstacle))))

	// The job keeps to the generation that it began with.
	harness.Write(t, folder, "new.jpg", harness.Picture(200))
	s.Index(t, "c", tasks.IndexRequest{})
	_, err = s.Client.Retry(t.Context(), job.ID)
	harness.Check(t, err)
	if resumed := await(t, s, job.ID); !bytes.Equal(resumed.file(resumed.Files.Matrix), want) {
		t.Error("three workers that resumed made another matrix than one")
	}
}

func TestCSVAndHeatMap(t *testing.T) {
	s, folder := harness.Start(t), t.TempDir()
	keys := []string{"007", "=1+1.jpg", "a \"b\", c\nd.jpg", "é😀.jpg"}
	for i, key := range keys {
		harness.Write(t, folder, key, harness.Picture(i))
	}
	s.Index(t, "c", tasks.IndexRequest{Source: folder, Methods: []string{"cch"}})
	dense := run(t, s, "c", tasks.MatrixRequest{})
	cells := array[float32](dense, dense.Files.Matrix, "<f4", 4)
	checkScore := func(text string, row, column int) {
		if score, err := strconv.ParseFloat(text, 32); err != nil || float32(score) != cells[row][column] {
			t.Errorf("cell %d,%d is %q in CSV, and %v in .npy", row, column, text, cells[row][column])
		}
	}

	grid := run(t, s, "c", tasks.MatrixRequest{Format: tasks.CSV}).table()
	if want := []string{"key", "'007", "'=1+1.jpg", keys[2], keys[3]}; len(grid) != 5 || !slices.Equal(grid[0], want) {
		t.Fatalf("the table is %q", grid)
	}
	for i, record := range grid[1:] {
		if record[0] != grid[0][1+i] {
			t.Errorf("row %d is headed %q", i, record[0])
		}
		for j, text := range record[1:] {
			checkScore(text, i, j)
		}
	}
	list := run(t, s, "c", tasks.MatrixRequest{Format: tasks.CSV, Top: 2}).table()
	if len(list) != 9 {
		t.Fatalf("the list is %q", list)
	}
	for i, record := range list[1:] {
		if record[0] != grid[0][1+i/2] || record[1] != strconv.Itoa(1+i%2) {
			t.Errorf("line %d is %q", i, record)
		}
		checkScore(record[3], i/2, slices.Index(keys, spreadsheet.Plain(record[2])))
	}

	heat, err := png.Decode(bytes.NewReader(dense.file(dense.Files.HeatMap)))
	harness.Check(t, err)
	_, diagonal, _, _ := heat.At(300, 300).RGBA()
	_, elsewhere, _, _ := heat.At(300, 900).RGBA()
	if heat.Bounds().Dx() != 1024 || diagonal <= elsewhere {
		t.Errorf("the heat map is %v, with %d on its diagonal and %d off it", heat.Bounds(), diagonal, elsewhere)
	}
}

func TestOneImage(t *testing.T) {
	s := harness.Start(t)
	s.Index(t, "c", tasks.IndexRequest{Source: harness.Pictures(t, 1)})
	if dense := run(t, s, "c", tasks.MatrixRequest{}); array[float32](dense, dense.Files.Matrix, "<f4", 1)[0][0] != 1 {
		t.Error("an image does not score 1 against itself")
	}
	if top := run(t, s, "c", tasks.MatrixRequest{Top: 3}); len(top.matches(nil)[0]) != 0 {
		t.Error("the only image has a neighbour")
	}
}
