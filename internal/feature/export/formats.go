package export

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"encoding/csv"
	"encoding/json"
	"strconv"

	"github.com/nearset-search/nearset/internal/base/npy"
	"github.com/nearset-search/nearset/internal/base/spreadsheet"
	"github.com/nearset-search/nearset/internal/engine/attribute"
	"github.com/nearset-search/nearset/tasks"
)

// The columns that a table has besides the attributes.
const (
	keyColumn    = "key"
	vectorColumn = "vector"
)

// record is one image of an export.
type record struct {
	row    int
	key    string
	vector []float32 // or nil, if the export has none
}

// writer takes records in key order. A failed write of a header shows at the next
// write, since a bufio.Writer keeps its first error.
type writer interface {
	write(record) error
	close() error
}

func newWriter(format tasks.Format, w *bufio.Writer, c content, result tasks.ExportResult) writer {
	switch format {
	case tasks.NPY:
		_, _ = w.Write(npy.Header("<f4", result.Images, result.Dimensions))
		return npyWriter{w}
	case tasks.CSV:
		return newCSVWriter(w, c)
	default:
		return newParquetWriter(w, c)
	}
}

type npyWriter struct{ *bufio.Writer }

func (w npyWriter) write(r record) error { return binary.Write(w, binary.LittleEndian, r.vector) }

func (npyWriter) close() error { return nil }

// csvWriter puts a vector in one cell, as [0.1,0.2], which DuckDB and pgvector read.
type csvWriter struct {
	table      *csv.Writer
	attributes []*attribute.Column
}

func newCSVWriter(w *bufio.Writer, c content) csvWriter {
	header := []string{keyColumn}
	for _, column := range c.attributes {
		header = append(header, spreadsheet.Text(column.Name))
	}
	if c.vectors != nil {
		header = append(header, vectorColumn)
	}
	table := csv.NewWriter(w)
	_ = table.Write(header)
	return csvWriter{table, c.attributes}
}

func (w csvWriter) write(r record) error {
	cells := []string{spreadsheet.Text(r.key)}
	for _, column := range w.attributes {
		cell := column.Text(r.row)
		if column.Type == attribute.Text {
			cell = spreadsheet.Text(cell)
		}
		cells = append(cells, cell)
	}
	if r.vector != nil {
		cells = append(cells, vectorText(r.vector))
	}
	return w.table.Write(cells)
}

func (w csvWriter) close() error {
	w.table.Flush()
	return w.table.Error()
}

// vectorText gives each number in the shortest form that reads back as the same float32.
func vectorText(vector []float32) string {
	const usualLength = 13
	text := make([]byte, 0, usualLength*len(vector))
	separator := byte('[')
	for _, value := range vector {
		text = strconv.AppendFloat(append(text, separator), float64(value), 'g', -1, 32)
		separator = ','
	}
	return string(append(text, ']'))
}

// keyList writes the records' keys as a JSON array.
type keyList struct {
	*bufio.Writer
	started bool
}

func (l *keyList) write(r record) error {
	separator := byte(',')
	if !l.started {
		separator = '['
		l.started = true
	}
	return cmp.Or(l.WriteByte(separator), json.NewEncoder(l).Encode(r.key))
}

func (l *keyList) close() error {
	if !l.started {
		_ = l.WriteByte('[') // the next write repeats an error
	}
	return l.WriteByte(']')
}
