// Package table reads tables as spreadsheets and data frames save them: CSV in its
// dialects, and Parquet.
package table

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/nearset-search/nearset/internal/base/spreadsheet"
)

// MaxBytes is the size of the largest table.
const MaxBytes = 256 << 20

// KeyHeadings are the words that head the column of keys, the preferred one first.
var KeyHeadings = []string{"key", "path", "file", "filename", "file name", "file_name", "image"}

// Table is cells of text.
type Table struct {
	Header  Record   // which has no cells if none was found
	Records []Record // those below it

	// Typed says that the file's numbers and dates were not text, so none is spelled in a local way.
	Typed bool
}

// Record is a line that is not blank, without its empty last cells.
type Record struct {
	Line  int
	Cells []string
}

// Parse reads a table. Its header is the first line that isHeader accepts, and
// whatever is above that is passed over.
func Parse(data []byte, isHeader func(Record) bool) (t Table, err error) {
	var records []Record
	t.Typed = IsParquet(data)
	if t.Typed {
		records, err = readParquet(bytes.NewReader(data), int64(len(data)))
	} else {
		records, err = readCSV(data, isHeader)
	}
	if err != nil {
		return t, err
	}
	at := slices.IndexFunc(records, isHeader)
	if at < 0 && !t.Typed {
		t.Records = records
		return t, nil
	}
	at = max(at, 0)
	t.Header = records[at]
	// Files that were joined end to end repeat their header.
	t.Records = slices.DeleteFunc(records[at+1:], func(r Record) bool { return slices.Equal(r.Cells, t.Header.Cells) })
	return t, nil
}

// Cell returns a cell as it was written, or "" past the record's end.
func (r Record) Cell(column int) string {
	if column >= len(r.Cells) {
		return ""
	}
	return r.Cells[column]
}

// Find returns the column of the first of headings that the record has, or -1.
func (r Record) Find(headings []string) int {
	for _, heading := range headings {
		if at := slices.IndexFunc(r.Cells, func(cell string) bool { return strings.EqualFold(strings.TrimSpace(cell), heading) }); at >= 0 {
			return at
		}
	}
	return -1
}

// Text returns a cell without the apostrophe that marks it as text in a spreadsheet.
func (t Table) Text(r Record, column int) string {
	if t.Typed {
		return r.Cell(column)
	}
	return spreadsheet.Plain(r.Cell(column))
}

// Tidy makes each run of white space one space, and drops it at both ends.
func Tidy(text string) string { return strings.Join(strings.Fields(text), " ") }

// Fold returns the same string for texts that differ only in case, Unicode form or spacing.
func Fold(text string) string {
	return norm.NFC.String(cases.Fold().String(norm.NFD.String(Tidy(text))))
}

func withoutEmptyEnd(cells []string) []string {
	for len(cells) > 0 && strings.TrimSpace(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}
