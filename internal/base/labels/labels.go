// Package labels reads a table of keys and their classes, as spreadsheets save it.
package labels

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/nearset-search/nearset/internal/base/spreadsheet"
)

// MaxBytes is the size of the largest table.
const MaxBytes = 256 << 20

// The words that head a table's columns.
var (
	keyHeadings   = []string{"key", "path", "file", "filename", "file name", "file_name", "image"}
	labelHeadings = []string{"label", "class", "category"}
)

// record is a line that is not blank.
type record struct {
	line  int
	cells []string
}

// Parse returns each key's class. The columns are found by their headings, and
// whatever is above those is passed over; a table without any has the key and then
// the class. A key with an empty class is left out.
func Parse(data []byte) (map[string]string, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data)
	text := string(decoded)
	if err != nil || !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return nil, errors.New(`this is not UTF-8 text; save it as "CSV UTF-8"`)
	}
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	records, err := split(text)
	if err != nil {
		return nil, err
	}
	keyAt, labelAt, width := 0, 1, 2
	if at := slices.IndexFunc(records, record.isHeader); at >= 0 {
		header := records[at]
		keyAt, labelAt, width, records = header.find(keyHeadings), header.find(labelHeadings), len(header.cells), records[at+1:]
	}

	classes := map[string]string{}
	for _, r := range records {
		key, label := spreadsheet.Plain(r.cell(keyAt)), strings.Join(strings.Fields(r.cell(labelAt)), " ")
		switch earlier, repeated := classes[key]; {
		case len(r.cells) > width:
			return nil, fmt.Errorf(`line %d has %d cells, not %d; quote any cell that holds the separator, and head the columns "key" and "label"`, r.line, len(r.cells), width)
		case label == "" || r.isHeader():
		case key == "":
			return nil, fmt.Errorf("line %d has the label %q but no key", r.line, label)
		case repeated && earlier != label:
			return nil, fmt.Errorf("line %d labels %q as %q, but an earlier line as %q; an image has one class", r.line, key, label, earlier)
		default:
			classes[key] = label
		}
	}
	if len(classes) == 0 {
		return nil, errors.New("no line has both a key and a label; separate them with a comma, a semicolon or a tab")
	}
	return classes, nil
}

// split reads with the separator that gives a header, or else cuts the most lines in two.
func split(text string) (best []record, trouble error) {
	separators := ",;\t|"
	if first, rest, _ := strings.Cut(text, "\n"); len(first) > 4 && strings.EqualFold(first[:4], "sep=") {
		separators, text = first[4:5], "\n"+rest
	}
	bestPairs := -1
	for _, separator := range separators {
		records, err := read(text, separator)
		pairs := 0
		for _, r := range records {
			if r.isHeader() {
				return records, err
			}
			if len(r.cells) == 2 {
				pairs++
			}
		}
		if pairs > bestPairs {
			best, trouble, bestPairs = records, err, pairs
		}
	}
	return best, trouble
}

// read returns the records before the first error, without their empty last cells.
func read(text string, separator rune) (records []record, _ error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord = separator, -1
	reader.TrimLeadingSpace = separator != '\t'
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return records, nil
		}
		if err != nil {
			return records, err
		}
		for len(cells) > 0 && strings.TrimSpace(cells[len(cells)-1]) == "" {
			cells = cells[:len(cells)-1]
		}
		if len(cells) > 0 {
			line, _ := reader.FieldPos(0)
			records = append(records, record{line, cells})
		}
	}
}

func (r record) cell(at int) string {
	if at >= len(r.cells) {
		return ""
	}
	return r.cells[at]
}

func (r record) find(headings []string) int {
	for _, heading := range headings {
		if at := slices.IndexFunc(r.cells, func(cell string) bool { return strings.EqualFold(strings.TrimSpace(cell), heading) }); at >= 0 {
			return at
		}
	}
	return -1
}

func (r record) isHeader() bool { return r.find(keyHeadings) >= 0 && r.find(labelHeadings) >= 0 }
