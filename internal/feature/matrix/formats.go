package matrix

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/csv"
	"math"
	"slices"
	"strconv"

	"github.com/nearset-search/nearset/internal/base/npy"
	"github.com/nearset-search/nearset/internal/base/spreadsheet"
)

// rowWriter takes a matrix's rows in order. Its errors stay in its bufio.Writer,
// which a csv.Writer adopts as its own buffer.
type rowWriter func(row int, words []uint32)

// npyRows starts an array of four-byte values.
func npyRows(w *bufio.Writer, dtype string, rows, columns int) rowWriter {
	line := npy.Header(dtype, rows, columns)
	_, _ = w.Write(line)
	return func(_ int, words []uint32) {
		line, _ = binary.Append(line[:0], binary.LittleEndian, words)
		_, _ = w.Write(line)
	}
}

// csvGrid starts a table whose first row and first column hold the keys.
func csvGrid(w *bufio.Writer, rows, columns []string) rowWriter {
	table, record := csv.NewWriter(w), []string{"key"}
	for _, key := range columns {
		record = append(record, spreadsheet.Text(key))
	}
	_ = table.Write(record)
	return func(row int, cells []Cell) {
		var room [16]byte
		record[0] = spreadsheet.Text(rows[row])
		for i, cell := range cells {
			record[1+i] = string(appendScore(room[:0], cell))
		}
		_ = table.Write(record)
	}
}

// csvMatches starts a table with a line for each match.
func csvMatches(w *bufio.Writer, rows, columns []string) func(row int, matches []uint32, cells []Cell) {
	_, _ = w.WriteString("key,rank,match,score\n")
	keys := csvKeys(rows)
	names := keys
	if !slices.Equal(columns, rows) {
		names = csvKeys(columns)
	}
	var lines []byte
	matched := make([][]byte, 0, 64)
	return func(row int, matches []uint32, cells []Cell) {
		// Looked up together, the names' cache misses overlap.
		lines, matched = lines[:0], matched[:0]
		for _, column := range matches {
			if column != noColumn {
				matched = append(matched, names[column])
			}
		}
		for i, name := range matched {
			lines = strconv.AppendInt(append(lines, keys[row]...), int64(i+1), 10)
			lines = append(append(lines, ','), name...)
			lines = append(appendScore(lines, cells[i]), '\n')
		}
		_, _ = w.Write(lines)
	}
}

// csvKeys returns each key as a field with its comma, so that it is quoted only once.
func csvKeys(keys []string) [][]byte {
	var line bytes.Buffer
	table, fields := csv.NewWriter(&line), make([][]byte, len(keys))
	for row := range fields {
		_ = table.Write([]string{spreadsheet.Text(keys[row]), ""})
		table.Flush()
		fields[row] = bytes.Clone(line.Bytes()[:line.Len()-1])
		line.Reset()
	}
	return fields
}

// appendScore adds the shortest text that reads back as the same float32.
func appendScore(text []byte, cell Cell) []byte {
	return strconv.AppendFloat(text, float64(math.Float32frombits(cell)), 'g', -1, 32)
}
