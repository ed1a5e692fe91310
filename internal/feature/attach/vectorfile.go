package attach

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/nearset-search/nearset/internal/base/npy"
	"github.com/nearset-search/nearset/internal/base/problem"
	"github.com/nearset-search/nearset/internal/base/table"
	"github.com/nearset-search/nearset/tasks"
)

// OpenVectors reads a Parquet file of keys and vectors, or a .npy file whose rows belong
// to the lines of keysFile, which is otherwise nil.
func OpenVectors(file io.ReaderAt, size int64, keysFile []byte) (Vectors, error) {
	start := make([]byte, 8)
	if _, err := file.ReadAt(start, 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch {
	case table.IsParquet(start) && keysFile != nil:
		return nil, errors.New("a Parquet file has its own keys; leave out --keys")
	case table.IsParquet(start):
		return func(visit func(string, []float32) error) error { return table.ParquetVectors(file, size, visit) }, nil
	case !npy.IsArray(start):
		return nil, errors.New("this is neither a .npy nor a Parquet file; write one with numpy.save")
	case keysFile == nil:
		return nil, errors.New("a .npy file has no keys; name a file that has one a line with --keys")
	}
	matrix, err := npy.Open(file, size)
	if err != nil {
		return nil, err
	}
	keys, err := parseKeys(keysFile)
	if err != nil {
		return nil, fmt.Errorf("the keys: %w", err)
	}
	if len(keys) == matrix.Rows+1 && (table.Record{Cells: keys[:1]}).Find(table.KeyHeadings) == 0 {
		keys = keys[1:]
	}
	if len(keys) != matrix.Rows {
		return nil, fmt.Errorf("there are %d vectors, but %d keys", matrix.Rows, len(keys))
	}
	return func(visit func(string, []float32) error) error {
		return matrix.Each(func(row int, vector []float32) error { return visit(keys[row], vector) })
	}, nil
}

// ImportUpload is Import from one file, within the memory budget.
func (t Target) ImportUpload(ctx context.Context, options tasks.ImportOptions, file *io.SectionReader) (result tasks.ImportResult, err error) {
	err = t.Budget.Hold(ctx, file.Size(), func(ctx context.Context) error {
		vectors, err := openUpload(file)
		if err != nil {
			return problem.Invalid("the body: %w", err)
		}
		result, err = t.Import(ctx, options, vectors)
		return err
	})
	return result, err
}

// openUpload is OpenVectors for one file: Parquet, or an array that its keys follow.
func openUpload(file *io.SectionReader) (Vectors, error) {
	start := make([]byte, 8)
	if _, err := file.ReadAt(start, 0); err != nil || !npy.IsArray(start) {
		return OpenVectors(file, file.Size(), nil)
	}
	matrix, err := npy.OpenStart(file, file.Size())
	if err != nil {
		return nil, err
	}
	keysSize := file.Size() - matrix.End
	if keysSize == 0 || keysSize > table.MaxBytes {
		return nil, errors.New("the array must be followed by its keys, one a line")
	}
	keys := make([]byte, keysSize)
	if _, err := file.ReadAt(keys, matrix.End); err != nil {
		return nil, err
	}
	return OpenVectors(file, matrix.End, keys)
}

// parseKeys reads a key from each line that is not blank, or a JSON array of keys.
func parseKeys(data []byte) (keys []string, _ error) {
	text, err := table.DecodeText(data)
	if err != nil {
		return nil, err
	}
	if json.Unmarshal([]byte(text), &keys) == nil {
		return keys, nil
	}
	return slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" }), nil
}
