package export_test

import (
	"bytes"
	"encoding/binary"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/nearset-search/nearset/internal/base/npy"
	"github.com/nearset-search/nearset/internal/dev/harness"
	"github.com/nearset-search/nearset/internal/imaging/scene"
	"github.com/nearset-search/nearset/internal/method"
	"github.com/nearset-search/nearset/tasks"
)

func export(t *testing.T, s *harness.Service, request tasks.ExportRequest) (result tasks.ExportResult, keys []string, data []byte) {
	t.Helper()
	job, err := s.Client.Enqueue(t.Context(), "c", request)
	harness.Check(t, err)
	result, err = tasks.Await[tasks.ExportResult](t.Context(), s.Client, job.ID)
	harness.Check(t, err)
	read := func(file string) []byte {
		body, _, err := s.Client.OpenResult(t.Context(), job.ID, file)
		harness.Check(t, err)
		defer body.Close()
		data, err := io.ReadAll(body)
		harness.Check(t, err)
		return data
	}
	harness.Check(t, json.Unmarshal(read(result.Files.Keys), &keys))
	if len(keys) != result.Images {
		t.Errorf("%d keys for %d images", len(keys), result.Images)
	}
	return result, keys, read(result.Files.Data)
}

func TestFormatsHoldTheSameRows(t *testing.T) {
	s, folder := harness.Start(t), harness.Pictures(t, 5)
	const odd = `=a, "b".jpg`
	harness.Write(t, folder, odd, harness.Picture(5))
	s.Index(t, "c", tasks.IndexRequest{Source: folder})
	_, err := s.Client.SetAttributes(t.Context(), "c", tasks.AttributesRequest{ByKey: map[string]map[string]string{
		odd: {"id": "900719925474099", "long": "123456789012345678901", "note": "@home", "price": "-1.5"},
	}})
	harness.Check(t, err)

	result, keys, data := export(t, s, tasks.ExportRequest{Format: tasks.NPY})
	values, headed := bytes.CutPrefix(data, npy.Header("<f4", 6, result.Dimensions))
	numbers := make([]float32, len(values)/4)
	_, err = binary.Decode(values, binary.LittleEndian, numbers)
	harness.Check(t, err)
	vectors := slices.Collect(slices.Chunk(numbers, result.Dimensions))
	if !headed || len(vectors) != 6 || keys[0] != odd || !slices.IsSorted(keys) || math.Abs(method.Length(vectors[5])-1) > 1e-5 {
		t.Fatalf("%d vectors, with the keys %q", len(vectors), keys)
	}

	type row struct {
		Key    string    `parquet:"key"`
		Width  int64     `parquet:"width,optional"`
		ID     int64     `parquet:"id,optional"`
		Long   string    `parquet:"long,optional"`
		Price  float64   `parquet:"price,optional"`
		Vector []float32 `parquet:"vector,list"`
	}
	_, _, data = export(t, s, tasks.ExportRequest{})
	rows, err := parquet.Read[row](bytes.NewReader(data), int64(len(data)))
	harness.Check(t, err)
	_, _, data = export(t, s, tasks.ExportRequest{Format: tasks.CSV})
	lines, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	harness.Check(t, err)
	cell := func(row int, name string) string { return lines[1+row][slices.Index(lines[0], name)] }
	for i, key := range keys {
		want := row{Key: key, Width: 192, Vector: vectors[i]}
		if key == odd {
			want.ID, want.Long, want.Price = 900719925474099, "123456789012345678901", -1.5
		}
		var inCSV []float32
		harness.Check(t, json.Unmarshal([]byte(cell(i, "vector")), &inCSV))
		if !reflect.DeepEqual(rows[i], want) || !slices.Equal(inCSV, vectors[i]) {
			t.Errorf("%s: Parquet has %v, and CSV %v", key, rows[i], lines[1+i])
		}
	}
	if cell(0, "key") != "'"+odd || cell(0, "note") != "'@home" || cell(0, "price") != "-1.5" {
		t.Errorf("a spreadsheet would misread %q", lines[1])
	}
}

func TestUniqueLeavesOneOfEachGroup(t *testing.T) {
	s, folder := harness.Start(t), t.TempDir()
	harness.Write(t, folder, "large.jpg", scene.JPEG(1, 384, 256))
	harness.Write(t, folder, "small.jpg", harness.Picture(1)) // before its twin, since the older one is kept
	harness.Write(t, folder, "small2.jpg", harness.Picture(1))
	harness.Write(t, folder, "other.jpg", harness.Picture(2))
	s.Index(t, "c", tasks.IndexRequest{Source: folder})
	for where, want := range map[string][]string{
		"width>0":    {"large.jpg", "other.jpg"},
		"width<300":  {"other.jpg", "small.jpg"},
		"width>1000": {},
	} {
		if _, keys, _ := export(t, s, tasks.ExportRequest{Unique: true, Where: []string{where}}); !slices.Equal(keys, want) {
			t.Errorf("%s: got %q, want %q", where, keys, want)
		}
	}
}

func TestACollectionWithoutVectors(t *testing.T) {
	s := harness.Start(t)
	s.Index(t, "c", tasks.IndexRequest{Source: harness.Pictures(t, 2), Methods: []string{"cch"}})
	if _, keys, data := export(t, s, tasks.ExportRequest{Format: tasks.CSV, NoVectors: true}); len(keys) != 2 || bytes.Contains(data, []byte("vector")) {
		t.Errorf("%s", data)
	}
	for _, request := range []tasks.ExportRequest{{}, {Format: "xlsx"}, {Format: tasks.NPY, NoVectors: true}, {NoVectors: true, Where: []string{"colour=red"}}} {
		if _, err := harness.Try[tasks.ExportResult](t, s, "c", request); !errors.Is(err, tasks.ErrInvalid) {
			t.Errorf("%+v: %v", request, err)
		}
	}
}
