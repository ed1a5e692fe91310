package matrix

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/csv"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/nearset-search/nearset/internal/base/spreadsheet"
	"github.com/nearset-search/nearset/internal/store/index"
)

// rowWriter takes a matrix's rows in order. Its errors stay in its bufio.Writer,
// which a csv.Writer adopts as its own buffer.
type rowWriter func(row int, words []uint32)

// npyRows starts an array of four-byte values in version 1.0 of NumPy's format.
func npyRows(w *bufio.Writer, dtype string, rows, columns int) rowWriter {
	const magic, alignment = "\x93NUMPY\x01\x00", 64
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%d, %d), }", dtype, rows, columns)
	header += strings.Repeat(" ", alignment-1-(len(magic)+2+len(header))%alignment) + "\n"
	line := append(binary.LittleEndian.AppendUint16([]byte(magic), uint16(len(header))), header...)
	_, _ = w.Write(line)
	return func(_ int, words []uint32) {
		line, _ = binary.Append(line[:0], binary.LittleEndian, words)
		_, _ = w.Write(line)
	}
}

// csvGrid starts a table whose first row and first column hold the keys.
func csvGrid(w *bufio.Writer, rows, columns *index.Snapshot) rowWriter {
	table, record := csv.NewWriter(w), []string{"key"}
	for column := range columns.Len() {
		record = append(record, spreadsheet.Text(columns.Key(column)))
	}
	_ = table.Write(record)
	return func(row int, cells []Cell) {
		var room [16]byte
		record[0] = spreadsheet.Text(rows.Key(row))
		for i, cell := range cells {
			record[1+i] = string(appendScore(room[:0], cell))
		}
		_ = table.Write(record)
	}
}

// csvMatches starts a table with a line for each match.
func csvMatches(w *bufio.Writer, rows, columns *index.Snapshot) func(row int, matches []uint32, cells []Cell) {
	_, _ = w.WriteString("key,rank,match,score\n")
	keys := csvKeys(rows)
	names := keys
	if columns != rows {
		names = csvKeys(columns)
	}
	var lines []byte
	matched := make([][]byte, 0, 64)
	return func(row int, matches []uint32, cells []Cell) {
		// Looked up together, the names' cache misses overlap.
		lines, matched = lines[:0], matched[:0]
		for _, column := range matches {
			matched = append(matched, names[column])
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
func csvKeys(snapshot *index.Snapshot) [][]byte {
	var line bytes.Buffer
	table, fields := csv.NewWriter(&line), make([][]byte, snapshot.Len())
	for row := range fields {
		_ = table.Write([]string{spreadsheet.Text(snapshot.Key(row)), ""})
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
